import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { BundleLoader } from '../../src/hosts/vscode/bundle-loader';

describe('the bundle loader', () => {
  let folder;
  const at = name => join(folder, name);
  const start = (build = 'one') => {
    const loader = new BundleLoader(at('cache/compiled.bin'), build, createRequire(import.meta.url));
    return { loader, main: loader.load(at('main.cjs')) };
  };

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'vwb-loader-'));
    mkdirSync(at('lib'));
    writeFileSync(at('lib/shared.cjs'), 'exports.answer = 41; exports.sep = require("node:path").posix.sep');
    writeFileSync(at('main.cjs'), 'module.exports = { shared: require("./lib/shared.cjs") } // the end');
    return () => rmSync(folder, { recursive: true });
  });

  it('loads each bundle once, and compiles none at the next start', async () => {
    const { loader, main } = start();
    expect(main.shared).toBe(loader.load(at('lib/shared.cjs')));
    expect(loader.misses).toHaveLength(2);
    await loader.save();
    const next = start();
    expect(next.loader.misses).toEqual([]);
    expect(next.main.shared).toEqual({ answer: 41, sep: '/' });
  });

  it('runs the new code of another build, even of the same length', async () => {
    await start().loader.save();
    writeFileSync(at('lib/shared.cjs'), readFileSync(at('lib/shared.cjs'), 'utf8').replace('41', '42'));
    expect(start('two').main.shared.answer).toBe(42);
  });

  it.each([
    ['cut short', bytes => bytes.subarray(0, bytes.length >> 1)],
    ['changed within', bytes => bytes.fill(255, bytes.length - 60, bytes.length - 20)],
  ])('ignores a cache that was %s', async (_, damage) => {
    await start().loader.save();
    writeFileSync(at('cache/compiled.bin'), damage(readFileSync(at('cache/compiled.bin'))));
    const { loader, main } = start();
    expect(loader.misses).toHaveLength(2);
    expect(main.shared.answer).toBe(41);
  });
});
