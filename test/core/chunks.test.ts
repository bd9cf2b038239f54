import { expect, it } from 'vitest';
import { linksWhere } from '../../src/core/catalog/cached-entry';
import { ChunkReader, ChunkWriter } from '../../src/core/catalog/entry-chunk';
import { completeItem } from '../../src/core/catalog/parse-file';
import { inlinePlugin, openContext } from '../support/project';

const entry = (id, draft = {}) => ({
  path: `${id}.md`,
  stamp: [1, 2, 3],
  items: [
    completeItem({ id, title: id, data: null, ...draft }, { kind: 'note', statuses: [] }, `${id}.md`, id),
  ],
});
const linking = (id, ...targets) => entry(id, { links: targets.map(target => ({ target, line: 1 })) });
const chunksOf = (...entries) => {
  const writer = new ChunkWriter();
  return entries.map(one => Buffer.from(writer.encode([one])));
};
const itemsIn = chunks => {
  const reader = new ChunkReader();
  return chunks.flatMap(chunk => reader.decode(chunk)).flatMap(({ items }) => items);
};
const targetsOf = items => items.map(({ links }) => links.map(({ target }) => target).join(' '));

it("reads two writers' chunks in any mix, and none that follows a lost one", () => {
  const [a, b, c] = chunksOf(linking('a', 'x'), linking('b', 'y', 'x'), linking('c', 'z', 'y'));
  const [d, e] = chunksOf(linking('d', 'z'), linking('e', 'w', 'z'));
  expect(targetsOf(itemsIn([a, d, b, e, c]))).toEqual(['x', 'z', 'y x', 'w z', 'z y']);
  expect(targetsOf(itemsIn([a, d, e, c]))).toEqual(['x', 'z', 'w z']);
});

it.each([
  [{ body: 'Text\twith\nbreaks', size: 1 }],
  [{ body: '' }],
  [{ body: { text: 'no string' } }],
  [['a list']],
  ['text'],
  [0],
  [null],
])('keeps the data %j', data => {
  const [item] = itemsIn(chunksOf(entry('a', { data })));
  expect(structuredClone({ ...item }).data).toEqual(data);
});

it("lets a plugin change its data's body", () => {
  const [{ data }] = itemsIn(chunksOf(entry('a', { data: { body: 'old' } })));
  data.body = 'new';
  expect({ ...data }).toEqual({ body: 'new' });
});

it('filters the links of a cached item as those of a plain one', () => {
  const links = [
    { target: 'x', line: 1 },
    { target: 'y', line: 2, tentative: true },
    { target: 'x', line: 3, tentative: true, type: 'parent' },
    { target: 'z', line: 4, label: 'other' },
  ];
  const plain = entry('a', { links });
  for (const item of [...plain.items, ...itemsIn(chunksOf(plain))]) {
    expect(linksWhere(item, 'typed')).toEqual([links[2]]);
    expect(linksWhere(item, target => target === 'x')).toEqual([links[0], links[2]]);
    expect(linksWhere(item, target => target !== 'x')).toEqual([links[1], links[3]]);
  }
});

it('loses one item to a parser whose result JSON cannot hold', async () => {
  const notes = inlinePlugin(
    { id: 'notes', itemKinds: ['note'] },
    ({ catalog }) => void catalog.addSource({ kind: 'note', folder: '', pattern: '*.md' }),
    ({ path, text }) => ({
      items: [{ id: path, title: path, links: [{ target: text, line: 1 }], data: text === 'big' ? 1n : 1 }],
    }),
  );
  const files = { 'a.md': 'x', 'b.md': 'big', 'c.md': 'y' };
  const { ctx } = await openContext({ only: true, files, plugins: [notes] });
  expect(targetsOf(await ctx.catalog.list())).toEqual(['x', 'y']);
  expect(await ctx.catalog.problems()).toMatchObject([
    { path: 'b.md', message: expect.stringContaining('BigInt') },
  ]);
});
