// An edit that we acknowledge is on disk, wherever another writer is paused or killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { siblingOf } from '../../src/core/files/locks';
import { openLoop, task, taskPath } from '../support/loop';
import { programPath } from '../support/programs';
import { openContext, repository } from '../support/project';

/** Starts the command line, and resolves once it has stopped before its `step`-th change to the disk, or has ended. */
async function pausedAt(project, step, args) {
  const env = { ...process.env, ...project.env, FAULT: 'pause', FAULT_AT: String(step) };
  const preload = ['--require', `${repository}test/robustness/fault.cjs`];
  const child = spawn(process.execPath, [...preload, programPath(), ...args], { cwd: project.root, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = once(child, 'exit').then(([code]) => code);
  await Promise.race([once(child.stderr, 'data'), ended]);
  // As if it had slept for a minute.
  const then = new Date(Date.now() - 60_000);
  for (const name of readdirSync(project.root, { recursive: true }).filter(path => path.endsWith('.lock')))
    utimesSync(join(project.root, name), then, then);
  return signal => {
    // It says that it pauses just before it does, so one signal could come too early.
    const repeating = setInterval(() => child.kill(signal), 20);
    return ended.finally(() => clearInterval(repeating));
  };
}

it('keeps every acknowledged edit', async () => {
  const { project, run } = await openLoop(task('a'));
  const acknowledged = [];
  let round = 0;
  const turn = fc.tuple(fc.integer({ min: 1, max: 5 }), fc.constantFrom('SIGCONT', 'SIGKILL'));
  const property = fc.asyncProperty(turn, async ([step, signal]) => {
    const [first, second] = [`first ${++round}.`, `second ${round}.`];
    const resume = await pausedAt(project, step, ['task', 'update', 'shop-a', '--body-append', first]);
    const writing = run('task.update', { id: 'shop-a', bodyAppend: second });
    // Long enough for it to finish, if it wrongly takes the lock.
    await Promise.race([writing, delay(300)]);
    if ((await resume(signal)) === 0) acknowledged.push(first);
    await writing;
    acknowledged.push(second);
    for (const line of acknowledged) expect(project.read(taskPath('a'))).toContain(line);
  });
  const examples = [1, 2, 3, 4].map(step => [[step, 'SIGCONT']]);
  await fc.assert(property, { seed: 3, numRuns: 10, examples, endOnFailure: true });
});

it('writes nothing once another machine has taken its lock', async () => {
  const { project, ctx } = await openContext({ files: { 'a.md': 'one' } });
  const update = ctx.files.update('a.md', () => {
    writeFileSync(siblingOf(join(project.root, 'a.md'), 'lock'), 'elsewhere\n1\n');
    return 'two';
  });
  await expect(update).rejects.toMatchObject({ code: 'lock-lost' });
  expect(project.read('a.md')).toBe('one');
});
