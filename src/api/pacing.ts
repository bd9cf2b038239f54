import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;
const VALUES_PER_STEP = 64;

let sliceEnd = 0;
let turn: Promise<void> | undefined;

/**
 * Await this at each step of a long loop, so that the editor stays responsive. It waits for the event loop only once
 * a few milliseconds have been spent, and all loops that run at one time share those.
 */
export function giveWay(): Promise<void> | undefined {
  if (performance.now() < sliceEnd) return undefined;
  return (turn ??= nextTurn().then(() => {
    turn = undefined;
    sliceEnd = performance.now() + SLICE_MS;
  }));
}

/**
 * A long loop of short steps that gives way. It is quicker than one that awaits at each, which V8 is also slow to optimise.
 * @internal
 */
export async function eachGivingWay<T>(values: readonly T[], step: (value: T) => void): Promise<void> {
  for (let start = 0; start < values.length; start += VALUES_PER_STEP) {
    values.slice(start, start + VALUES_PER_STEP).forEach(step);
    await giveWay();
  }
}

/** @internal */
export async function filterGivingWay<T>(values: readonly T[], test: (value: T) => unknown): Promise<T[]> {
  const passed: T[] = [];
  await eachGivingWay(values, value => test(value) && passed.push(value));
  return passed;
}
