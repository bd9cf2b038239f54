import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dist, fromRoot } from '../../scripts/build/paths.mjs';
import { makeWorkspace } from './workspace.mjs';

const STANDARD = fromRoot('../shared/make-workspace.mjs');
/** The targets were set on the projects of a generator outside this repository. Empty for our own. */
export const GENERATOR = process.env.VWB_WORKSPACE_GENERATOR ?? (existsSync(STANDARD) ? STANDARD : '');

/** Targets hold at this many items. A tenth of it is measured too, to see how cost grows. */
export const FULL_SIZE = 10_000;

export const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

/** What the benchmarks search for: the first two words of a document's title. */
export const titleWordsOf = file => /^title: (\S+ \S+)/m.exec(readFileSync(file, 'utf8'))[1];

/** A wrong answer, however fast, is no result. */
export function verify(condition, fault) {
  if (!condition) throw new Error(fault);
}

/** Resident memory of the one extension host of an editor's server. */
export function extensionHostMib(server) {
  const rows = execFileSync('ps', ['-eo', 'pid=,rss=,args='], { encoding: 'utf8' }).split('\n');
  const isOurs = row =>
    readFileSync(`/proc/${parseInt(row)}/environ`, 'utf8').includes(server.env.XDG_CONFIG_HOME);
  const sizes = rows
    .filter(row => row.includes('--type=extensionHost') && isOurs(row))
    .map(row => row.trim().split(/\s+/).map(Number));
  // The host of a window that was closed lives on for a while.
  return sizes.sort(([a], [b]) => b - a)[0][1] / 1024;
}

/** What each benchmark's default export is handed. */
export class Bench {
  misses = 0;
  /** What was reported, by name. */
  figures = new Map();
  /** The highest of all commands measured by `againstReading`. */
  peakMib = 0;
  #base = realpathSync(mkdtempSync(join(tmpdir(), 'vwb-bench-')));
  env = {
    XDG_CACHE_HOME: join(this.#base, 'cache'),
    XDG_CONFIG_HOME: join(this.#base, 'config'),
    XDG_DATA_HOME: join(this.#base, 'data'),
  };

  /** Times and memory, by the figure's name. */
  #costs = new Map();

  constructor(size = FULL_SIZE, hasTargets = size === FULL_SIZE) {
    this.size = size;
    this.hasTargets = hasTargets;
  }

  folder() {
    return mkdtempSync(join(this.#base, 'project-'));
  }

  /** A synthetic project with this many governed documents and tasks. */
  workspace({ docs = 0, tasks = 0 }) {
    const root = this.folder();
    if (GENERATOR === '') makeWorkspace(root, { docs, tasks });
    else execFileSync(process.execPath, [GENERATOR, root, '--docs', String(docs), '--tasks', String(tasks)]);
    return root;
  }

  clearCache() {
    rmSync(this.env.XDG_CACHE_HOME, { recursive: true, force: true });
  }

  /** The median wall time and the highest peak memory of a whole Node process. `before` runs ahead of each try. */
  node(args, { cwd, runs = 5, before = () => {}, exitCodes = [0] } = {}) {
    const peakFile = join(this.#base, 'peak');
    const env = { ...process.env, ...this.env, VWB_PEAK_FILE: peakFile };
    const tries = Array.from({ length: runs }, (_, run) => {
      before(run);
      const words = [
        '--require',
        fromRoot('bench/support/peak-memory.cjs'),
        ...(typeof args === 'function' ? args(run) : args),
      ];
      const start = performance.now();
      const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd, env, maxBuffer: 2 ** 30 });
      const ms = performance.now() - start;
      if (!exitCodes.includes(status))
        throw new Error(`${words.join(' ')} exited with ${status}:\n${stderr}${stdout.subarray(0, 500)}`);
      return { ms, mib: Number(readFileSync(peakFile, 'utf8')) / 1024, stdout };
    });
    return {
      ms: median(tries.map(({ ms }) => ms)),
      mib: Math.max(...tries.map(({ mib }) => mib)),
      stdout: tries.at(-1).stdout.toString(),
    };
  }

  /** As `node`, for our command line. `args` may be a function of the try's number. */
  vwb(root, args, options = {}) {
    const program = `${dist}/bin/vector-workbench.cjs`;
    return this.node(run => [program, ...(typeof args === 'function' ? args(run) : args)], {
      cwd: root,
      ...options,
    });
  }

  /** Reports a command as a multiple of reading `folder`. Their tries alternate, so that both meet the same load. */
  againstReading(name, atMost, { root, folder, args, runs = 41, before = () => {} }) {
    const pairs = Array.from({ length: runs }, (_, run) => {
      before(run);
      const ours = this.vwb(root, typeof args === 'function' ? args(run) : args, { runs: 1 });
      return {
        ...ours,
        baselineMs: this.node([fromRoot('bench/support/read-all.cjs'), join(root, folder)], { runs: 1 }).ms,
      };
    });
    this.ratio(
      name,
      median(pairs.map(({ ms }) => ms)),
      median(pairs.map(({ baselineMs }) => baselineMs)),
      atMost,
    );
    this.peakMib = Math.max(this.peakMib, ...pairs.map(({ mib }) => mib));
    return JSON.parse(pairs[0].stdout);
  }

  /** Prints a figure beside its target, which is an upper bound unless `atLeast` is given. */
  report(name, value, unit, { atMost, atLeast, note = '' } = {}) {
    if (['ms', 'MiB'].includes(unit)) this.#costs.set(name, value);
    if (!this.hasTargets) atMost = atLeast = undefined;
    const isMiss = value > (atMost ?? Infinity) || value < (atLeast ?? -Infinity) || Number.isNaN(value);
    if (isMiss) this.misses++;
    const bound = atMost === undefined ? atLeast !== undefined && `at least ${atLeast}` : `at most ${atMost}`;
    const figure = `${value.toFixed(Math.abs(value) < 10 ? 2 : 0)} ${unit}`;
    this.figures.set(name, { figure: figure.replace(/ x$/, '×'), bound: bound || '', isMiss });
    console.log(
      `  ${name.padEnd(52)} ${figure.padStart(10)}  ${(bound ? `${isMiss ? 'MISSED' : 'ok'}: ${bound}` : '').padEnd(22)} ${note}`.trimEnd(),
    );
  }

  /** Reports one time as a multiple of another from the same run. */
  ratio(name, ms, baselineMs, atMost) {
    this.#costs.set(name, ms);
    this.report(name, ms / baselineMs, 'x', {
      atMost,
      note: `${ms.toFixed(0)} ms against ${baselineMs.toFixed(0)} ms`,
    });
  }

  /** Reports the figure that grew most from a run at a tenth of the size. */
  reportGrowth(small) {
    const growths = [...this.#costs]
      .filter(([name]) => small.#costs.has(name))
      .map(([name, cost]) => [name, cost / small.#costs.get(name)]);
    const [name, growth] = growths.sort(([, a], [, b]) => b - a)[0];
    this.report('ten times the size costs', growth, 'x', { atMost: 12, note: `at worst, for: ${name}` });
  }

  cleanUp() {
    rmSync(this.#base, { recursive: true, force: true, maxRetries: 5 });
  }
}
