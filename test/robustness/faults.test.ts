import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, lchownSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { FileService } from '../../src/core/files/file-service';
import { writeFiles } from '../../src/testing/fixtures';
import { REVIEW, openLoop, rfc, task } from '../support/loop';
import { dist } from '../support/project';
import { ageLeftovers, faultyRuns, leftoversIn, node, reset } from './faulty-runs';
import {
  DOCUMENT,
  GATE_RECORD,
  MEMORY,
  SAMPLES,
  TASK,
  entriesIn,
  fuzzMs,
  seed,
  treeOf,
  vwbUnder,
} from './support';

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

describe('a writer that is killed', () => {
  // recovery.test.ts has the edits of several steps.
  const oneStep = shareOf(0).filter(command => !/^doc (status|rename)/.test(command));
  it.each(oneStep)('in "%s" leaves its file whole, old or new, and blocks nobody', async command => {
    for await (const { code, at, project, before, after, now } of faultyRuns(command, 'kill', 1)) {
      expect(code, at).not.toBe(0);
      expect([shapesOf(before), shapesOf(after)], at).toContainEqual(shapesOf(now));
      ageLeftovers(project.root);
      await project.reopen();
      expect((await project.run('validate')).problems, at).toEqual([]);
      await project.run('task.update', { id: 'shop-aaaa', title: 'Later' });
      expect(project.read(TASK)).toContain('title: Later');
    }
  });

  it('has its draft cleared away by a later one', async () => {
    const { project } = await openLoop(SAMPLES);
    const args = ['memory', 'amend', 'rounding', 'Changed'];
    await vwbUnder(project, args, { node, env: { FAULT: 'kill', FAULT_AT: '1' } });
    expect(leftoversIn(project.root).join()).toMatch(/\.tmp/);
    ageLeftovers(project.root);
    expect((await vwbUnder(project, args)).code).toBe(0);
    expect(leftoversIn(project.root)).toEqual([]);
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

/**
 * Runs a command with the project and the user's folders on a small tmpfs that has `$1` pages free, and copies them back.
 * The mount is in a namespace of its own, so no other process sees it. `.` stays the folder beneath it.
 */
const ON_FULL_DISK = `
  cd .. && base=$PWD && mount -t tmpfs -o size=2m none "$base" && cp -a . "$base" || exit 99
  cat /dev/zero >"$base/filler" 2>/dev/null
  truncate -s "-$(($1 * $(getconf PAGESIZE)))" "$base/filler" && shift
  (cd "$base/project" && "$@")
  code=$?
  rm -rf "$base/filler" project && cp -a "$base/." . && exit $code`;
const PRIVATELY = ['--map-root-user', '--mount'];
const probe = spawnSync('unshare', [...PRIVATELY, 'mount', '-t', 'tmpfs', 'none', tmpdir()]);

if (probe.status === 0) {
  const commands = fuzzMs ? WRITES : [WRITES[1]];
  it.each(commands)('"%s" on a really full disk happens wholly or not at all', async command => {
    const { project } = await openLoop(SAMPLES);
    const before = treeOf(project.root);
    await vwbUnder(project, command.split(' '));
    const after = treeOf(project.root);
    for (let pages = 0; ; pages++) {
      reset(project, SAMPLES);
      const wrapper = ['unshare', ...PRIVATELY, 'sh', '-c', ON_FULL_DISK, 'sh', String(pages)];
      const { code, output } = await vwbUnder(project, command.split(' '), { wrapper });
      expect(leftoversIn(project.root)).toEqual([]);
      if (code === 0 && pages > 0) return expect(shapesOf(treeOf(project.root))).toEqual(shapesOf(after));
      expect({ pages, code, output, now: treeOf(project.root) }).toEqual({
        pages,
        code: 1,
        output: expect.stringContaining('disk is full'),
        now: before,
      });
    }
  });
} else {
  const cause = String(probe.error?.message ?? probe.stderr).trim();
  process.stderr.write(`No disk is really filled here, since no private tmpfs can be mounted: ${cause}\n`);
}

it.each([
  ['task.delete', { ids: ['shop-bbbb'], force: true }],
  ['task.update', { id: 'shop-bbbb', status: 'todo' }],
])("%s keeps a gate's record until its own write is in place", async (action, input) => {
  const { project, run } = await openLoop(SAMPLES);
  const before = treeOf(project.root);
  await project.workbench.plugins.demand('writes');
  const refusing = project.workbench.get(FileService).guard(({ path }) => {
    if (path.endsWith('.md')) throw new Error('Not now.');
  });
  await expect(run(action, input)).rejects.toThrow('Not now.');
  expect(treeOf(project.root)).toEqual(before);
  refusing.dispose();
  await run(action, input);
  expect(entriesIn(project.root)).not.toContain(GATE_RECORD);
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
    const folders = [project.env.XDG_CACHE_HOME, project.env.XDG_CONFIG_HOME];
    folders.forEach(protect);
    const commands = ['validate', 'context rfc-001-topic', 'memory add Fresh', 'check run unit', WRITES[1]];
    for (const command of commands) {
      const { code, output } = await run(command);
      expect(code, output).toBe(0);
    }
    // Which also shows that the modes did bind this user.
    expect(folders.map(entriesIn)).toEqual([['.keep'], ['.keep']]);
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
