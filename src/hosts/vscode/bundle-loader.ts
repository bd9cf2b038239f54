import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { Script } from 'node:vm';
import { digest } from '../../core/digest';

const SEAL_LENGTH = 16;
/** `import()` works only in a module that Node loaded itself. */
const NEEDS_NODE = /native-import\.cjs$/;

type Require = (specifier: string) => unknown;
type Wrapper = (module: { exports: unknown }, exports: unknown, require: Require) => void;

/**
 * Loads our CommonJS bundles with V8's compiled code from the last start, since compiling is the largest part of one.
 * Node's own compile cache would apply to every other extension in the process too.
 */
export class BundleLoader {
  private readonly modules = new Map<string, { exports: unknown }>();
  private readonly compiled: Map<string, Uint8Array>;
  private readonly fresh = new Map<string, Script>();

  /** `build` must differ whenever a bundle does. `nodeRequire` loads all that is not ours. */
  constructor(
    private readonly cacheFile: string,
    private readonly build: string,
    private readonly nodeRequire: Require,
  ) {
    this.compiled = this.readCache();
  }

  /** The bundles that had to be compiled. */
  get misses(): string[] {
    return [...this.fresh.keys()];
  }

  load(file: string): unknown {
    const known = this.modules.get(file);
    if (known) return known.exports;
    if (NEEDS_NODE.test(file)) return this.nodeRequire(file);
    const cachedData = this.compiled.get(file);
    const source = `(function (module, exports, require) {${readFileSync(file, 'utf8')}\n})`;
    const script = new Script(source, { filename: file, cachedData });
    if (!cachedData || script.cachedDataRejected) this.fresh.set(file, script);
    const module = { exports: {} };
    this.modules.set(file, module);
    try {
      (script.runInThisContext() as Wrapper)(module, module.exports, specifier =>
        specifier.startsWith('.') ? this.load(join(dirname(file), specifier)) : this.external(specifier),
      );
    } catch (error) {
      this.modules.delete(file);
      throw error;
    }
    return module.exports;
  }

  async save(): Promise<void> {
    if (this.fresh.size === 0) return;
    for (const [file, script] of this.fresh) {
      this.compiled.set(file, script.createCachedData());
      await nextTurn();
    }
    const content = serialize(this.compiled);
    const draft = `${this.cacheFile}.${randomUUID()}`;
    await mkdir(dirname(draft), { recursive: true });
    await writeFile(draft, [this.sealOf(content), content]);
    await rename(draft, this.cacheFile);
  }

  /** Remembered, since the editor's hooks make each `require` slow. */
  private external(specifier: string): unknown {
    const module = this.modules.get(specifier) ?? { exports: this.nodeRequire(specifier) };
    this.modules.set(specifier, module);
    return module.exports;
  }

  /** V8 trusts what it is given, so damaged code, or that of another build, must never reach it. */
  private sealOf(content: Uint8Array): string {
    return digest(`${this.build} ${process.versions.v8} ${process.arch} ${digest(content)}`, SEAL_LENGTH);
  }

  private readCache(): Map<string, Uint8Array> {
    try {
      const bytes = readFileSync(this.cacheFile);
      const content = bytes.subarray(SEAL_LENGTH);
      if (bytes.toString('latin1', 0, SEAL_LENGTH) === this.sealOf(content))
        return deserialize(content) as Map<string, Uint8Array>;
    } catch {
      // There is none yet, or it cannot be read.
    }
    return new Map();
  }
}
