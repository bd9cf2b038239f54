// Each case is a real process whose heap and time are capped, so a blow-up fails the test and not the machine.
import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { RunFolder } from '../../plugins/workflows/runs/folder';
import { RunLog } from '../../plugins/workflows/runs/log';
import { REVIEW, rfc, rfcPath, task } from '../support/loop';
import { openProject } from '../support/project';
import {
  DOCUMENT,
  GATE_RECORD,
  MEMORY,
  REGISTRY,
  RUN,
  SAMPLES,
  TASK,
  WORKFLOW,
  json,
  treeOf,
  vwbUnder,
} from './support';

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
    [REGISTRY]: 16,
    [`${RUN}/tasks.jsonl`]: 16,
    [WORKFLOW]: 16,
    [GATE_RECORD]: 16,
    '.vector/agents.yaml': 16,
  };
  for (const [path, limit] of Object.entries(limits)) truncateSync(join(project.root, path), limit * MIB + 1);
  truncateSync(join(project.root, '.vector/plugins/card/card.mustache'), 32 * MIB + 1);
  const { code, output } = await vwbUnder(project, ['validate'], CAPS);
  expect(code).toBe(1);
  for (const [path, limit] of Object.entries({ ...limits, 'plugins/card': 32 }))
    expect(lineAbout(output, path)).toContain(`${limit} MiB at most`);
  truncateSync(join(project.root, RUN, 'run.json'), 16 * MIB + 1);
  expect((await vwbUnder(project, ['workflow', 'status', 'run-1'], CAPS)).output).toMatch(
    /run.json: .*16 MiB at most/,
  );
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

it('refuses a comment, a memory and an import that are too long', async () => {
  const project = await open({ '../many.jsonl': '' });
  truncateSync(join(project.root, '../many.jsonl'), 16 * MIB + 1);
  const cases = [
    [['review', 'reply', 'work_main', 't1', '語'.repeat(22_000)], '64 KiB'],
    [['memory', 'add', '語'.repeat(11_000)], '32 KiB'],
    [['memory', 'import', '../many.jsonl'], '16 MiB'],
  ];
  for (const [args, limit] of cases)
    expect(await vwbUnder(project, args, CAPS)).toEqual({ code: 1, output: expect.stringContaining(limit) });
});

it('refuses a plugin of too many files, a template that multiplies, and a query for too many rows', async () => {
  const fences = `\`\`\`card\nn: [${times(100, () => 1)}]\n\`\`\`\n\n\`\`\`vector-query\nlimit: 1001\n\`\`\`\n`;
  const project = await open({
    'page.md': fences,
    '.vector/plugins/card/card.mustache': `${'{{#n}}'.repeat(6)}x${'{{/n}}'.repeat(6)}`,
    '.vector/plugins/many/plugin.json': json({ id: 'many', apiVersion: 1, description: 'Many.' }),
  });
  const folder = join(project.root, '.vector/plugins/many');
  times(2000, index => writeFileSync(join(folder, `${index}.txt`), ''));
  const { output } = await vwbUnder(project, ['render', 'page.md'], CAPS);
  for (const cause of ['2000 files', 'produces too much', '1000']) expect(output).toContain(cause);
});

it('refuses to hand a task over 8 MiB of outputs', async () => {
  const source = {
    id: 'a',
    taskType: 'transformer',
    lambdaScript: "module.exports = () => 'x'.repeat(1e6);",
  };
  const copies = times(8, index => ({ id: `copy${index}`, taskType: 'transformer', dependencies: ['a'] }));
  const last = { id: 'z', taskType: 'transformer', dependencies: [source, ...copies].map(({ id }) => id) };
  const project = await open({ [WORKFLOW]: json({ tasks: [source, ...copies, last] }) });
  expect(await vwbUnder(project, ['workflow', 'run', 'ship'], CAPS)).toEqual({
    code: 1,
    output: expect.stringMatching(/z +failed.*over 8 MiB/),
  });
});

it("keeps a run's log to 1 MiB a task and 64 MiB in all", async () => {
  const folder = new RunFolder('run-1', RUN, join((await open({})).root, RUN));
  const log = new RunLog(folder, () => {});
  const mibAfter = tasks => {
    for (const id of tasks) log.output(id, 'stdout', 'x'.repeat(2 * MIB));
    return Math.round(folder.sizeOf('log.txt') / MIB);
  };
  expect([mibAfter(['a', 'a']), mibAfter(times(70, String))]).toEqual([1, 64]);
});

it.runIf(process.platform !== 'win32')(
  "keeps 16 KiB of a check's output, and without git refuses over 20,000 files",
  async () => {
    const project = await open({ '.vector/checks.yaml': 'checks:\n  loud: { run: seq 200000; false }\n' });
    await vwbUnder(project, ['check', 'run', 'loud'], CAPS);
    const kept = Object.values(treeOf(project.env.XDG_CACHE_HOME)).find(text => text.endsWith('200000\n'));
    expect(kept).toHaveLength(16 * 1024);
    mkdirSync(join(project.root, 'many'));
    times(20_001, index => symlinkSync('x', join(project.root, `many/${index}`)));
    expect((await vwbUnder(project, ['check', 'run', 'loud'], CAPS)).output).toContain('at most 20000 files');
  },
);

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
