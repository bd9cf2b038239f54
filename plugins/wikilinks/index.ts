import { WIKILINK_TOKEN, definePlugin, type RenderEnv } from '../../src/api';

export default definePlugin({
  activate({ markdown }) {
    markdown.extend(md => {
      md.renderer.rules[WIKILINK_TOKEN] = (tokens, index, _options, env) => {
        const { content: target = '', info: label } = tokens[index] ?? {};
        return (env as RenderEnv).link(target, label).markup;
      };
    });
  },
});
