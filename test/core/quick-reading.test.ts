// What indexing and validation read in a quicker way must equal what a page reads.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseYaml, parseYamlStream } from '../../src/api';
import { createEngine } from '../../src/core/markdown/engine';
import { outline } from '../../src/core/markdown/outline';
import { readStructure } from '../../src/core/markdown/structure';
import { openProject } from '../support/project';

const textOf = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: 'max' }).map(chosen => chosen.join(''));

it("finds a page's links and headings in its outline", () => {
  const signs = [...'!#$%&*+-:<=>@[\\]^_`{|}~() \n', '\n\n', '\n# ', '\n- ', '\n|-|\n', '\n-|-\n'];
  const parts = [
    'a',
    '[[b]]',
    '[[b|c]]',
    '[d](e.md)',
    '](f.md)',
    '&amp;',
    '<kbd>',
    '<!--',
    '-->',
    '~~',
    '^[',
  ];
  const engine = createEngine();
  const view = ({ links, headings }) => [links, headings.map(({ text }) => text)];
  let found = 0;
  fc.assert(
    fc.property(textOf([...signs, ...parts, ...parts], 25), body => {
      const text = `# ${body}`;
      const whole = readStructure(engine.parse(text, {}), undefined);
      expect(view(outline(text))).toEqual(view(whole));
      found += whole.links.length;
    }),
    { numRuns: 3000, seed: 1 },
  );
  expect(found).toBeGreaterThan(1000);
});

it('reads texts as one YAML stream only where each reads the same alone', () => {
  const lines = [
    'a: 1',
    'b: |+',
    'c: "x',
    'd: &d [1]',
    'e: *d',
    '  f',
    'y"',
    '# g',
    '',
    '---',
    '...',
    '%YAML 1.2',
  ];
  const texts = fc.array(textOf([...lines.map(line => `${line}\n`), 'h: 2'], 3), {
    minLength: 2,
    maxLength: 3,
  });
  let read = 0;
  fc.assert(
    fc.property(texts, some => {
      const values = parseYamlStream(some);
      if (!values) return;
      read++;
      expect(values.map(value => value ?? {})).toEqual(some.map(text => parseYaml(text).value ?? {}));
    }),
    { numRuns: 5000, seed: 1 },
  );
  expect(read).toBeGreaterThan(100);
});

it("reports the one bad fence among a file's valid ones, at its line", async () => {
  const fence = body => `\`\`\`vector-open-doc\n${body}\n\`\`\`\n`;
  const valid = fence('label: Open\ndoc: a.md');
  const project = await openProject({
    files: {
      'a.md': valid + valid,
      'b.md': valid + fence('label: Open'),
      'c.md': valid + fence('label: "Open'),
    },
  });
  expect((await project.run('validate')).problems).toMatchObject([
    { path: 'b.md', line: 5, rule: 'fence', message: expect.stringContaining('"doc"') },
    { path: 'c.md', line: 6, rule: 'fence', message: expect.stringContaining('never closed') },
  ]);
});
