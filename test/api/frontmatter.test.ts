import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readFrontmatter, setFrontmatterField, substitute } from '../../src/api';

describe('reading frontmatter', () => {
  it('sees through a BOM and CRLF', () => {
    const lf = readFrontmatter('---\nstatus: draft\nnote: |\n  a\n  b\n---\n# Cache\n');
    const crlf = readFrontmatter('\uFEFF---\r\nstatus: draft\r\nnote: |\r\n  a\r\n  b\r\n---\r\n# Cache\r\n');
    expect(crlf.fields).toEqual({ status: 'draft', note: 'a\nb\n' });
    expect([crlf.fields, crlf.bodyLine]).toEqual([lf.fields, 7]);
  });

  it('keeps dates, padded codes and versions as written', () => {
    const { fields } = readFrontmatter('---\ndue: 2027-03-01\ncode: 0042\nrelease: 1.10\n---');
    expect(fields).toEqual({ due: '2027-03-01', code: '0042', release: '1.10' });
  });

  it('reads each entry alone when the whole is invalid, and names the line', () => {
    const { fields, problem, lineOf } = readFrontmatter(
      '---\ntitle: A\ndescription: api: retry\ntags:\n  - db\n---\n',
    );
    expect(fields).toEqual({ title: 'A', description: 'api: retry', tags: ['db'] });
    expect(problem).toMatchObject({ line: 3, message: expect.stringContaining('in quotes') });
    expect(lineOf(['tags'])).toBe(4);
  });

  it('takes only a block at the very top, ended by a line of its own', () => {
    expect(readFrontmatter('text\n---\na: 1\n---\n')).toBeUndefined();
    expect(readFrontmatter('---\na: x --- y\n---\n').fields).toEqual({ a: 'x --- y' });
    expect(readFrontmatter('---\n---\n').fields).toEqual({});
  });
});

describe('editing frontmatter', () => {
  it.each([
    ['\uFEFF---\nstatus: draft\n---\n# Cache\n'],
    ['---\n# ask first\ntags: [db, "p1"]\nowner:\nstatus: draft # until Friday\n---'],
    ['---\r\nstatus: "draft"\r\ntitle: Cap at $10, keep $& and $$\r\n---\r\n'],
    ["---\ndescription: api: retry\nstatus: 'draft'\n---\n"],
  ])('changes only the value in %j', text => {
    expect(setFrontmatterField(text, 'status', 'done')).toBe(text.replace('draft', 'done'));
  });

  it('ends added lines as the file does', () => {
    expect(setFrontmatterField('---\r\na: 1\r\n---\r\n', 'tags', ['x'])).toBe(
      '---\r\na: 1\r\ntags:\r\n  - x\r\n---\r\n',
    );
    expect(setFrontmatterField('\uFEFF# T\r\n', 'a', 'b')).toBe('\uFEFF---\r\na: b\r\n---\r\n# T\r\n');
  });

  it('treats dollar signs as text, in an edit and in a prompt', () => {
    const title = 'Cap at $10, keep $& and $$';
    expect(readFrontmatter(setFrontmatterField('---\ntitle: x\n---\n', 'title', title)).fields.title).toBe(
      title,
    );
    expect(substitute('#{title} #{a_b} #{other}', { title: `${title} #{title}` })).toEqual({
      text: `${title} #{title} #{a_b} #{other}`,
      unresolved: ['other'],
    });
  });

  it('changes only its field, whatever surrounds it and whatever the value', () => {
    const shapes = [
      ' plain',
      ' "q # x" # note',
      " 'it''s'",
      '',
      ' [a, "b"]',
      '\n  - a # one\n  - b',
      '\n- a',
      ' |\n  x\n\n  y',
      '\n  by: lead  # note',
      ' {a: 1}',
      ' 0042',
      ' []',
    ];
    const text = fc.string({
      unit: fc.oneof(
        fc.constantFrom(...':#-"\'[]{},&*!|>%@` \n\t$\\'),
        fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
      ),
    });
    const value = fc.oneof(
      text,
      fc.constantFrom('no', 'null', '12', '---'),
      fc.array(text, { maxLength: 3 }),
      fc.constant(undefined),
    );
    const entries = fc.array(fc.tuple(fc.constantFrom(...shapes), fc.constantFrom('', '# comment\n', '\n')), {
      minLength: 1,
      maxLength: 5,
    });
    fc.assert(
      fc.property(entries, fc.nat(), value, fc.constantFrom('\n', '\r\n'), (parts, pick, next, eol) => {
        const index = pick % parts.length;
        const lines = parts.map(([shape, gap], i) => `k${i}:${shape}\n${gap}`.replaceAll('\n', eol));
        const head = `---${eol}${lines.slice(0, index).join('')}`;
        const tail = `${parts[index][1].replaceAll('\n', eol)}${lines.slice(index + 1).join('')}---${eol}body`;
        const before = `---${eol}${lines.join('')}---${eol}body`;
        const after = setFrontmatterField(before, `k${index}`, next);
        expect([after.startsWith(head), after.endsWith(tail)]).toEqual([true, true]);
        expect(readFrontmatter(after).fields).toEqual({
          ...readFrontmatter(before).fields,
          [`k${index}`]: next,
        });
        expect(after.replaceAll(eol, '')).not.toMatch(/[\r\n]/);
      }),
      { numRuns: 1500, seed: 1 },
    );
  });
});
