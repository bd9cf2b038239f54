import { HighlightStyle, Language, defineLanguageFacet, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { tags } from '@lezer/highlight';
import { parser } from '@lezer/markdown';

/** Styles Markdown as it is typed, and leaves every mark in sight. */
export const markdownCues: Extension = [
  new Language(defineLanguageFacet(), parser),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.heading, tags.strong], class: 'cue-strong' },
      { tag: tags.emphasis, class: 'cue-emphasis' },
      { tag: tags.monospace, class: 'cue-code' },
      { tag: [tags.link, tags.url], class: 'cue-link' },
      { tag: [tags.processingInstruction, tags.quote], class: 'cue-mark' },
    ]),
  ),
];
