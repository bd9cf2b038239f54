import {
  frontmatterSlip,
  html,
  readFrontmatter,
  type PageSection,
  type PluginContext,
  type Problem,
} from '../../src/api';
import { FIELD_RULE } from './fields';
import { statusProblems } from './statuses';
import { teamKindProblems } from './team-kinds';

/** Shows typing errors in the frontmatter above the page, where the reader would wonder at their effect. */
export function slipSection(ctx: PluginContext): PageSection<Problem[]> {
  return {
    id: 'frontmatter-slips',
    place: 'header',
    appliesTo: ({ text }) => /^\uFEFF?\s*(---|\+\+\+)/.test(text.slice(0, 100)),
    async load({ page: { path, text, item } }) {
      const frontmatter = readFrontmatter(text);
      const slip = !frontmatter && frontmatterSlip(text);
      const ofItem = item
        ? [...(await statusProblems(ctx, item)), ...(await teamKindProblems(ctx, item))]
        : [];
      return [...(await ctx.catalog.problems(item?.kind)), ...ofItem].filter(
        ({ path: other, line, rule, message }) =>
          other === path &&
          (frontmatter
            ? line < frontmatter.bodyLine && (rule === FIELD_RULE || message.includes('Did you mean'))
            : message === slip),
      );
    },
    render: (_block, problems = []) =>
      html`${problems.map(
        ({ line, message }) =>
          html`<p class="problem warning"><a href="#" data-source-line="${line}">Line ${line}</a>: ${message}</p>`,
      )}`,
  };
}
