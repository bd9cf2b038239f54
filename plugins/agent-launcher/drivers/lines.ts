import type { Readable } from 'node:stream';
import { isRecord } from '../../../src/api';

const MAX_LINE_LENGTH = 8 * 2 ** 20;

/** A line of JSON Lines. `value` is missing if it holds no JSON object. */
export interface Line {
  text: string;
  value?: Record<string, unknown>;
  /** Only its start is in `text`. */
  isTooLong?: boolean;
}

function parsed(text: string): Line {
  try {
    const value: unknown = text.trimStart().startsWith('{') && JSON.parse(text);
    return isRecord(value) ? { text, value } : { text };
  } catch {
    return { text };
  }
}

/** Unlike `readline`, this never holds more than one line of bounded length. It ends quietly if the stream is destroyed. */
export async function* jsonLines(stream: Readable): AsyncGenerator<Line> {
  let pending = '';
  let isSkipping = false;
  try {
    for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
      const pieces = chunk.split('\n');
      const rest = pieces.pop() ?? '';
      for (const piece of pieces) {
        const text = pending + piece;
        if (!isSkipping && text.trim()) yield parsed(text);
        [pending, isSkipping] = ['', false];
      }
      if (!isSkipping) pending += rest;
      if (pending.length > MAX_LINE_LENGTH) {
        yield { text: rest.slice(0, 200), isTooLong: true };
        [pending, isSkipping] = ['', true];
      }
    }
  } catch (error) {
    if (!stream.destroyed) throw error;
  }
  if (pending.trim()) yield parsed(pending);
}
