import GithubSlugger from 'github-slugger';
import { anchorOf, type Heading } from '../../api';

/** Our own anchors, in which a repeated heading is numbered from `-2`. */
function ownSlugger(): (text: string) => string {
  const repeats = new Map<string, number>();
  return text => {
    const base = anchorOf(text);
    let anchor = base;
    for (let count = repeats.get(base) ?? 1; repeats.has(anchor); repeats.set(base, count))
      anchor = `${base}-${++count}`;
    repeats.set(anchor, repeats.get(anchor) ?? 1);
    return anchor;
  };
}

/** Gives each heading its anchors. GitHub's wins where the two disagree about which heading an anchor means. */
export function nameHeadings(headings: readonly Heading[]): void {
  const [github, own] = [new GithubSlugger(), ownSlugger()];
  const theirs = headings.map(({ text }) => github.slug(text));
  const taken = new Set(theirs);
  for (const [index, heading] of headings.entries()) {
    const [ours, slug = ''] = [own(heading.text), theirs[index]];
    const isFree = ours === anchorOf(heading.text) && !taken.has(ours);
    heading.anchor = isFree || slug === '' ? ours : slug;
    if (ours !== slug)
      heading.aliases = [slug, ours].filter(alias => alias !== '' && alias !== heading.anchor);
  }
}
