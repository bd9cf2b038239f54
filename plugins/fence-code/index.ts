import type { HLJSApi } from 'highlight.js';
import { LRUCache } from 'lru-cache';
import { definePlugin, html, trustedHtml, type Page } from '../../src/api';

/** Highlighting is synchronous, so longer code stays plain. */
const MAX_LENGTH = 100_000;
/** On a longer page, code is left to the browser part, which highlights only what is looked at. */
const MAX_PAGE_LENGTH = 200_000;
const REMEMBERED_CHARACTERS = 4_000_000;
const PLAIN = new Set(['text', 'txt', 'plain', 'plaintext']);

/** On a site, highlighting would be the largest cost of a build. */
const isLeftToBrowser = ({ text, site }: Page): boolean =>
  text.length > MAX_PAGE_LENGTH || site !== undefined;

export default definePlugin({
  activate({ blocks }) {
    const loaded: HLJSApi[] = [];
    const highlighterOf = (language: string): HLJSApi | undefined =>
      loaded.find(hljs => hljs.getLanguage(language));

    // A live page is drawn again on every change, and most of its code is as it was.
    const highlighted = new LRUCache<string, string>({
      maxSize: REMEMBERED_CHARACTERS,
      sizeCalculation: (markup, key) => markup.length + key.length,
    });
    function highlight(hljs: HLJSApi, language: string, code: string): string {
      const key = `${language}\n${code}`;
      const markup = highlighted.get(key) ?? hljs.highlight(code, { language, ignoreIllegals: true }).value;
      highlighted.set(key, markup);
      return markup;
    }

    blocks.register<string, void>({
      language: '*',
      parse: code => code,
      // All languages take several times as long to load as the common ones, so they load only for a rare one.
      async load(_code, { language, page }) {
        if (PLAIN.has(language) || isLeftToBrowser(page)) return;
        loaded[0] ??= (await import('highlight.js/lib/common')).default;
        if (!highlighterOf(language)) loaded[1] ??= (await import('highlight.js')).default;
      },
      render(code, { language, page }) {
        const isWanted = code.length <= MAX_LENGTH && !PLAIN.has(language);
        const isLeft = isWanted && isLeftToBrowser(page);
        const hljs = isWanted && !isLeft && highlighterOf(language);
        const content = hljs ? trustedHtml(highlight(hljs, language, code)) : code;
        const request = isLeft && html` data-highlight="${language}"`;
        return html`<pre tabindex="0"><code class="hljs language-${language}"${request}>${content}</code></pre>`;
      },
    });
  },
});
