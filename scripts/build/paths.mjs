import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const fromRoot = (...parts) => join(root, ...parts);
export const dist = fromRoot('dist');

export function readJson(path) {
  try {
    return JSON.parse(readFileSync(fromRoot(path), 'utf8'));
  } catch (error) {
    throw new Error(`${path}: ${error.message}`, { cause: error });
  }
}

export function writeDist(path, content, mode) {
  mkdirSync(dirname(join(dist, path)), { recursive: true });
  writeFileSync(join(dist, path), content, { mode });
}
