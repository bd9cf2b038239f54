import { definePlugin, html } from '../../src/api';

export default definePlugin({
  activate({ blocks }) {
    blocks.register<string>({
      language: 'mermaid',
      parse: body => body,
      render: source =>
        html`<div class="diagram" data-keep></div><pre class="diagram-source"><code>${source}</code></pre>`,
    });
  },
});
