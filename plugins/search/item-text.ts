import { isAscii } from 'node:buffer';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { LIMITS, type Item } from '../../src/api';

export interface ItemText {
  text: string;
  isAscii: boolean;
}

export function textOf(text: string): ItemText {
  return { text, isAscii: !/[^ -~\n]/.test(text) };
}

/** Reads items through one buffer. Their paths come from the catalog, which has already checked them. */
export class ItemReader {
  private buffer = Buffer.allocUnsafe(256 * 1024);

  constructor(private readonly root: string) {}

  read(item: Item): ItemText {
    if (item.text !== undefined || item.path === '') return textOf(item.text ?? '');
    try {
      const bytes = this.bytesOf(`${this.root}/${item.path}`);
      return isAscii(bytes)
        ? { text: bytes.toString('latin1'), isAscii: true }
        : { text: bytes.toString(), isAscii: false };
    } catch {
      // It went away since it was listed.
      return textOf('');
    }
  }

  private bytesOf(file: string): Buffer {
    const descriptor = openSync(file, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    try {
      for (;;) {
        const length = readSync(descriptor, this.buffer, 0, this.buffer.length, 0);
        if (length < this.buffer.length || length >= LIMITS.dataFile) return this.buffer.subarray(0, length);
        this.buffer = Buffer.allocUnsafe(length * 4);
      }
    } finally {
      closeSync(descriptor);
    }
  }
}
