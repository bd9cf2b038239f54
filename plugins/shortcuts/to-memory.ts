import { isRecord, type Item } from '../../src/api';

/** A thread's answer, with its question below. One that has no answer is its own lesson. */
export function lessonOf({ title, text = '', data }: Item): string {
  return isRecord(data) && typeof data.answer === 'string'
    ? `${data.answer}\n\nIn answer to: ${title}`
    : text;
}
