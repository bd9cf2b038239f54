// What Windows and macOS do differently, brought about on any platform, until the test ends.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join, relative, sep } from 'node:path';
import { onTestFinished } from 'vitest';

function replace(owner, name, value) {
  const original = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, { ...original, value });
  syncBuiltinESMExports();
  onTestFinished(() => {
    Object.defineProperty(owner, name, original);
    syncBuiltinESMExports();
  });
}

/** Only for code that asks when it runs. Paths keep this platform's form. */
export const pretendPlatform = platform => replace(process, 'platform', platform);

/** The next `times` calls of `fs[name]` on a path that matches fail as they do on Windows for a file in use. */
export function refuse(name, pattern, times, meanwhile = () => {}, owner = fs) {
  const original = owner[name];
  const state = { left: times };
  replace(owner, name, (...args) => {
    if (state.left === 0 || !args.some(arg => typeof arg === 'string' && pattern.test(arg)))
      return original(...args);
    state.left--;
    meanwhile();
    const error = Object.assign(new Error('EPERM'), { code: 'EPERM', syscall: name.replace('Sync', '') });
    if (typeof args.at(-1) === 'function') return args.at(-1)(error);
    throw error;
  });
  return state;
}

/** Below `root`, a name finds its file in any case, for the calls by which the core reads, moves and removes. */
export function ignoreCase(root) {
  const { existsSync, readdirSync, statSync } = fs;
  const step = (folder, name) => {
    const names = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
    return join(folder, names.find(listed => listed.toLowerCase() === name.toLowerCase()) ?? name);
  };
  const onDisk = path =>
    typeof path === 'string' && path.startsWith(root + sep)
      ? relative(root, path).split(sep).reduce(step, root)
      : path;
  const calls = ['existsSync', 'lstatSync', 'statSync', 'openSync', 'rmSync', 'renameSync'];
  for (const [owner, name] of [[fs.realpathSync, 'native'], ...calls.map(call => [fs, call])]) {
    const original = owner[name];
    replace(owner, name, (path, ...rest) => original(onDisk(path), ...rest));
  }
}
