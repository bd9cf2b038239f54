// Each case is a real process whose heap and time are capped, so a blow-up fails the test and not the machine.
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { REVIEW, rfc, rfcPath, task } from '../support/loop';
import { openProject } from '../support/project';
import { DOCUMENT, GATE_RECORD, MEMORY, RUN, SAMPLES, TASK, WORKFLOW, json, vwbUnder } from './support';

const MIB = 2 ** 20;
/** Processor time, where it can be capped, since a busy machine stretches the clock's. */
const wrapper = process.platform === 'win32' ? [] : ['sh', '-c', 'ulimit -t 20 && exec "$@"', 'sh'];
const CAPS = { node: ['--max-old-space-size=256'], wrapper, timeout: 100_000 };

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const open = files => openProject({ files: { ...SAMPLES, ...files } });
const lineAbout = (output, path) =>
  output
    .split('\n')
    .filter(line => line.includes(path))
    .join('\n');

it('refuses each kind of file that is too large, without reading it', async () => {
  const project = await open({});
  const limits = {
    [DOCUMENT]: 10,
    [TASK]: 10,
    [MEMORY]: 10,
    [REVIEW]: 16,
    [WORKFLOW]: 16,
    [GATE_RECORD]: 16,
    '.vector/agents.yaml': 16,
  };
  for (const [path, limit] of Object.entries(limits)) truncateSync(join(project.root, path), limit * MIB + 1);
  truncateSync(join(project.root, '.vector/plugins/card/card.mustache'), 32 * MIB + 1);
  truncateSync(join(project.root, RUN, 'run.json'), 16 * MIB + 1);
  const { code, output } = await vwbUnder(project, ['validate'], CAPS);
  expect(code).toBe(1);
  for (const [path, limit] of Object.entries({ ...limits, 'plugins/card': 32 }))
    expect(lineAbout(output, path)).toContain(`${limit} MiB at most`);
  expect((await vwbUnder(project, ['workflow', 'status', 'run-1'], CAPS)).output).toContain('16 MiB at most');
});

it('refuses YAML that is too deep or has too many aliases, and a workflow of too many tasks', async () => {
  const laughs = times(9, level => `a${level + 1}: &a${level + 1} [${times(9, () => `*a${level}`)}]\n`);
  const cases = [
    [rfc(3, '', { more: `deep: ${'['.repeat(100_000)}\n` }), '100 levels'],
    [task('deep', '', { more: `deep:\n  ${'- '.repeat(101)}x\n` }), '100 levels'],
    [{ '.vector/agents.yaml': `a: &a x\nb: [${times(101, () => '*a')}]\n` }, '100 aliases'],
    [{ '.vector/checks.yaml': `a0: &a0 x\n${laughs.join('')}` }, 'over a million values'],
    [{ '.vector/actions.yaml': 'actions: &a { a: *a }\n' }, /over a million values|recursive/],
    [{ [WORKFLOW]: json({ tasks: times(1001, id => ({ id: `t${id}` })) }) }, 'the limit is 1000'],
    [{ '.mimir/workflows/deep.json': '['.repeat(MIB) }, 'not valid JSON'],
  ];
  const { code, output } = await vwbUnder(
    await open(Object.assign({}, ...cases.map(([files]) => files))),
    ['validate'],
    CAPS,
  );
  expect(code).toBe(1);
  for (const [files, cause] of cases) expect(lineAbout(output, Object.keys(files)[0])).toMatch(cause);
});

it('refuses an instruction of over 1 MiB', async () => {
  const project = await open({
    '.vector/document-types.yaml': 'document-types:\n  prompts: { layout: directory, code-width: 3 }\n',
    'doc/prompts/prompts-001-long.md': 'word '.repeat(MIB / 4),
  });
  const args = ['agent', 'run', '--profile', 'code', '--prompt', 'prompts-001-long'];
  expect(await vwbUnder(project, args, CAPS)).toEqual({ code: 1, output: expect.stringContaining('1 MiB') });
});

/** At this size, a step whose cost is quadratic takes many seconds. */
const SIZE = 150_000;
const fill = unit => unit.repeat(SIZE / unit.length);
const AWKWARD = {
  'brackets and marks': [
    ...['[[a|', '[a](', '<!--', '<a ', '*a ', '#{', '`a``', 'a-1-', '://'].map(unit =>
      rfc(3, `rfc-001-topic ${fill(unit)}`),
    ),
  ],
  'blank space': [' ', '\n', '\r', '\t\n'].map(unit => rfc(3, `a${fill(unit)}b`)),
  'many lines': [
    ...['#{A}\n', '# a\n', '> ', '- [ ] a\n', '<<<<<<<\n'].map(unit => rfc(3, fill(unit).slice(0, SIZE / 4))),
    rfc(3, '', { more: times(SIZE / 20, index => `key${index}: word\n`).join('') }),
  ],
};

it.each(Object.entries(AWKWARD))('copes with files that are full of %s', async (_name, documents) => {
  const files = documents.flatMap((document, index) => {
    const text = document[rfcPath(3)];
    return [
      rfcPath(3).replace('003', `1${index}0`),
      `.beans/shop-x${index}.md`,
      `.vector/memory/m${index}.md`,
    ].map(path => [path, text]);
  });
  const project = await open(Object.fromEntries(files));
  const { code, output } = await vwbUnder(project, ['validate'], CAPS);
  expect({ code, end: output.slice(-200) }).toEqual({ code: 1, end: expect.stringMatching(/\d+ errors/) });
});
