// Where cited files have gone, according to git.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText, messageOf } from '../../../src/api';
import { Git, type GitService } from '../../git/contract';
import type { Context } from '../store';

const MAX_COMMITS = 2000;
const RENAMES_ONLY = ['-M', '--diff-filter=R', '--name-status', '--relative', '-z'];

type Rename = [from: string, to: string];

async function renamesIn(git: GitService, args: readonly string[]): Promise<Rename[]> {
  const output = decodeText(await git.run([...args, ...RENAMES_ONLY]));
  return [...output.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, from = '', to = '']) => [from, to]);
}

/** A count given to `log` would bound only what it prints, and it would still compare every commit of a long history. */
async function committedRenames(git: GitService, head: string): Promise<Rename[]> {
  const horizon = decodeText(await git.run(['rev-list', '-1', `--skip=${MAX_COMMITS}`, head])).trim();
  return renamesIn(git, ['log', '--format=', horizon ? `${horizon}..${head}` : head]);
}

/** Git knows no folders: one has gone where most of its renamed files went, with their names kept. */
function fateOfFolder(folder: string, fates: ReadonlyMap<string, string>): string | undefined {
  const members = [...fates].filter(([from]) => from.startsWith(`${folder}/`));
  const votes = new Map<string, number>();
  for (const [from, to] of members) {
    const rest = from.slice(folder.length);
    const destination = to.slice(0, -rest.length);
    // Files that only moved up into a parent do not make that parent the same folder.
    if (to.endsWith(rest) && !folder.startsWith(`${destination}/`))
      votes.set(destination, (votes.get(destination) ?? 0) + 1);
  }
  return [...votes].find(([, count]) => count > members.length / 2)?.[0];
}

export class Renames {
  private history: { head: string; renames: Rename[] } | undefined;

  constructor(private readonly ctx: Context) {}

  /** The present path of each of `cited` that is missing and was renamed, in a commit or in the index. */
  async trace(cited: Iterable<string>): Promise<Map<string, string>> {
    const exists = (path: string): boolean => existsSync(join(this.ctx.project.root, path));
    const missing = [...cited].filter(path => !path.includes('*') && !path.includes('..') && !exists(path));
    if (missing.length === 0) return new Map();
    const fates = new Map<string, string>();
    for (const [from, to] of await this.newestFirst())
      if (!fates.has(from)) fates.set(from, fates.get(to) ?? to);
    return new Map(
      missing.flatMap((path): Rename[] => {
        const now = fates.get(path) ?? fateOfFolder(path, fates);
        return now !== undefined && exists(now) ? [[path, now]] : [];
      }),
    );
  }

  private async newestFirst(): Promise<Rename[]> {
    const git = this.ctx.useOptional(Git);
    if (!git) return [];
    try {
      const head = await git.commitOf('HEAD');
      if (this.history?.head !== head) this.history = { head, renames: await committedRenames(git, head) };
      return [...(await renamesIn(git, ['diff', '--cached'])), ...this.history.renames];
    } catch (error) {
      this.ctx.log.debug(`Renames are not followed: ${messageOf(error)}`);
      return [];
    }
  }
}
