import type { Env, MarkdownIt } from 'markdown-it';
import type { Disposable } from './disposable';
import type { ItemLink } from './items';
import type { Frontmatter } from './text/frontmatter';
import type { Html } from './text/html';

export interface Heading {
  level: number;
  text: string;
  /** The Markdown of the heading, without its `#` marks. */
  source: string;
  anchor: string;
  /** Other anchors that lead to it, such as GitHub's. See {@link findAnchor}. */
  aliases?: string[];
  line: number;
}

export interface OutlineLink extends ItemLink {
  syntax: 'wikilink' | 'markdown' | 'frontmatter';
}

export interface Fence {
  language: string;
  body: string;
  /** The line of the opening marks. */
  line: number;
  /** The line of the closing marks. */
  endLine: number;
}

export interface Box {
  /** What stands between the brackets. Only `x` and `X` are done. */
  mark: string;
  done: boolean;
  /** The Markdown of its first paragraph, after the box. */
  source: string;
  line: number;
  /** The last line of its list entry, with all that is nested in it. */
  endLine: number;
}

/** The structure of a Markdown file. Lines start at 1 and count the frontmatter. Code holds no links. */
export interface Outline {
  frontmatter: Frontmatter | undefined;
  headings: Heading[];
  /** @internal As `headings`, but their anchors may be empty, which is quicker. */
  readonly bareHeadings?: Heading[];
  links: OutlineLink[];
  fences: Fence[];
  checklist: { done: boolean; line: number }[];
  /** The entries of `checklist` in full. */
  boxes: Box[];
  /** The lines that define a link, as `[name]: target`. */
  definitions: number[];
  /** The places that `<a id>` marks. */
  targets: { anchor: string; line: number }[];
  /** The Markdown of each paragraph, heading and table cell. */
  prose: { source: string; line: number }[];
}

/** The type of the inline token for `[[target|label]]`. Its `content` is the target and its `info` the label. */
export const WIKILINK_TOKEN = 'wikilink';

/** The `env` of markdown-it rules while a page renders. */
export interface RenderEnv extends Env {
  /** An anchor for one of the page's links, marked if it is broken. Without a label it shows the target. */
  link(target: string, label?: string): Html;
}

export interface Markdown {
  /** Adds markdown-it rules, in plugin order. Keep per-page state in `env`. Declare `pages` in `activateOn`. */
  extend(setup: (md: MarkdownIt) => void): Disposable;
  outline(text: string): Promise<Outline>;
}

/** Where a link's `#anchor` leads: by its own or GitHub's anchor, by `<a id>`, or by a heading's text. */
export function findAnchor(
  { headings, targets = [] }: { headings: readonly Heading[]; targets?: Outline['targets'] },
  wanted: string,
): { anchor: string; line: number; heading?: Heading } | undefined {
  const bySlug = (slug: string): Heading | undefined =>
    headings.find(({ anchor }) => anchor === slug) ?? headings.find(({ aliases }) => aliases?.includes(slug));
  const target = targets.find(({ anchor }) => anchor === wanted);
  if (target && !bySlug(wanted)) return target;
  const lower = wanted.toLowerCase();
  const heading =
    bySlug(wanted) ??
    headings.find(({ text }) => text === wanted) ??
    headings.find(({ text }) => text.toLowerCase() === lower) ??
    bySlug(lower) ??
    bySlug(anchorOf(wanted));
  if (heading) return { anchor: heading.anchor, line: heading.line, heading };
  return targets.find(({ anchor }) => anchor === anchorOf(wanted));
}

/** The anchor that the first heading with this text gets. */
export function anchorOf(text: string): string {
  if (/^[ -~]*$/.test(text))
    return (
      text
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '-')
        .replace(/^-|-$/g, '') || 'section'
    );
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
  return plain.replace(/[^\p{L}\p{M}\p{N}]+/gu, '-').replace(/^-|-$/g, '') || 'section';
}
