import { createHash } from 'node:crypto';

/** A short, stable name for some content. */
export function digest(content: string | Uint8Array, length = 16): string {
  return createHash('sha256').update(content).digest('hex').slice(0, length);
}
