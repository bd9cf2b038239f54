import { WorkbenchError, codeOf } from '../../src/api';
import { textOfBlob, type ChangedFile, type GitService } from '../git/contract';

/** What the working files add to the base. */
export interface Branch {
  name: string | undefined;
  /** The commit at which it left the base. */
  fork: string;
  commits: ReadonlySet<string>;
  changes: readonly ChangedFile[];
  /** Those of `changes`, before and after a rename. */
  paths: ReadonlySet<string>;
  isShallow: boolean;
}

export const DEEPEN = 'git fetch --unshallow';

/** A checkout for CI has one commit of one branch, so a plain fetch would not bring the base. */
function fetchAdvice(base: string, remotes: readonly string[], isShallow: boolean): string {
  const named = remotes.find(name => base.startsWith(`${name}/`));
  const [remote, branch] = named ? [named, base.slice(named.length + 1)] : [remotes[0] ?? 'origin', base];
  const isBranch = /^[\w./-]+$/.test(branch) && !/^(HEAD|[0-9a-f]{7,64})$/.test(branch);
  const fetch = `${isShallow ? DEEPEN : 'git fetch'} ${remote}`;
  if (!isBranch) return `Run "${fetch}".`;
  const then = named ? '' : `, then use --base ${remote}/${branch}`;
  return `Run "${fetch} +refs/heads/${branch}:refs/remotes/${remote}/${branch}"${then}.`;
}

async function linesOf(git: GitService, ...args: string[]): Promise<string[]> {
  return String(await git.run(args))
    .split('\n')
    .filter(Boolean);
}

/** The commit at which HEAD left `base`. If the clone lacks it, the error says how to get it. */
async function forkOf(git: GitService, base: string, isShallow: boolean): Promise<string> {
  try {
    return await git.mergeBase(base, 'HEAD');
  } catch (error) {
    const code = codeOf(error);
    if (code !== 'unknown-ref' && !(isShallow && code === 'no-merge-base')) throw error;
    const remotes = await linesOf(git, 'remote');
    if (remotes.length === 0) throw error;
    if (isShallow) {
      const cause = `This clone is shallow, and does not reach back to where the branch left "${base}".`;
      const inCi = 'In CI, set "fetch-depth: 0" (GitHub) or "GIT_DEPTH: 0" (GitLab).';
      throw new WorkbenchError(code, `${cause} ${fetchAdvice(base, remotes, true)} ${inCi}`);
    }
    const fetched = await linesOf(git, 'for-each-ref', '--format=%(refname:lstrip=2)', 'refs/remotes');
    const twin = remotes.map(remote => `${remote}/${base}`).find(name => fetched.includes(name));
    const advice = twin
      ? `Use --base ${twin}.`
      : `If it is on the remote, fetch it. ${fetchAdvice(base, remotes, false)}`;
    throw new WorkbenchError(code, `This clone has no branch or commit "${base}". ${advice}`);
  }
}

export async function branchFrom(git: GitService, base: string): Promise<Branch> {
  const isShallow = (await linesOf(git, 'rev-parse', '--is-shallow-repository'))[0] === 'true';
  const fork = await forkOf(git, base, isShallow);
  const { GITHUB_HEAD_REF, CI_MERGE_REQUEST_SOURCE_BRANCH_NAME } = process.env;
  const [changes, commits, name] = await Promise.all([
    git.changes(fork),
    linesOf(git, 'rev-list', `${fork}..HEAD`, '--'),
    // CI checks out a commit, and names the branch in a variable.
    git.currentBranch().catch(() => GITHUB_HEAD_REF || CI_MERGE_REQUEST_SOURCE_BRANCH_NAME),
  ]);
  const paths = new Set(changes.flatMap(({ path, oldPath = path }) => [path, oldPath]));
  return { name, fork, commits: new Set(commits), changes, paths, isShallow };
}

/** The base's text of these files, by their path there. */
export async function textsBefore(
  git: GitService,
  changes: readonly ChangedFile[],
): Promise<Map<string, string>> {
  const blobs = await git.blobs(changes.flatMap(({ before }) => before?.blob ?? []));
  return new Map(
    changes.flatMap(({ path, oldPath = path, before }) => {
      const text = textOfBlob(blobs.get(before?.blob ?? ''));
      return text === undefined ? [] : [[oldPath, text] as const];
    }),
  );
}
