import {
  chmodSync,
  cpSync,
  lchownSync,
  lstatSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { writeFiles } from '../../src/testing/fixtures';
import { REVIEW, openLoop, rfc, task } from '../support/loop';
import { dist } from '../support/project';
import { DOCUMENT, MEMORY, SAMPLES, TASK, entriesIn, fuzzMs, seed, treeOf, vwbUnder } from './support';

const node = ['--require', fileURLToPath(new URL('fault.cjs', import.meta.url))];
const isWindows = process.platform === 'win32';
if (fuzzMs) vi.setConfig({ testTimeout: 600_000 });

const WRITES = [
  'doc status rfc-001-topic accepted',
  'doc rename rfc-001-topic renamed',
  'doc create rfc Fresh',
  'task update shop-aaaa --title Changed',
  'review reply work_main t1 Agreed',
  'memory amend rounding Changed',
  'plugin disable tags',
];

/** `npm test` gives each command one kind of fault, and fuzzing gives it both. */
const shareOf = half => WRITES.filter((_, index) => fuzzMs || index % 2 === half);

/** The texts, with times and random ids made alike. */
const shapesOf = tree =>
  Object.entries(tree).flatMap(([path, text]) =>
    path.includes('.vwb-') ? [] : text.replace(/[0-9a-z]/g, 'x'),
  );

/** As if a long time had passed since a writer was killed. */
function ageLeftovers(root) {
  for (const path of entriesIn(root)) if (path.includes('.vwb-')) utimesSync(join(root, path), 1, 1);
}

/** Runs `command` soundly once, and then from the same files with a fault at some steps, or when fuzzing at each. */
async function* faultyRuns(command, fault, count) {
  const { project } = await openLoop(SAMPLES);
  const before = treeOf(project.root);
  function run(at) {
    for (const path of entriesIn(project.root))
      rmSync(join(project.root, path), { recursive: true, force: true });
    rmSync(project.env.XDG_CACHE_HOME, { recursive: true, force: true });
    writeFiles(project.root, SAMPLES);
    return vwbUnder(project, command.split(' '), { node, env: { FAULT: fault, FAULT_AT: String(at) } });
  }
  const sound = await run(0);
  expect(sound.code, sound.output).toBe(0);
  const after = treeOf(project.root);
  const steps = Array.from({ length: Number(/(\d+) steps/.exec(sound.output)[1]) }, (_, index) => index + 1);
  expect(steps.length).toBeGreaterThan(2);
  const some = fc.subarray(steps, { minLength: count, maxLength: count });
  for (const at of fuzzMs ? steps : fc.sample(some, { seed: seed + command.length, numRuns: 1 })[0])
    yield { ...(await run(at)), at: `step ${at}`, project, before, after, now: treeOf(project.root) };
}

describe('a writer that is killed', () => {
  it.each(shareOf(0))('in "%s" leaves each file whole, old or new, and blocks nobody', async command => {
    for await (const { code, at, project, before, after, now } of faultyRuns(command, 'kill', 1)) {
      expect(code, at).not.toBe(0);
      expect([...shapesOf(before), ...shapesOf(after)], at).toEqual(expect.arrayContaining(shapesOf(now)));
      expect(shapesOf(now).length, at).toBeGreaterThanOrEqual(shapesOf(before).length);
      ageLeftovers(project.root);
      await project.reopen();
      const isBetween = [before, after].every(tree => String(shapesOf(tree)) !== String(shapesOf(now)));
      const { problems } = await project.run('validate');
      if (!isBetween) expect(problems, at).toEqual([]);
      // Only a link that a rename had yet to reach goes unreported, since it still finds its document by code.
      else if (problems.length === 0)
        expect(JSON.stringify(await project.run('links', { id: 'shop-aaaa' })), at).toContain(
          'rfc-001-renamed',
        );
      await project.run('task.update', { id: 'shop-aaaa', title: 'Later' });
      expect(project.read(TASK)).toContain('title: Later');
    }
  });

  it('has its draft cleared away by a later one', async () => {
    const { project } = await openLoop(SAMPLES);
    const args = ['memory', 'amend', 'rounding', 'Changed'];
    const leftovers = () => entriesIn(project.root).filter(path => path.includes('.vwb-'));
    await vwbUnder(project, args, { node, env: { FAULT: 'kill', FAULT_AT: '1' } });
    expect(leftovers().join()).toMatch(/\.tmp/);
    ageLeftovers(project.root);
    expect((await vwbUnder(project, args)).code).toBe(0);
    expect(leftovers()).toEqual([]);
  });
});

it.each(['kill', 'ENOSPC'])(
  'a workflow that meets %s at any step can be resumed or run again',
  async fault => {
    for await (const { code, output, at, project } of faultyRuns('workflow run ship', fault, 1)) {
      expect(output, at).not.toMatch(/^\s+at /m);
      ageLeftovers(project.root);
      await project.reopen();
      const id = entriesIn(project.root)
        .join()
        .match(/run-\d{8}[\w-]+(?=\/run\.json)/)?.[0];
      const status = async () => (await project.run('workflow.status', { run: id })).status;
      if (code === 0) expect(await status(), at).toBe('completed');
      else if (id === undefined || (await status()) !== 'completed') {
        const again = await vwbUnder(project, ['workflow', ...(id ? ['resume', id] : ['run', 'ship'])]);
        expect(again.output, at).toContain('2 of 2 tasks completed');
      }
    }
  },
);

describe('a full disk', () => {
  it.each(shareOf(1))('lets "%s" happen wholly, or not at all with the cause named', async command => {
    for await (const { code, output, at, before, after, now } of faultyRuns(command, 'ENOSPC', 1)) {
      if (code === 0) expect(shapesOf(now), at).toEqual(shapesOf(after));
      else
        expect({ at, output, now }).toEqual({
          at,
          output: expect.stringContaining('disk is full'),
          now: before,
        });
    }
  });

  it.runIf(!isWindows)('as the kernel enforces it, by a limit on file size, cuts no file short', async () => {
    const long = 'A long line.\n'.repeat(500);
    const { project } = await openLoop({
      ...SAMPLES,
      ...rfc(2, `[[rfc-001-topic]]\n${long}`),
      ...task('aaaa', long),
    });
    const before = treeOf(project.root);
    const wrapper = ['sh', '-c', 'ulimit -f 2 && exec "$@"', 'sh'];
    const writes = [
      WRITES[1].split(' '),
      WRITES[3].split(' '),
      ['memory', 'add', long],
      ['review', 'reply', 'work_main', 't1', long],
    ];
    for (const args of writes)
      expect(await vwbUnder(project, args, { wrapper })).toEqual({
        code: 1,
        output: expect.stringContaining('no file this large'),
      });
    expect(treeOf(project.root)).toEqual(before);
    expect((await vwbUnder(project, ['doc', 'list'], { wrapper })).output).toContain('rfc-002-topic');
  });
});

/** Modes do not bind root, so root hands the project, and a copy of the program, to another user. */
async function openAsUser() {
  const { project } = await openLoop(SAMPLES);
  const base = dirname(project.root);
  const options = { node, env: { HOME: base } };
  writeFiles(base, { 'cache/.keep': '', 'config/.keep': '' });
  if (process.getuid() === 0) {
    cpSync(dist, join(base, 'dist'), { recursive: true, filter: path => !path.endsWith('.vsix') });
    for (const path of ['', ...entriesIn(base)]) lchownSync(join(base, path), 65534, 65534);
    Object.assign(options, { program: join(base, 'dist/bin/vector-workbench.cjs') }).env.FAULT_USER = '65534';
  }
  function protect(path) {
    chmodSync(path, lstatSync(path).mode & 0o555);
    onTestFinished(() => chmodSync(path, 0o755));
  }
  return { project, protect, run: command => vwbUnder(project, command.split(' '), options) };
}

describe.runIf(!isWindows)('read-only', () => {
  it('files and folders are read as ever, and refuse a write by name', async () => {
    const { project, protect, run } = await openAsUser();
    const before = treeOf(project.root);
    for (const path of [TASK, REVIEW, dirname(MEMORY), 'doc/rfc/accepted', '.vector/workbench.yaml'])
      protect(join(project.root, path));
    for (const command of WRITES.filter(command => !command.includes('create')))
      expect(await run(command), command).toEqual({
        code: 1,
        output: expect.stringMatching(/\.\w+: Permission is denied/),
      });
    expect(treeOf(project.root)).toEqual(before);
    expect(await run('validate')).toMatchObject({ code: 0 });
  });

  it('cache and user folders stop neither reading, writing nor a check', async () => {
    const { project, protect, run } = await openAsUser();
    Object.values(project.env).forEach(protect);
    for (const command of ['validate', 'context rfc-001-topic', 'memory add Fresh', 'check run unit']) {
      const { code, output } = await run(command);
      expect(code, output).toBe(0);
    }
    expect(entriesIn(project.env.XDG_CACHE_HOME)).toEqual(['.keep']);
  });
});

it('gives the same answers whatever has become of the cache', async () => {
  const many = Array.from({ length: 300 }, (_, index) => task(`n${index}`, '[[rfc-002-topic]]'));
  const cited = rfc(3, '```vector-open-doc\nlabel: Open\ndoc: rfc-001-topic\n```', {
    more: 'files: [src/pay.ts]\n',
  });
  const { project, commit } = await openLoop(Object.assign({}, SAMPLES, cited, ...many));
  await commit({ 'src/pay.ts': 'export const rate = 2;\n' });
  async function answers() {
    const all = [];
    for (const [action, input] of [['validate'], ['task.list'], ['drift.list'], ['links', { id: DOCUMENT }]])
      all.push(JSON.stringify(await project.run(action, input)));
    await project.reopen();
    return all;
  }
  const expected = await answers();
  const damages = [
    bytes => bytes.subarray(0, bytes.length / 2),
    bytes => Buffer.alloc(bytes.length),
    bytes => bytes.map((byte, at) => (at > 100 && at % 97 === seed % 97 ? byte ^ 1 : byte)),
  ];
  for (const damage of damages) {
    const files = Object.keys(treeOf(project.env.XDG_CACHE_HOME)).map(path =>
      join(project.env.XDG_CACHE_HOME, path),
    );
    expect(files.length).toBeGreaterThan(1);
    for (const file of files) writeFileSync(file, damage(readFileSync(file)));
    expect(await answers()).toEqual(expected);
  }
});
