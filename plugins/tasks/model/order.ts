import type { Task } from '../contract';

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';

export const ORDER_KEY = /^[0-9A-Za-z]*$/;

/** A key above `lower` and below `upper`; an empty one is no bound. Undefined where no key fits, as below "0". */
export function keyBetween(lower: string, upper: string): string | undefined {
  let key = '';
  let isBounded = upper !== '';
  for (let index = 0; !isBounded || index < upper.length; index++) {
    const low = Math.max(0, DIGITS.indexOf(lower[index] ?? '0'));
    const high = isBounded ? DIGITS.indexOf(upper[index] ?? '') : DIGITS.length;
    if (high - low > 1) {
      // Stepping keeps keys short when one task after another goes to the end.
      const isAppending = upper === '' && index < lower.length;
      return key + DIGITS[isAppending ? low + 1 : (low + high) >> 1];
    }
    key += DIGITS[low];
    if (high > low) isBounded = false;
  }
  return undefined;
}

/**
 * The new keys that put `moved` where it stands in `wanted`. Others get one only where they must:
 * unranked tasks above it, and tasks below it that leave no room.
 */
export function keysToPlace(wanted: readonly Task[], moved: Task): Map<Task, string> {
  const keys = new Map<Task, string>();
  const position = wanted.indexOf(moved);
  let lower = '';
  for (const [index, task] of wanted.entries()) {
    if (index < position && task.order !== '') {
      lower = task.order;
      continue;
    }
    if (index > position && (task.order === '' || task.order > lower)) break;
    const upper = wanted
      .slice(Math.max(index, position) + 1)
      .find(({ order }) => order > lower && keyBetween(lower, order) !== undefined);
    lower = keyBetween(lower, upper?.order ?? '') ?? lower;
    keys.set(task, lower);
  }
  return keys;
}
