// What a server sends is unchecked, so each value is read as the type that it should have.
import { isRecord } from '../../../src/api';
import type { TaskStatus } from '../contract';

const MAX_TEXT = 4000;
const STATUSES = new Map<unknown, TaskStatus>([
  ['executing', 'running'],
  ['completed', 'completed'],
  ['success', 'completed'],
  ['failed', 'failed'],
  ['failure', 'failed'],
]);

export const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === 'string' ? value.slice(0, MAX_TEXT) : '');
/** Integers that come straight from its database are `{low, high}`, in halves of 32 bits. */
export const numberOf = (value: unknown): number =>
  isRecord(value) ? numberOf(value.high) * 2 ** 32 + (numberOf(value.low) >>> 0) : Number(value) || 0;
export const taskStatusOf = (value: unknown): TaskStatus => STATUSES.get(value) ?? 'pending';
