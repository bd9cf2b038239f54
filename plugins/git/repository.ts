import { join } from 'node:path';
import { Subject } from 'rxjs';
import {
  WorkbenchError,
  codeOf,
  didYouMean,
  token,
  type PluginContext,
  type ProgramResult,
} from '../../src/api';
import type { Branch, ChangedFile, GitService, RunOptions } from './contract';
import { parseChanges } from './parse-changes';

export const RepositoryToken = token<Repository>('git.repository');

/** A clone can carry a folder that looks like a bare repository, with settings that name programs. */
const NO_CARRIED_SETTINGS = ['-c', 'safe.bareRepository=explicit'];
/** Reading must neither start a configured monitor nor take a lock that the user's own git would trip over. */
const READING = ['-c', 'core.fsmonitor=false', '--no-optional-locks', '--literal-pathspecs'];

function failure(stderr: string, exitCode: number | undefined): Error {
  if (/not a git repository|cannot use bare repository/i.test(stderr)) {
    return new WorkbenchError(
      'no-repository',
      'This project is not in a git repository. Run "git init" and commit first.',
    );
  }
  return new WorkbenchError('git', `git failed: ${stderr.trim() || `it ended with exit code ${exitCode}`}`);
}

export class Repository implements GitService {
  readonly changed$ = new Subject<void>();

  constructor(private readonly ctx: PluginContext) {}

  async run(args: readonly string[], options: RunOptions = {}): Promise<Buffer> {
    const { outcome, stdout, stderr, exitCode } = await this.attempt(args, options);
    if (outcome !== 'completed') throw failure(stderr, exitCode);
    return stdout;
  }

  async attempt(
    args: readonly string[],
    { cwd = this.ctx.project.root, signal, input, env }: RunOptions = {},
  ): Promise<ProgramResult<Buffer>> {
    if (!this.ctx.project.isTrusted())
      throw new WorkbenchError(
        'untrusted',
        'git does not run in Restricted Mode. Trust this workspace first.',
      );
    const argv = ['git', '-C', cwd, ...NO_CARRIED_SETTINGS, ...READING, ...args] as const;
    const result = await this.ctx.programs
      .capture({ argv, input, signal, env: { LC_ALL: 'C', ...env } })
      .catch(error => {
        if (codeOf(error) !== 'no-program') throw error;
        throw new WorkbenchError('no-git', 'git is not installed, or not on the PATH.');
      });
    signal?.throwIfAborted();
    return result;
  }

