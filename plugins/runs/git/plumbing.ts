// Commits and trees, made without touching any checkout's index or files. Paths count from the repository's top.
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { WorkbenchError, type Project, type Repository } from '../../../src/api';
import type { GitService, RunOptions } from '../../git/contract';
import { WORKING_FILES } from '../../run-records/contract';

export interface Entry {
  mode: string;
  blob: string;
}

/** A side is absent where there is no file. */
export interface TreeChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

export const SUBMODULE_MODE = '160000';

export const SCRATCH_EMAIL = 'runs@vector-workbench.invalid';

/** These commits never reach the base branch, so they need no identity of the person's. */
const IDENTITY = {
  GIT_AUTHOR_NAME: 'Vector Workbench',
  GIT_AUTHOR_EMAIL: SCRATCH_EMAIL,
  GIT_COMMITTER_NAME: 'Vector Workbench',
  GIT_COMMITTER_EMAIL: SCRATCH_EMAIL,
};

export const nulSeparated = (names: readonly string[]): string => names.map(name => `${name}\0`).join('');

function entryOf(mode = '', blob = ''): Entry | undefined {
  return /^0+$/.test(mode) ? undefined : { mode, blob };
}

export class Plumbing {
  constructor(
    readonly service: GitService,
    private readonly project: Project,
  ) {}

  get repository(): Repository {
    const repository = this.project.repository();
    if (repository) return repository;
    throw new WorkbenchError('no-repository', 'This project is not in a git repository.');
  }

  /** The project's folder within the repository: empty, or with a final slash. */
  get prefix(): string {
    const folder = relative(this.repository.top, this.project.root).split(sep).join('/');
    return folder && `${folder}/`;
  }

  async text(args: readonly string[], options?: RunOptions): Promise<string> {
    return String(await this.service.run(args, { cwd: this.repository.top, ...options })).trimEnd();
  }

  /** The fields of output that was asked for with `-z`. */
  async fields(args: readonly string[], options?: RunOptions): Promise<string[]> {
    return (await this.text(args, options)).split('\0').slice(0, -1);
  }

  /** For a command that says no with exit code 1. Any other failure is thrown, never taken for an answer. */
  async ask(args: readonly string[], options?: RunOptions): Promise<{ yes: boolean; text: string }> {
    const { exitCode, stdout, stderr } = await this.service.attempt(args, {
      cwd: this.repository.top,
      ...options,
    });
    if (exitCode === 0 || exitCode === 1) return { yes: exitCode === 0, text: String(stdout).trimEnd() };
    throw new WorkbenchError('git', `git failed: ${stderr.trim()}`);
  }

  async resolve(ref: string, cwd = this.repository.top): Promise<string | undefined> {
    const { yes, text } = await this.ask(['rev-parse', '--verify', '--quiet', ref], { cwd });
    return yes ? text : undefined;
  }

  async tipOf(branch: string): Promise<string> {
    const tip = await this.resolve(branch === WORKING_FILES ? 'HEAD' : `refs/heads/${branch}`);
    if (tip) return tip;
    throw new WorkbenchError('unknown-ref', `There is no branch "${branch}". Create it again to continue.`);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return ancestor === commit || (await this.ask(['merge-base', '--is-ancestor', ancestor, commit])).yes;
  }

  commit(tree: string, parents: readonly string[], message: string): Promise<string> {
    const flags = [...new Set(parents)].flatMap(parent => ['-p', parent]);
    return this.text(['commit-tree', '--no-gpg-sign', ...flags, '-m', message, tree], { env: IDENTITY });
  }

  /** The nearest commit that {@link commit} did not make, along first or last parents. */
  async belowScratch(commit: string, along: 'first' | 'last'): Promise<string> {
    const header = await this.text(['cat-file', 'commit', commit]);
    if (/^committer .*<(.*)>/m.exec(header)?.[1] !== IDENTITY.GIT_COMMITTER_EMAIL) return commit;
    const parent = header.match(/(?<=^parent )\w+$/gm)?.at(along === 'first' ? 0 : -1);
    return parent ? this.belowScratch(parent, along) : commit;
  }

  changes(from: string, to: string): Promise<TreeChange[]> {
    return this.rawChanges(['diff-tree', '-r', from, to]);
  }

  /** Runs a `diff-` command. */
  async rawChanges([command = '', ...args]: readonly string[], options?: RunOptions): Promise<TreeChange[]> {
    const fields = await this.fields(
      [command, '-z', '--raw', '--no-abbrev', '--no-renames', ...args],
      options,
    );
    const changes: TreeChange[] = [];
    for (let at = 0; at < fields.length; at += 2) {
      const [oldMode, newMode, oldBlob, newBlob] = (fields[at] ?? '').slice(1).split(' ');
      const path = fields[at + 1] ?? '';
      changes.push({ path, before: entryOf(oldMode, oldBlob), after: entryOf(newMode, newBlob) });
    }
    return changes;
  }

  /** Every file of a commit. */
  async entries(commit: string): Promise<Map<string, Entry>> {
    const entries = new Map<string, Entry>();
    for (const line of await this.fields(['ls-tree', '-r', '-z', '--full-tree', commit])) {
      const [mode = '', , blob = ''] = line.split(/[ \t]/, 3);
      entries.set(line.slice(line.indexOf('\t') + 1), { mode, blob });
    }
    return entries;
  }

  /** Sets each path of an index to its `after`. */
  async stage(changes: readonly TreeChange[], options: RunOptions): Promise<void> {
    const lineOf = ({ path, before, after }: TreeChange): string =>
      `${after?.mode ?? 0} ${after?.blob ?? before?.blob}\t${path}`;
    // Removals come first, so that a file can take a folder's place.
    const lines = [...changes.filter(({ after }) => !after), ...changes.filter(({ after }) => after)].map(
      lineOf,
    );
    await this.text(['update-index', '-z', '--index-info'], { ...options, input: nulSeparated(lines) });
  }

  /** The tree of `commit`, with each path set to its `after`. */
  treeWith(commit: string, changes: readonly TreeChange[]): Promise<string> {
    return this.withIndex(this.repository.top, async options => {
      await this.text(['read-tree', commit], options);
      await this.stage(changes, options);
      return this.text(['write-tree'], options);
    });
  }

  /** Gives `work` the options for git to use a scratch index in `cwd`. */
  async withIndex<T>(cwd: string, work: (options: RunOptions, file: string) => Promise<T>): Promise<T> {
    mkdirSync(this.project.cacheFolder, { recursive: true });
    const file = join(this.project.cacheFolder, `index-${randomUUID()}`);
    try {
      return await work({ cwd, env: { GIT_INDEX_FILE: file } }, file);
    } finally {
      rmSync(file, { force: true });
    }
  }

  /** Those of the paths that git ignores in `cwd` and, unless `evenStaged`, does not track. */
  async ignored(paths: readonly string[], cwd: string, evenStaged = false): Promise<string[]> {
    if (paths.length === 0) return [];
    const input = nulSeparated(paths.map(path => `./${path}`));
    const { text } = await this.ask(
      ['--no-literal-pathspecs', 'check-ignore', '-z', '--stdin', ...(evenStaged ? ['--no-index'] : [])],
      {
        cwd,
        input,
      },
    );
    return text.split('\0').flatMap(path => (path ? [path.slice(2)] : []));
  }
}
