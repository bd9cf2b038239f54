// Kills or starves a command at some of its steps, or when fuzzing at each.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fuzzMs, seed } from '../../robustness/support';
import { GATED, TASK, TICK, openRuns } from './support';

const NODE_OPTIONS = `--require "${fileURLToPath(new URL('step-fault.cjs', import.meta.url))}"`;
const TIMEOUT = fuzzMs ? 1_800_000 : undefined;

/** Yields after each faulty run of `args`, every one from the same files. */
async function* faultsOf({ root, attempt, ok }, args, FAULT, count) {
  const [base, copy] = [dirname(root), mkdtempSync(join(tmpdir(), 'vwb-copy-'))];
  onTestFinished(() => rmSync(copy, { recursive: true }));
  execFileSync('cp', ['-a', `${base}/.`, copy]);
  const run = at => attempt(args, { env: { NODE_OPTIONS, FAULT, FAULT_AT: String(at) } });
  const sound = await run(Infinity);
  expect(sound.code, sound.stdout).toBe(0);
  const steps = Array.from({ length: Number(/(\d+) steps/.exec(sound.stderr)[1]) }, (_, index) => index + 1);
  const length = fuzzMs ? steps.length : count;
  for (const at of fc.sample(fc.subarray(steps, { minLength: length, maxLength: length }), {
    seed,
    numRuns: 1,
  })[0]) {
    for (const { id } of await ok('run', 'list')) await ok('run', 'wait', id);
    rmSync(base, { recursive: true });
    execFileSync('cp', ['-a', copy, base]);
    const { code, json } = await run(at);
    if (code && FAULT !== 'kill') expect(json.error.message, `step ${at}`).toContain('no space left');
    // As if the killed process's locks had expired.
    const home = `${root}/.git/vector-workbench`;
    for (const name of existsSync(home) ? readdirSync(home, { recursive: true }).map(String) : [])
      if (name.endsWith('.lock')) utimesSync(join(home, name), 1, 1);
    yield `step ${at}`;
  }
}

describe.each([
  ['kill', 3],
  ['ENOSPC', 1],
])('after %s at any step', (fault, count) => {
  it('a start is finished or undone', { timeout: TIMEOUT }, async () => {
    const runs = await openRuns();
    const { ok, git, wait, send, work, changed } = runs;
    for await (const step of faultsOf(
      runs,
      ['run', 'start', 'shop-a1', '--agent', 'robo', '--message', 'do: touch a'],
      fault,
      count,
    )) {
      const [left] = await ok('run', 'list');
      if (!left)
        expect([git('worktree', 'list').split('\n').length, git('branch')], step).toEqual([1, '* main']);
      let run = left ? await wait(left.id) : await work('touch a', 'shop-a1');
      if (run.status !== 'ready') run = await send(run.id);
      expect(await changed(run.id), step).toEqual(['added a']);
    }
  });

  it('a merge is finished or undone', { timeout: TIMEOUT }, async () => {
    const runs = await openRuns(GATED);
    const { ok, git, work, commit, write, read, checkout } = runs;
    write({ [TASK]: `${read(TASK)}\nUncommitted.\n` });
    const { id, worktree } = await work(
      `echo new > new.txt; rm tax.txt; echo '# same' >> .vector/checks.yaml; ${TICK}`,
      'shop-a1',
    );
    commit({ 'later.txt': 'later\n' });
    write({ 'other.txt': 'mine\n' });
    const before = checkout();
    for await (const step of faultsOf(runs, ['run', 'merge', id], fault, count)) {
      const { status } = await ok('run', 'show', id);
      if (status !== 'merged') {
        expect([status, checkout()], step).toEqual(['ready', before]);
        await ok('run', 'merge', id);
      }
      expect(
        [git('rev-parse', 'HEAD^'), git('status', '--porcelain'), git('branch'), existsSync(worktree)],
        step,
      ).toEqual([before[0], 'M other.txt', '* main', false]);
      expect(git('show', '--name-status', '--format=', '--', '.', ':!.vector/evidence'), step).toBe(
        `M\t${TASK}\nM\t.vector/checks.yaml\nA\tnew.txt\nD\ttax.txt`,
      );
      expect(read(TASK), step).toMatch(/completed[^]*Uncommitted/);
    }
  });

  it('a discard is finished or undone', { timeout: TIMEOUT }, async () => {
    const runs = await openRuns();
    const { ok, git, work, changed, project } = runs;
    const { id, worktree } = await work('touch a', 'shop-a1');
    execFileSync('touch', [`${worktree}/b`], { cwd: project.root });
    for await (const step of faultsOf(runs, ['run', 'discard', id], fault, count)) {
      if ((await ok('run', 'show', id)).status === 'discarded') {
        expect([existsSync(worktree), git('branch')], step).toEqual([false, '* main']);
        await ok('run', 'restore', id);
      }
      expect(await changed(id), step).toEqual(['added a', 'added b']);
    }
  });
});
