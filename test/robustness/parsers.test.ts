// Laws of the parsers that we wrote. `npm run fuzz` tries them for longer, and with other seeds.
import { execFileSync } from 'node:child_process';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fillCommand } from '../../plugins/agent-launcher/shell/quoting';
import { applyPatch, parsePatch } from '../../plugins/documents/tools/patch';
import { parseForm } from '../../plugins/fence-form/parse-form';
import { WorkbenchError, readFrontmatter, setFrontmatterField, substitute } from '../../src/api';
import { createEngine } from '../../src/core/markdown/engine';
import { outline } from '../../src/core/markdown/outline';
import { fuzzMs, seed } from './support';

const LAWS = 11;
const MARKS = [
  ...'ab1 \t-+#{}[]()|\\"\'`$&*!:,=<>@~%?é😀\u00a0',
  '[[',
  ']]',
  '#{a}',
  '$&',
  ': ',
  ' #',
  '---',
  '<script>',
];
const textOf = (units, maxLength = 16) =>
  fc.string({ unit: fc.constantFrom(...units), maxLength, size: 'max' });
const line = textOf(MARKS);
const noise = (...more) => textOf([...MARKS, '\n', '\n', '\r\n', '\r', '\u2028', '\uFEFF', ...more], 40);
const eol = fc.constantFrom('\n', '\r\n');

function law(name, arbitraries, holds, numRuns = 500) {
  const length = fuzzMs ? { numRuns: 1e9, interruptAfterTimeLimit: fuzzMs / LAWS } : { numRuns };
  const property = fc.property(...arbitraries, (...values) => void holds(...values));
  it(name, () => fc.assert(property, { seed, ...length }), 120_000 + fuzzMs);
}

/** Undefined for a refusal in our own words. A crash is thrown on. */
function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof WorkbenchError)) throw error;
  }
}

