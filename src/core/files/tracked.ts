// The files in git's index, which git never ignores. It is read here because nothing may run when a project opens.
// The format is in git's manual, as gitformat-index.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from '../../api';

const HEADER_LENGTH = 12;
/** Times, inode, mode, owner and size. */
const STAT_LENGTH = 40;
const HAS_MORE_FLAGS = 0x4000;
const LENGTH_BITS = 0xfff;

/** In the order of their bytes. A number is where a path starts in the index, since few are ever looked at. */
function pathsIn(index: Buffer, hashLength: number): (Buffer | number)[] {
  const [version, count] = [index.readUInt32BE(4), index.readUInt32BE(8)];
  const paths: (Buffer | number)[] = [];
  let last: Buffer = Buffer.alloc(0);
  for (let start = HEADER_LENGTH; paths.length < count;) {
    const flags = index.readUInt16BE(start + STAT_LENGTH + hashLength);
    let at = start + STAT_LENGTH + hashLength + (flags & HAS_MORE_FLAGS ? 4 : 2);
    if (version < 4) {
      paths.push(at);
      const length = flags & LENGTH_BITS;
      const end = length < LENGTH_BITS ? at + length : index.indexOf(0, at);
      // Padded with at least one zero, to a multiple of eight bytes.
      start += (end - start + 8) & ~7;
    } else {
      // A path is the one before it, less a number of bytes, plus its own end.
      let dropped = index.readUInt8(at) & 0x7f;
      while (index.readUInt8(at++) & 0x80) dropped = ((dropped + 1) << 7) + (index.readUInt8(at) & 0x7f);
      start = index.indexOf(0, at) + 1;
      last = Buffer.concat([last.subarray(0, last.length - dropped), index.subarray(at, start - 1)]);
      paths.push(last);
    }
  }
  return paths;
}

/** Tells whether git tracks a file, or any file in a folder that ends in a slash. Paths count from the repository's top. */
export async function trackedTest({
  gitFolder,
  commonFolder,
}: Repository): Promise<(path: string) => boolean> {
  let index: Buffer, paths: (Buffer | number)[];
  try {
    index = await readFile(join(gitFolder, 'index'));
    const config = await readFile(join(commonFolder, 'config'), 'utf8');
    paths = pathsIn(index, /^\s*objectformat\s*=\s*sha256/im.test(config) ? 32 : 20);
  } catch {
    // A new repository has no index, and a damaged one is for git to report.
    return () => false;
  }
  const pathAt = (place: number): Buffer => {
    const path = paths[place] ?? Buffer.alloc(0);
    return typeof path === 'number' ? index.subarray(path, index.indexOf(0, path)) : path;
  };
  return path => {
    const wanted = Buffer.from(path);
    let [low, high] = [0, paths.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (pathAt(middle).compare(wanted) < 0) low = middle + 1;
      else high = middle;
    }
    const next = pathAt(low).toString();
    return path.endsWith('/') ? next.startsWith(path) : next === path;
  };
}
