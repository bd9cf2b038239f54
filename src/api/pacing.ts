import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;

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