describe('a form', () => {
  law('gives back any label', [line.filter(label => !label.includes('\\'))], label => {
    const fields = parseForm(`name = input("${label.replaceAll('"', '\\"')}")`, expect.unreachable);
    expect(fields).toEqual([{ name: 'name', kind: 'input', label }]);
  });

  law('makes a field or a warning of each line', [noise('a = input(', 'a = chat-input("', '")')], body => {
    const warned = [];
    const fields = parseForm(body, at => warned.push(at));
    expect(fields.length + warned.length).toBe(
      body.split('\n').filter(text => /^\s*[^\s#]/.test(text)).length,
    );
  });
});

describe('a wikilink', () => {
  const engine = createEngine();
  const word = textOf([...'ab1-_*&<"é #']).map(text => `a${text}z`);
  const places = fc.constantFrom('%', '- %', '> %', '# %', '**%**', '| h |\n| - |\n| % |');

  law(
    'is found with its target and line',
    [word, word, places, fc.nat(5), eol],
    (target, label, place, above, end) => {
      const text = `${'\n'.repeat(above)}${place.replace('%', () => `[[${target}|${label}]]`)}`;
      const expected = { target, line: text.split('\n').length, syntax: 'wikilink' };
      expect(outline(text.replaceAll('\n', end)).links).toEqual([expected]);
    },
  );

  law('in any text stays text, and names only what was written', [noise('| - |\n')], text => {
    expect(engine.render(text)).not.toMatch(/<script|\uFDD0/);
    const written = text.replaceAll('\\', '');
    for (const { target, syntax } of outline(text).links)
      if (syntax === 'wikilink') expect(written).toContain(target.replaceAll('\\', ''));
  });
});

describe('substitution', () => {
  const literal = line.filter(text => !text.includes('#'));
  law('inserts values as they are, once', [literal, noise('#{b}'), noise()], (between, a, b) => {
    expect(substitute(['#{a}', '#{constructor}', '#{b}'].join(between), { a, b })).toEqual({
      text: [a, '#{constructor}', b].join(between),
      unresolved: ['constructor'],
    });
  });
});

describe('a patch', () => {
  const lines = fc.array(fc.oneof(line, fc.constantFrom('', 'a', '```', '-- a', '@@')), {
    minLength: 1,
    maxLength: 10,
  });
  const document = fc
    .tuple(lines, fc.boolean())
    .map(([all, ends]) => `top\n${all.join('\n')}${ends ? '\n' : ''}`);

  law(
    'from a diff library gives the new text',
    [document, document, eol, fc.nat(3)],
    (before, after, end, context) => {
      fc.pre(before !== after && after.includes('\n'));
      const patch = parsePatch(
        createTwoFilesPatch('a.md', 'a.md', before, after, '', '', { context }),
        'unified',
      );
      expect(applyPatch(before.replaceAll('\n', end), patch)).toBe(after.replaceAll('\n', end));
    },
  );

  law('of the other format changes just its lines', [lines, lines, lines], (above, old, fresh) => {
    const hunk = [' anchor', ...old.map(text => `-${text}`), ...fresh.map(text => `+${text}`)];
    const patch = ['*** Begin Patch', '*** Update File: a.md', '@@', ...hunk, '*** End Patch'].join('\n');
    const around = middle => [...above, 'anchor', ...middle, ...above, ''].join('\n');
    expect(applyPatch(around(old), parsePatch(patch, 'apply_patch'))).toBe(around(fresh));
  });

  law(
    'that is damaged is refused, or keeps the lines that it does not name',
    [document, noise('\n@@ -2 +2 @@\n', '\n-a', '\n+b', '\n\\')],
    (text, rest) => {
      const result = unlessRefused(() =>
        applyPatch(text, parsePatch(`--- a\n+++ a\n@@ -2,0 +3 @@\n+${rest}`, 'unified')),
      );
      if (result !== undefined) expect(result).toMatch(/^top\n/);
    },
  );
});

describe('a frontmatter edit', () => {
  const value = fc.oneof(noise(), fc.array(noise(), { maxLength: 3 }));
  const olds = [
    '',
    'key:',
    'key: old # why',
    "key: 'old'",
    'key: [a, "b"]',
    'key: []',
    'key:\n  - a\n  - b',
    'key:\n- a',
    'key: |\n  a\n  b',
    'key: >-\n  a',
    'key: { a: b }',
    'key: a\n  b',
  ];

  law(
    'reads back, and keeps every other byte',
    [fc.constantFrom(...olds), value, noise(), eol],
    (old, next, body, end) => {
      const [head, tail] = ['---\n# Note\nfirst: "1"\n', 'last: 007 # kept'].map(part =>
        part.replaceAll('\n', end),
      );
      const text = `${head}${old && `${old}\n`.replaceAll('\n', end)}${tail}${end}---${end}${body}`;
      const edited = setFrontmatterField(text, 'key', next);
      const { fields, problem, bodyOffset } = readFrontmatter(edited);
      expect({ fields, problem }).toEqual({
        fields: { first: '1', key: next, last: '007' },
        problem: undefined,
      });
      expect([edited.startsWith(head), edited.includes(tail), edited.slice(bodyOffset)]).toEqual([
        true,
        true,
        body,
      ]);
    },
  );

  law(
    'of any text at all takes effect, or is refused',
    [noise('\nkey: ', '\na: ', '\n  - ', '&x ', '*x')],
    yaml => {
      const edited = unlessRefused(() => setFrontmatterField(`---\n${yaml}\n---\nBody\n`, 'key', 'new'));
      if (edited === undefined) return;
      expect(readFrontmatter(edited).fields.key).toBe('new');
      expect(edited).toMatch(/\n---\nBody\n$/);
    },
  );
});

describe.runIf(process.platform !== 'win32')('shell quoting', () => {
  const form = fc.constantFrom(
    '<instruction>',
    "'<instruction>'",
    '"<instruction>"',
    `"$(printf %s '<instruction>')"`,
  );
  const message = noise('<instruction>', '$(echo)', ';').map(text => `${text}.`);
  law(
    'hands sh any message as one argument',
    [fc.array(fc.tuple(form, message), { minLength: 10 })],
    calls => {
      const script = calls.map(([written, text]) =>
        fillCommand(`printf '%s\\0' ${written}`, text, { dialect: 'posix' }),
      );
      const printed = execFileSync('sh', ['-c', script.join('\n')], { encoding: 'utf8' });
      expect(printed.split('\0').slice(0, -1)).toEqual(calls.map(([, text]) => text));
    },
    20,
  );
});
