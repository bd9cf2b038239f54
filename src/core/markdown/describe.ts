import { posix } from 'node:path';
import { linkTypeOfField, textList, type Description, type ItemLink, type Outline } from '../../api';

const CODE_SPAN = /(?<!`)`([^`\s]{3,200})`(?!`)/g;
/** `src/pay.ts`, `pay.ts:12` or `src/pay/`, and no call, glob, address or flag. */
const SOURCE_PATH = /^(?:\.?\/)?([\p{L}\p{N}_.@[\]()+-]+(?:\/[\p{L}\p{N}_.@[\]()+-]+)*\/?)(?::\d[\d:-]*)?$/u;

const sortedLists = new WeakMap<object, readonly { line: number }[]>();

/** A file of many items asks once for each, so the list is searched and not scanned. */
function between<Entry extends { line: number }>(
  list: readonly Entry[],
  first: number,
  last: number,
): Entry[] {
  if (!sortedLists.has(list))
    sortedLists.set(
      list,
      list.toSorted((a, b) => a.line - b.line),
    );
  const sorted = sortedLists.get(list) as Entry[];
  const indexOf = (line: number): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle]?.line ?? 0) < line) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return sorted.slice(indexOf(first), indexOf(last + 1));
}

/** A link in a field such as `blocked_by` has that field's meaning. */
function typed({ frontmatter }: Outline, links: Outline['links']): ItemLink[] {
  const names = Object.keys(frontmatter?.fields ?? {});
  const fields = names.some(linkTypeOfField)
    ? names.map(name => ({ type: linkTypeOfField(name), line: frontmatter?.lineOf([name]) ?? 1 }))
    : [];
  return links.map(({ syntax, target, line, tentative, type }) => {
    const field = syntax === 'frontmatter' ? fields.findLast(other => other.line <= line) : undefined;
    return { target, line, tentative, type: field?.type ?? type };
  });
}

/** The source files that code spans name. */
function citedIn(prose: Outline['prose']): ItemLink[] {
  const links: ItemLink[] = [];
  for (const { source, line } of prose) {
    for (let span; (span = CODE_SPAN.exec(source));) {
      const code = span[1] ?? '';
      const named = /[/.]/.test(code) && SOURCE_PATH.exec(code)?.[1];
      if (!named || !/\/|\.[a-z]\w*$/i.test(named) || named.includes('..')) continue;
      const at = line + source.slice(0, span.index).split('\n').length - 1;
      links.push({ target: `/${named}`, line: at, tentative: true, type: 'cites' });
    }
  }
  return links;
}

export function describe(path: string, outline: Outline, first = 1, last = Infinity): Description {
  const within = <Entry extends { line: number }>(list: readonly Entry[]): Entry[] =>
    between(list, first, last);
  const { title, status, tags, files } = (first === 1 && outline.frontmatter?.fields) || {};
  return {
    title:
      (typeof title === 'string' && title.trim()) ||
      within(outline.bareHeadings ?? outline.headings)[0]?.text ||
      posix.parse(path).name,
    ...(typeof status === 'string' && status.trim() !== '' && { status: status.trim() }),
    tags: textList(tags),
    files: textList(files),
    links: [...typed(outline, within(outline.links)), ...citedIn(within(outline.prose))],
    checklist: within(outline.checklist),
  };
}
