// Cuts an item into what is scored apart. Parsing the Markdown and YAML would take ten times as long as a whole search.
import type { Item } from '../../src/api';

const FRONTMATTER = /^\uFEFF?---[ \t]*\r?\n([^]*?\n)?---[ \t]*(?:\r?\n|$)/;
const KEY = /^[ \t-]*[\w-]+:(?=\s)/gm;
const DESCRIPTION = /^(?:description|summary):[ \t]*[>|"']?[+-]?(.*(?:\r?\n[ \t]+.*)*)/m;
const FENCE_OR_HEADING = /\n(?: {0,3}(`{3,}|~{3,})(.*)|#{1,6}[ \t]+(.*))/g;

/** The parts that come before an item's sections, in order. */
export const FIELDS = ['title', 'summary', 'values', 'keys'] as const;

export interface Section {
  heading: string;
  /** Where it starts in the item's text. */
  offset: number;
  /** With its heading. */
  text: string;
}

export interface Structure {
  frontmatter: string;
  description: string;
  sections: Section[];
}

function sectionsOf(text: string, bodyOffset: number): Section[] {
  const starts = [{ heading: '', offset: bodyOffset }];
  let fence = '';
  for (const match of `\n${text.slice(bodyOffset)}`.matchAll(FENCE_OR_HEADING)) {
    const [, marks, info = '', heading = ''] = match;
    if (marks === undefined) {
      if (!fence) starts.push({ heading: heading.trim(), offset: bodyOffset + match.index });
    } else if (!fence) fence = info.includes('`') ? '' : marks;
    else if (marks.startsWith(fence) && info.trim() === '') fence = '';
  }
  return starts
    .map(({ heading, offset }, at) => ({ heading, offset, text: text.slice(offset, starts[at + 1]?.offset) }))
    .filter(section => /\S/.test(section.text));
}

export function structureOf(text: string): Structure {
  const [whole = text.startsWith('\uFEFF') ? '\uFEFF' : '', frontmatter = ''] = FRONTMATTER.exec(text) ?? [];
  const description = (DESCRIPTION.exec(frontmatter)?.[1] ?? '').replace(/\s+/g, ' ').replace(/["']$/, '');
  return { frontmatter, description: description.trim(), sections: sectionsOf(text, whole.length) };
}

/** What names an item, which its text need not hold. */
export function namesOf({ title, id, tags }: Item): string {
  return `${title}\n${id}\n${tags.join('\n')}`;
}

/** The text of each of {@link FIELDS}, then of each section. A heading counts twice. */
export function textsOf({ title, id, tags }: Item, text: string): string[] {
  const { frontmatter, description, sections } = structureOf(text);
  return [
    title,
    `${id} ${tags.join(' ')} ${description}`,
    frontmatter.replace(KEY, ''),
    frontmatter.match(KEY)?.join(' ') ?? '',
    ...sections.map(section =>
      section.heading === title ? section.text : `${section.heading}\n${section.text}`,
    ),
  ];
}
