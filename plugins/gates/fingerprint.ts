import { createHash } from 'node:crypto';
import { createReadStream, existsSync, lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { WorkbenchError, codeOf, decodeText, type PluginContext } from '../../src/api';
import { Git, type GitService } from '../git/contract';

const MAX_FILES_WITHOUT_GIT = 20_000;
const [LINK, SUBMODULE, EXECUTABLE] = ['120000', '160000', '100755'];

/** What file managers and editors leave beside the code. */
const LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini|\.[^/]+\.sw[op]|\.#[^/]+|[^/]+~)$/;

type Contents = Map<string, string>;

const entriesOf = (output: Buffer): string[] => String(output).split('\0').filter(Boolean);

const withMode = (blob: string, isExecutable: boolean): string =>
  isExecutable ? `${blob} executable` : blob;

function statsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** A worktree inside the project is another checkout. A submodule's `.git` file leads to `modules` instead. */
function isWorktree(folder: string): boolean {
  const link = join(folder, '.git');
  return (
    statsOf(link)?.isFile() === true && /[\\/]worktrees[\\/][^\\/]+\s*$/.test(decodeText(readFileSync(link)))
  );
}

/** What each file holds, as git would commit it, so that committing changes nothing. Ignored files are left out. */
async function byGit(git: GitService, cwd: string, isCode: (path: string) => boolean): Promise<Contents> {
  const list = (...flags: string[]): Promise<string[]> =>
    git.run(['ls-files', '-z', ...flags], { cwd }).then(entriesOf);
  const [staged, loose] = await Promise.all([
    list('--stage', '-v'),
    list('--modified', '--others', '--exclude-standard'),
  ]);
  const contents: Contents = new Map();
  const executables = new Set<string>();
  const toRead = new Set(loose.map(path => path.replace(/\/$/, '')).filter(isCode));
  for (const entry of staged) {
    const [tag = '', mode, blob = '', stage] = entry.split(/[ \t]/, 4);
    const path = entry.slice(entry.indexOf('\t') + 1);
    if (!isCode(path)) continue;
    if (mode === EXECUTABLE) executables.add(path);
    // Git does not look at a file that is marked as unchanged or as skipped. A sparse checkout lacks the latter.
    const isUnwatched = tag.toUpperCase() === 'S' ? statsOf(join(cwd, path)) !== undefined : tag !== 'H';
    if (mode === LINK || mode === SUBMODULE || stage !== '0' || isUnwatched) toRead.add(path);
    else if (!toRead.has(path)) contents.set(path, withMode(blob, mode === EXECUTABLE));
  }
  const files: { path: string; mode: number }[] = [];
  for (const path of toRead) {
    const file = join(cwd, path);
    const stats = statsOf(file);
    if (stats?.isSymbolicLink()) contents.set(path, `link ${readlinkSync(file)}`);
    else if (stats?.isFile()) files.push({ path, mode: stats.mode });
    else if (stats && existsSync(join(file, '.git')) && !isWorktree(file))
      contents.set(path, hashOf(await byGit(git, file, () => true)));
  }
  if (files.length === 0) return contents;
  const [blobs, fileMode] = await Promise.all([
    git.hash(
      files.map(({ path }) => path),
      { cwd },
    ),
    git.run(['config', '--type=bool', '--default=true', 'core.fileMode'], { cwd }),
  ]);
  const hasModes = String(fileMode).trim() === 'true';
  for (const [index, { path, mode }] of files.entries())
    contents.set(path, withMode(blobs[index] ?? '', hasModes ? (mode & 0o100) !== 0 : executables.has(path)));
  return contents;
}

async function byWalking(root: string, isCode: (path: string) => boolean): Promise<Contents> {
  const contents: Contents = new Map();
  const folders = [''];
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (['.git', 'node_modules'].includes(entry.name) || !isCode(path)) continue;
      if (entry.isDirectory()) folders.push(`${path}/`);
      else if (entry.isSymbolicLink()) contents.set(path, `link ${readlinkSync(join(root, path))}`);
      else if (entry.isFile()) {
        const hash = createHash('sha256');
        await pipeline(createReadStream(join(root, path)), hash);
        contents.set(path, (hash.read() as Buffer).toString('hex'));
      }
      if (contents.size > MAX_FILES_WITHOUT_GIT)
        throw new WorkbenchError(
          'too-large',
          `Without git, checks work on at most ${MAX_FILES_WITHOUT_GIT} files. Run "git init".`,
        );
    }
  }
  return contents;
}

function hashOf(contents: Contents): string {
  const hash = createHash('sha256');
  for (const path of [...contents.keys()].sort()) hash.update(`${path}\0${contents.get(path)}\0`);
  return hash.digest('hex').slice(0, 32);
}

export interface Code {
  hash: string;
  contents: ReadonlyMap<string, string>;
}

/** The code as it is on disk now. */
export async function fingerprint(ctx: PluginContext): Promise<Code> {
  const { catalog } = ctx;
  const [items, paths, problems] = await Promise.all([catalog.list(), catalog.paths(), catalog.problems()]);
  // A note such as a README may well be what a check looks at.
  const records = new Set(items.filter(({ role }) => role && role !== 'note').map(({ path }) => path));
  // A document or a task that cannot be read just now has not turned into code.
  for (const { path } of problems) if (!paths.isForeign(path)) records.add(path);
  const isCode = (path: string): boolean => !records.has(path) && !paths.isData(path) && !LITTER.test(path);
  const { root } = ctx.project;
  const git = ctx.use(Git);
  const known = await byGit(git, root, isCode).catch(error =>
    ['no-git', 'no-repository'].includes(codeOf(error) ?? '') ? undefined : Promise.reject(error),
  );
  // To git, a project in an ignored folder of some other repository has no files at all.
  const contents = known?.size ? known : await byWalking(root, isCode);
  return { hash: hashOf(contents), contents };
}
