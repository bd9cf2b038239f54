// V8's compiled code for our bundles, kept between starts. Node has this built in from version 22 only.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative, sep } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { cacheHome, readBuildInfo } from '../core/installation';

/** A smaller bundle compiles faster than its cache is read. One of those holds `import()`, which only Node's loader serves. */
const MIN_LENGTH = 6000;
const CHECKSUM_LENGTH = 4;
/** An action's first run mostly fills the catalog's cache, and its second reads it, so they call other functions. */
const RUNS_TO_LEARN = 2;

type Wrapper = (
  module: object,
  exports: unknown,
  require: unknown,
  filename: string,
  dirname: string,
) => void;

/**
 * Takes over the loading of our own bundles, and of no other file. Returns a function that saves what was compiled.
 * Only functions that were called are kept, so each `job` has a cache of its own, and the first runs of each of its
 * actions add to it.
 */
export function useCodeCache(installFolder: string, job: string): (action?: string) => void {
  const { cache, extensions } = createRequire(join(installFolder, 'cli.cjs'));
  const loadPlainly = extensions['.js'];
  // V8 refuses code that was compiled by another version or under other flags, as a run's supervisor has.
  const flags = process.execArgv.filter(word => word.startsWith('--'));
  const engine = [process.versions.v8, process.arch, process.env.NODE_OPTIONS, ...flags].join(' ');
  const cacheFolder = join(cacheHome(), 'code', crc32(`${engine} ${job}`).toString(16));
  const seed = crc32(`${readBuildInfo(installFolder).buildId} ${engine}`);
  const loaded = new Map<string, { script: Script; isCached: boolean }>();

  /** V8 trusts what it is given, so damaged code, or that of another build, must never reach it. */
  function read(cacheFile: string): Buffer | undefined {
    try {
      const bytes = readFileSync(cacheFile);
      const code = bytes.subarray(CHECKSUM_LENGTH);
      return bytes.readUInt32BE() === crc32(code, seed) ? code : undefined;
    } catch {
      return undefined;
    }
  }

  extensions['.js'] = (module, file) => {
    const isOurs = file.startsWith(installFolder + sep) && file.endsWith('.cjs');
    const source = isOurs ? readFileSync(file, 'utf8') : '';
    if (source.length < MIN_LENGTH) return loadPlainly(module, file);
    const cacheFile = join(cacheFolder, relative(installFolder, file).replaceAll(sep, '-'));
    const cachedData = read(cacheFile);
    const wrapped = `(function (module, exports, require, __filename, __dirname) {${source}\n})`;
    const script = new Script(wrapped, { filename: file, cachedData });
    loaded.set(cacheFile, { script, isCached: cachedData !== undefined && !script.cachedDataRejected });
    // A bundle asks for the API once for each of its modules, and resolving that takes longer than compiling.
    const required: Record<string, unknown> = {};
    const load = (id: string): unknown =>
      (required[id] ??= cache[join(file, '..', id)]?.exports ?? module.require(id));
    (script.runInThisContext() as Wrapper)(module, module.exports, load, file, dirname(file));
  };

  function write(cacheFile: string, content: Buffer): void {
    const checksum = Buffer.alloc(CHECKSUM_LENGTH);
    checksum.writeUInt32BE(crc32(content, seed));
    mkdirSync(cacheFolder, { recursive: true, mode: 0o700 });
    writeFileSync(cacheFile, Buffer.concat([checksum, content]));
  }

  return action => {
    try {
      const runsFile = join(cacheFolder, 'runs');
      const runs = read(runsFile)?.toString().split(' ') ?? [];
      const isLearning = action !== undefined && runs.filter(run => run === action).length < RUNS_TO_LEARN;
      for (const [cacheFile, { script, isCached }] of loaded)
        if (isLearning || !isCached) write(cacheFile, script.createCachedData());
      if (isLearning) write(runsFile, Buffer.from([...runs, action].join(' ')));
    } catch {
      // The next start compiles again.
    }
  };
}
