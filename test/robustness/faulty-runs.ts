// Runs the command line with fault.cjs, which kills it or fails it at a chosen change to the disk.
import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect } from 'vitest';
import { writeFiles } from '../../src/testing/fixtures';
import { openLoop } from '../support/loop';
import { SAMPLES, entriesIn, fuzzMs, seed, treeOf, vwbUnder } from './support';

export const node = ['--require', fileURLToPath(new URL('fault.cjs', import.meta.url))];

export const leftoversIn = root => entriesIn(root).filter(path => path.includes('.vwb-'));

/** As if a long time had passed since a writer was killed. */
export function ageLeftovers(root) {
  for (const path of leftoversIn(root)) utimesSync(join(root, path), 1, 1);
}

export function reset(project, files) {
  const entries = readdirSync(project.root).filter(name => name !== '.git');
  for (const path of [...entries.map(name => join(project.root, name)), ...Object.values(project.env)])
    rmSync(path, { recursive: true, force: true });
  writeFiles(project.root, files);
}

/** Runs `command` soundly once, and then from the same files with a fault at `count` steps, or when fuzzing at each. */
export async function* faultyRuns(command, fault, count, files = SAMPLES) {
  const { project } = await openLoop(files);
  const before = treeOf(project.root);
  function run(at) {
    reset(project, files);
    return vwbUnder(project, command.split(' '), { node, env: { FAULT: fault, FAULT_AT: String(at) } });
  }
  const sound = await run(0);
  expect(sound.code, sound.output).toBe(0);
  const after = treeOf(project.root);
  const steps = Array.from({ length: Number(/(\d+) steps/.exec(sound.output)[1]) }, (_, index) => index + 1);
  expect(steps.length).toBeGreaterThan(2);
  const length = fuzzMs ? steps.length : Math.min(count, steps.length);
  const some = fc.subarray(steps, { minLength: length, maxLength: length });
  for (const at of fc.sample(some, { seed: seed + command.length, numRuns: 1 })[0])
    yield { ...(await run(at)), at: `step ${at}`, project, before, after, now: treeOf(project.root) };
}
