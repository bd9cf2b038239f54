import { mayHaveLinks, readFrontmatter, type ItemLink, type ItemParser } from '../../src/api';
import type { Memory } from './contract';
import { draftOf } from './draft';
import { readMemory } from './format';

const parse: ItemParser<unknown, Memory> = async ({ path, text, outline }) => {
  const { memory, problems } = readMemory(path, text);
  if (memory.content === '') {
    const message = 'This memory is empty. Write the lesson below the frontmatter, or delete the file.';
    return { items: [], problems: [{ line: 1, rule: 'empty-memory', severity: 'warning', message }] };
  }
  const frontmatter = memory.links.length > 0 ? readFrontmatter(text) : undefined;
  const links: ItemLink[] = memory.links.map((target, index) => ({
    target,
    line: frontmatter?.lineOf(['links', index]) ?? 1,
  }));
  if (mayHaveLinks(memory.content)) {
    for (const { syntax, ...link } of (await outline()).links) if (syntax !== 'frontmatter') links.push(link);
  }
  return { items: [{ ...draftOf(memory), links }], problems };
};

export default parse;
