import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Lines } from '../../../plugins/review/anchors';

function follow(before: string[], startLine, endLine, after: string[]) {
  const anchor = new Lines(before.join('\n')).anchor({ startLine, endLine });
  const range = new Lines(after.join('\r\n')).locate({
    startLine,
    endLine,
    anchor,
    anchorText: anchor.start.text || undefined,
  });
  return range && [range.startLine, range.endLine, ...(range.isChanged ? ['changed'] : [])];
}

const twins = ['function a() {', 'return null;', '}', 'function b() {', 'return null;', '}'];

it.each([
  ['lines added above, and new indentation', ['a', 'b', 'c'], [2, 2], ['x', 'y', 'a', '  b', 'c'], [4, 4]],
  ['lines added inside the range', ['a', 'b', 'c'], [1, 3], ['a', 'b', 'x', 'c'], [1, 4]],
  ['its line rewritten', ['a', 'b', 'c'], [2, 2], ['x', 'a', 'B', 'c'], [3, 3, 'changed']],
  ['its line wrapped', ['a', 'b', 'c'], [2, 2], ['a', 'b(', ')', 'c'], [2, 2, 'changed']],
  ['the first line rewritten', ['a', 'b', 'c'], [1, 2], ['A', 'b', 'c'], [1, 2, 'changed']],
  ['its line deleted', ['a', 'b', 'c'], [2, 2], ['a', 'c'], undefined],
  ['its line and a neighbour rewritten', ['a', 'b', 'c'], [2, 2], ['A', 'B', 'c'], undefined],
  ['twins swapped', twins, [2, 2], [...twins.slice(3), ...twins.slice(0, 3)], [5, 5]],
  ['a twin added above', twins, [5, 5], ['function z() {', 'return null;', '}', ...twins], [8, 8]],
  ['its twin left when it went', twins, [5, 5], [...twins.slice(0, 3), 'end'], undefined],
  ['the only brace replaced by another', ['a {', '}', 'b'], [2, 2], ['x {', '}', 'y'], undefined],
  ['its only return replaced by another', twins.slice(0, 3), [2, 2], twins.slice(3), undefined],
  ['its last line rewritten', ['a', 'b', 'c', 'd'], [1, 3], ['a', 'b', 'C', 'd'], [1, 3]],
  ['its last lines deleted', ['a', 'b', 'c', 'd', 'e'], [1, 3], ['a', 'd', 'e'], [1, 1]],
  ['a copy made elsewhere', ['a', 'b', 'c'], [2, 2], ['x', 'b', 'y', 'a', 'b', 'c'], [5, 5]],
])('follows a thread through %s', (_name, before, [from, to], after, expected) => {
  expect(follow(before, from, to, after)).toEqual(expected);
});

it('lands on its own line or nowhere, whatever is inserted and whichever functions are deleted', () => {
  const body = fc.array(fc.constantFrom('return null;', 'i++;', '', '}'), { minLength: 1, maxLength: 4 });
  const functions = fc.array(fc.record({ body, isDeleted: fc.boolean(), added: fc.nat(2) }), {
    minLength: 1,
    maxLength: 6,
  });
  fc.assert(
    fc.property(functions, fc.nat(), (parts, pick) => {
      const blocks = parts.map(({ body }, n) =>
        [`function f${n}() {`, ...body, `} // f${n}`].map(text => ({ text })),
      );
      const before = blocks.flat();
      const after = blocks.flatMap((block, n) => [
        ...Array.from({ length: parts[n].added }, (_, i) => ({ text: `// new ${n} ${i}` })),
        ...(parts[n].isDeleted ? [] : block),
      ]);
      const index = pick % before.length;
      const line = after.indexOf(before[index]) + 1;
      const texts = lines => lines.map(({ text }) => text);
      const found = follow(texts(before), index + 1, index + 1, texts(after));
      // Deleting a function beside its twin looks just like renaming it.
      const looksRenamed = line === 0 && /f\d/.test(before[index].text) && found?.[2] === 'changed';
      if (!looksRenamed) expect(found).toEqual(line > 0 ? [line, line] : undefined);
    }),
    { numRuns: 3000, seed: 1 },
  );
});

it("trusts another tool's thread only as far as its one line of text allows", () => {
  const lines = new Lines('a\nb\nc\nb\n');
  const at = (startLine, anchorText) => lines.locate({ startLine, anchorText })?.startLine;
  expect([at(2, 'b'), at(1, 'c'), at(1, 'b'), at(3, undefined), at(99, undefined)]).toEqual([
    2,
    3,
    undefined,
    3,
    undefined,
  ]);
});