  async currentBranch(): Promise<string> {
    const { exitCode, stdout, stderr } = await this.attempt(['symbolic-ref', '--quiet', 'HEAD']);
    if (exitCode !== 0 && exitCode !== 1) throw failure(stderr, exitCode);
    if (exitCode === 1)
      throw new WorkbenchError(
        'detached-head',
        'HEAD is detached, so there is no current branch. Check one out.',
      );
    return String(stdout)
      .trim()
      .replace(/^refs\/heads\//, '');
  }

  async branches(): Promise<Branch[]> {
    const format = '--format=%(refname)%00%(objectname)%00%(HEAD)%00%(symref)%00%(worktreepath)';
    const output = await this.run([
      'for-each-ref',
      '--sort=-committerdate',
      format,
      'refs/heads',
      'refs/remotes',
    ]);
    return String(output)
      .split('\n')
      .flatMap((line): Branch[] => {
        const [ref = '', commit, head, symbolic, worktree] = line.split('\0');
        if (!commit || symbolic) return [];
        const name = ref.replace(/^refs\/\w+\//, '');
        return [
          {
            name,
            commit,
            isRemote: ref.startsWith('refs/remotes/'),
            isCurrent: head === '*',
            worktree: worktree || undefined,
          },
        ];
      })
      .sort((a, b) => Number(a.isRemote) - Number(b.isRemote));
  }

  async defaultBranch(): Promise<string | undefined> {
    const remote = await this.answer('symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD');
    const names = (await this.branches()).map(({ name }) => name);
    return [remote?.replace(/^origin\//, ''), remote, 'main', 'master'].find(
      name => name !== undefined && names.includes(name),
    );
  }

  async commitOf(ref: string): Promise<string> {
    const isName = !/^-|\0/.test(ref);
    const commit = isName
      ? await this.answer('rev-parse', '--verify', '--quiet', `${ref}^{commit}`)
      : undefined;
    if (commit) return commit;
    const names = await this.someBranches();
    const hint =
      didYouMean(
        ref,
        names.map(({ name }) => name),
      ) || ' It may have been deleted.';
    throw new WorkbenchError('unknown-ref', `There is no branch or commit "${ref}".${hint}`);
  }

  async mergeBase(a: string, b: string): Promise<string> {
    const base = await this.answer(
      'merge-base',
      ...(await Promise.all([this.commitOf(a), this.commitOf(b)])),
    );
    if (base) return base;
    throw new WorkbenchError(
      'no-merge-base',
      `"${a}" and "${b}" have no commit in common. In a shallow clone, fetch more history.`,
    );
  }

  async changes(from: string, to?: string, options: RunOptions = {}): Promise<ChangedFile[]> {
    const commits = await Promise.all(
      (to === undefined ? [from] : [from, to]).map(ref => this.commitOf(ref)),
    );
    const flags =
      '-z --raw --numstat --no-abbrev --find-renames --relative --no-ext-diff --no-textconv --ignore-submodules'.split(
        ' ',
      );
    const [diff, others] = await Promise.all([
      this.run(['diff', ...flags, ...commits, '--'], options),
      to === undefined ? this.run(['ls-files', '-z', '--others', '--exclude-standard'], options) : '',
    ]);
    const untracked = String(others)
      .split('\0')
      .filter(path => path !== '' && !path.endsWith('/'))
      .map((path): ChangedFile => ({ path, status: 'added', isBinary: false, after: { mode: '100644' } }));
    const byPath = new Map([...untracked, ...parseChanges(String(diff))].map(file => [file.path, file]));
    return [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  async show(commit: string, path: string): Promise<Buffer | undefined> {
    if (!/^[0-9a-f]{7,64}$/.test(commit))
      throw new WorkbenchError('unknown-ref', `"${commit}" is not the id of a commit.`);
    return this.run(['cat-file', 'blob', `${commit}:./${path}`]).catch(error =>
      codeOf(error) === 'git' ? undefined : Promise.reject(error),
    );
  }

  async blobs(ids: Iterable<string>): Promise<Map<string, Buffer>> {
    const wanted = [...new Set(ids)].filter(id => /^[0-9a-f]{40,64}$/.test(id));
    const found = new Map<string, Buffer>();
    if (wanted.length === 0) return found;
    const output = await this.run(['cat-file', '--batch', '--buffer'], { input: `${wanted.join('\n')}\n` });
    for (let at = 0; at < output.length;) {
      const start = output.indexOf('\n', at) + 1;
      const [id = '', , size] = output.toString('latin1', at, start - 1).split(' ');
      if (size !== undefined) found.set(id, output.subarray(start, start + Number(size)));
      at = size === undefined ? start : start + Number(size) + 1;
    }
    return found;
  }

  async hash(paths: readonly string[], options: RunOptions = {}): Promise<string[]> {
    if (paths.length === 0) return [];
    // git reads these from the top of the repository, wherever it runs.
    const folder = options.cwd ?? this.ctx.project.root;
    const quoted = paths.map(
      path => `"${join(folder, path).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`,
    );
    const output = await this.run(['hash-object', '--stdin-paths'], { ...options, input: quoted.join('') });
    return String(output).trimEnd().split('\n');
  }

  async userName(): Promise<string> {
    return (await this.answer('config', 'user.name').catch(() => undefined)) || 'user';
  }

  async pickBranch(
    title: string,
    { first, localOnly }: { first?: string; localOnly?: boolean } = {},
  ): Promise<Branch | undefined> {
    const isFirst = ({ name, isCurrent }: Branch): number =>
      Number(first === undefined ? isCurrent : name === first);
    const branches = (await this.someBranches())
      .filter(({ isRemote }) => !localOnly || !isRemote)
      .sort((a, b) => isFirst(b) - isFirst(a));
    const choices = branches.map(branch => {
      const place = branch.isCurrent ? 'current' : branch.isRemote ? 'remote' : branch.worktree;
      return {
        label: branch.name,
        description: [branch.commit.slice(0, 7), place].filter(Boolean).join(' · '),
        value: branch,
      };
    });
    return this.ctx.ui.pick(title, choices);
  }

  /** A line of output, or undefined where git's exit code says no. */
  async answer(...args: string[]): Promise<string | undefined> {
    return this.run(args).then(
      output => String(output).trim(),
      error => (codeOf(error) === 'git' ? undefined : Promise.reject(error)),
    );
  }

  private async someBranches(): Promise<Branch[]> {
    const branches = await this.branches();
    if (branches.length > 0 || (await this.answer('rev-parse', '--verify', '--quiet', 'HEAD')))
      return branches;
    throw new WorkbenchError('no-commits', 'This repository has no commits yet. Make one first.');
  }
}
