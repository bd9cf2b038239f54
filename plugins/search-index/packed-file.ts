// The form of the index's files: a checksummed list of arrays, then any tail. A file is written once and never changed.
import { fstatSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';

/** The checksum, the size of the rest of the head, and the number of arrays. Their sizes follow. */
const PREFIX = 12;

export class DamagedFile extends Error {
  constructor(readonly file: string) {
    super(`${file} is damaged.`);
  }
}

const aligned = (size: number): number => Math.ceil(size / 4) * 4;

export function pack(arrays: readonly (string | ArrayBufferView)[], tail = Buffer.alloc(0)): Buffer {
  const buffers = arrays.map(array =>
    typeof array === 'string'
      ? Buffer.from(array)
      : Buffer.from(array.buffer, array.byteOffset, array.byteLength),
  );
  const sizes = Uint32Array.from(buffers, ({ length }) => length);
  const padded = buffers.flatMap(buffer => [buffer, Buffer.alloc(aligned(buffer.length) - buffer.length)]);
  const file = Buffer.concat([Buffer.alloc(PREFIX), Buffer.from(sizes.buffer), ...padded, tail]);
  const headSize = file.length - tail.length;
  file.writeUInt32LE(headSize, 4);
  file.writeUInt32LE(buffers.length, 8);
  file.writeUInt32LE(crc32(file.subarray(4, headSize)), 0);
  return file;
}

/** Reads the arrays, and says where the tail starts. */
export function unpack(descriptor: number, file: string): { arrays: Buffer[]; tailOffset: number } {
  const prefix = Buffer.alloc(PREFIX);
  readSync(descriptor, prefix, 0, PREFIX, 0);
  const headSize = prefix.readUInt32LE(4);
  if (headSize < PREFIX || headSize > fstatSync(descriptor).size) throw new DamagedFile(file);
  const head = Buffer.allocUnsafeSlow(headSize);
  readSync(descriptor, head, 0, headSize, 0);
  if (crc32(head.subarray(4)) !== head.readUInt32LE(0)) throw new DamagedFile(file);
  const sizes = new Uint32Array(head.buffer, PREFIX, head.readUInt32LE(8));
  let offset = PREFIX + sizes.byteLength;
  const arrays = [...sizes].map(size => {
    const start = offset;
    offset += aligned(size);
    return head.subarray(start, start + size);
  });
  return { arrays, tailOffset: headSize };
}

export function numbersOf(bytes: Buffer = Buffer.alloc(0)): Uint32Array {
  return new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}
