import { describe, expect, it } from 'vitest';
import { html, parseYaml, problemFrom, setYamlValue } from '../../src/api';

function faultOf(text) {
  try {
    return parseYaml(text);
  } catch (error) {
    return problemFrom(error, 'x.yaml');
  }
}

describe('parseYaml', () => {
  it('types a scalar only when that loses nothing', () => {
    expect(
      parseYaml('a: 12\nb: 00012\nc: 1.10\nd: true\ne: no\nf: 2027-03-01\ng:\nh: "7"\ni: 0x10').value,
    ).toEqual({
      a: 12,
      b: '00012',
      c: '1.10',
      d: true,
      e: 'no',
      f: '2027-03-01',
      g: null,
      h: '7',
      i: '0x10',
    });
  });

  it('reads an empty file as no document', () => {
    expect(parseYaml('\uFEFF# nothing\n').value).toBeUndefined();
  });

  it('gives the line of an entry, or of the nearest one above it', () => {
    const { lineOf } = parseYaml('a:\n  b:\n    - x\n    - y\nc: {}\n');
    expect([lineOf(['a', 'b', 1]), lineOf(['c', 'missing'])]).toEqual([4, 5]);
  });

  it.each([
    ['a: 1\na: 2\n', 2, /duplicate/],
    ['a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n', 2, /merge conflict/],
    [`${'['.repeat(200)}${']'.repeat(200)}`, 1, /100 levels/],
    [`a: &a x\nb: [${'*a,'.repeat(101)}]`, 2, /alias/i],
    [
      `a0: &a0 [x]\n${Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join('\n')}`,
      1,
      /expand/,
    ],
  ])('refuses bad or oversized input %#', (text, line, message) => {
    expect(faultOf(text)).toMatchObject({ line, message: expect.stringMatching(message) });
  });

  it('keeps __proto__ an ordinary key', () => {
    expect(Object.keys(parseYaml('__proto__: {x: 1}').value)).toEqual(['__proto__']);
  });
});

describe('setYamlValue', () => {
  it.each([
    ['', ['plugins', 'a'], false, 'plugins:\n  a: false\n'],
    ['# top\nplugins: # none\n', ['plugins', 'a'], false, '# top\nplugins: # none\n  a: false\n'],
    [
      'plugins:\n    a: true # why\nx: 1',
      ['plugins', 'b'],
      false,
      'plugins:\n    a: true # why\n    b: false\nx: 1',
    ],
    ['plugins: { a: true }\n', ['plugins', 'b', 'c'], 1, 'plugins: { a: true, b: { c: 1 } }\n'],
    ['plugins: { a: true, b: 1 }\n', ['plugins', 'a'], undefined, 'plugins: { b: 1 }\n'],
    ['tags:\n  - "a" # keep\n  - b\n', ['tags'], ['a', 'c'], 'tags:\n  - "a" # keep\n  - c\n'],
    ['tags: [ "a", b ] # x\n', ['tags'], ['a', 'c, d'], 'tags: [ "a", \'c, d\' ] # x\n'],
    ['a:\n- x\nb: 1\n', ['a', 'k'], 1, 'a:\n  k: 1\nb: 1\n'],
  ])('edits %j', (text, path, value, expected) => {
    expect(setYamlValue(text, path, value)).toBe(expected);
  });

  it('refuses an edit that a bare anchor would join', () => {
    expect(() => setYamlValue('key: &a\n', ['key'], 'new')).toThrow(/Edit it by hand/);
  });

  it('refuses an edit that an alias would carry elsewhere', () => {
    expect(() => setYamlValue('a: &x 1\nb: *x\n', ['a'], 2)).toThrow(/by hand/);
  });
});

it('escapes every value in a template but markup', () => {
  expect(html`<p title="${'"x\''}">${['<', html`<br>`, 0, false, null]}</p>`.markup).toBe(
    '<p title="&quot;x&#39;">&lt;<br>0</p>',
  );
});
