import fc from 'fast-check';
import { expect, it } from 'vitest';
import { difference, editJson } from '../../../plugins/workflow-studio/model/json-edit';
import '../../support/seeded';

it.each([
  ['a value', '{"a":1,  "b" : 2}', v => (v.b = 3), '{"a":1,  "b" : 3}'],
  ['a key on one line', '{ "a": 1 }', v => (v.b = { x: 1 }), '{ "a": 1, "b": { "x": 1 } }'],
  [
    'a key with tabs and CRLF',
    '{\r\n\t"a": 1\r\n}',
    v => (v.b = [{}]),
    '{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t{}\r\n\t]\r\n}',
  ],
  ['the first key', '{\n  "a": 1,\n  "b": 2\n}\n', v => delete v.a, '{\n  "b": 2\n}\n'],
  ['the last element', '[ 1,2, 3 ]', v => v.pop(), '[ 1,2 ]'],
  ['the only element', '{"a": [\n  1\n]}', v => v.a.pop(), '{"a": []}'],
  [
    'an element between others',
    '[{"a":1.0}, {"b":2}, {"c":1e3}]',
    v => v.splice(1, 1),
    '[{"a":1.0}, {"c":1e3}]',
  ],
  ['a repeated key', '{"a": 1, "a": 2}', v => (v.a = 3), '{"a": 1, "a": 3}'],
  [
    'text with $&',
    '{"a": ""}',
    v => (v.a = 'Cap at $10, keep $& and $$'),
    '{"a": "Cap at $10, keep $& and $$"}',
  ],
])('changes only %s', (_name, before, change, after) => {
  expect(editJson(before, change)).toBe(after);
});

it('keeps what a round trip through JSON would lose', () => {
  const kept = '"big": 12345678901234567890, "e": "\\u00e9", "2": 1.10, "1": -0, "__proto__": { "x": [ ] }';
  expect(editJson(`{${kept}, "a": 1}`, value => (value.a = 2))).toBe(`{${kept}, "a": 2}`);
});

const record = fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), fc.jsonValue({ maxDepth: 3 }));
const plain = value => JSON.parse(JSON.stringify(value));

it('writes any change so that it reads back, and no change as the same text', () => {
  fc.assert(
    fc.property(record, record, fc.constantFrom('', '  ', '\t'), (first, second, indent) => {
      const text = JSON.stringify(first, undefined, indent);
      expect(editJson(text, () => {})).toBe(text);
      const change = value => {
        delete value.a;
        return Object.assign(value, plain(second));
      };
      expect(JSON.parse(editJson(text, change))).toEqual(change(plain(first)));
    }),
  );
});

it('finds a difference that turns one text into the other, between whole characters', () => {
  const texts = fc.array(fc.constantFrom('a', 'b', '\r\n', '😀', '😁', '🨀')).map(parts => parts.join(''));
  fc.assert(
    fc.property(texts, texts, (before, after) => {
      const { start, end, text } = difference(before, after);
      expect(before.slice(0, start) + text + before.slice(end)).toBe(after);
      for (const at of [start, end]) expect(before.slice(0, at)).not.toMatch(/[\r\uD800-\uDBFF]$/);
    }),
  );
  expect(difference('{"a": 10}', '{"a": 120}')).toEqual({ start: 7, end: 7, text: '2' });
});
