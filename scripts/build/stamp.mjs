import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { dist, fromRoot } from './paths.mjs';

const FOLDERS = ['media', 'plugins', 'scaffold', 'schemas', 'scripts/build', 'src'];
const FILES = ['LICENSE', 'package.json', 'package-lock.json', 'scripts/build.mjs', 'tsconfig.json'];

export const STAMP = '.stamp';

/** A hash of everything that the build reads. */
export function stampOfSources() {
  const inFolders = FOLDERS.flatMap(folder =>
    readdirSync(fromRoot(folder), { recursive: true }).map(name => `${folder}/${name}`),
  );
  const hash = createHash('sha256');
  for (const path of [...FILES, ...inFolders].sort())
    if (statSync(fromRoot(path)).isFile()) hash.update(`${path}\0`).update(readFileSync(fromRoot(path)));
  return hash.digest('hex');
}

export const isBuiltFrom = stamp =>
  existsSync(`${dist}/${STAMP}`) && readFileSync(`${dist}/${STAMP}`, 'utf8') === stamp;
