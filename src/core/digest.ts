import { hash } from 'node:crypto';

/** A short, stable name for some content. */
export function digest(content: string | Uint8Array, length = 16): string {
  return hash('sha256', content).slice(0, length);
}
