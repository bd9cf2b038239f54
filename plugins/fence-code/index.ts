import type { HLJSApi } from 'highlight.js';
import { definePlugin, html, trustedHtml } from '../../src/api';

/** Highlighting is synchronous, so longer code stays plain. */
const MAX_LENGTH = 100_000;
const PLAIN = new Set(['text', 'txt', 'plain', 'plaintext']);

export default definePlugin({
  activate({ blocks }) {
    const loaded: HLJSApi[] = [];
    const highlighterOf = (language: string): HLJSApi | undefined =>
      loaded.find(hljs => hljs.getLanguage(language));

    blocks.register<string, void>({
      language: '*',
      parse: code => code,
      // All languages take several times as long to load as the common ones, so they load only for a rare one.
      async load(_code, { language }) {
        if (PLAIN.has(language)) return;
        loaded[0] ??= (await import('highlight.js/lib/common')).default;
        if (!highlighterOf(language)) loaded[1] ??= (await import('highlight.js')).default;
      },
      render(code, { language }) {
        const hljs = code.length <= MAX_LENGTH ? highlighterOf(language) : undefined;
        const content = hljs
          ? trustedHtml(hljs.highlight(code, { language, ignoreIllegals: true }).value)
          : code;
        return html`<pre tabindex="0"><code class="hljs language-${language}">${content}</code></pre>`;
      },
    });
  },
});
