import { createHash } from 'node:crypto';
import { createReadStream, existsSync, lstatSync, readlinkSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { WorkbenchError, codeOf, type PluginContext } from '../../src/api';
import { documentAt } from '../documents/contract';
import { Git, type GitService } from '../git/contract';

/** The workbench's own records, beside the files of items. Team plugins and scripts in `.vector/` count as code. */
const RECORDS =
  /^(\.vector\/(evidence|memory|dashboards|runs)\/|\.vector\/[^/]+\.yaml$|\.vector-database\/|\.beans(\/|\.yml$)|\.vscode\/(lighthouse|local)-reviews\/)|(^|\/)\.vwb-[^/]*$/;
const MAX_FILES_WITHOUT_GIT = 20_000;
const [LINK, SUBMODULE] = ['120000', '160000'];

type Contents = Map<string, string>;

const entriesOf = (output: Buffer): string[] => String(output).split('\0').filter(Boolean);

/** What each file holds, as git would commit it, so that committing changes nothing. Ignored files are left out. */
async function byGit(git: GitService, cwd: string, isCode: (path: string) => boolean): Promise<Contents> {
  const list = (...flags: string[]): Promise<string[]> =>
    git.run(['ls-files', '-z', ...flags], { cwd }).then(entriesOf);
  const [staged, loose] = await Promise.all([
    list('--stage'),
    list('--modified', '--others', '--exclude-standard'),
  ]);
  const contents: Contents = new Map();
  const toRead = new Set(loose.map(path => path.replace(/\/$/, '')).filter(isCode));
  for (const entry of staged) {
    const [mode, blob = '', stage] = entry.split(/[ \t]/, 3);
    const path = entry.slice(entry.indexOf('\t') + 1);
    if (!isCode(path)) continue;
    if (mode === LINK || mode === SUBMODULE || stage !== '0') toRead.add(path);
    else if (!toRead.has(path)) contents.set(path, blob);
  }
  const files: string[] = [];
  for (const path of toRead) {
    const file = join(cwd, path);
    const stats = existsSync(join(file, '..')) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
    if (stats?.isSymbolicLink()) contents.set(path, `link ${readlinkSync(file)}`);
    else if (stats?.isFile()) files.push(path);
    else if (stats && existsSync(join(file, '.git')))
      contents.set(path, hashOf(await byGit(git, file, () => true)));
  }
  for (const [index, blob] of (await git.hash(files, { cwd })).entries())
    contents.set(files[index] ?? '', blob);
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
  // Documents are told by their paths, which spares parsing them all.
  const kinds = ['task', 'workflow'].filter(kind => ctx.catalog.kinds().includes(kind));
  const items = (await Promise.all(kinds.map(kind => ctx.catalog.list(kind)))).flat();
  const itemPaths = new Set(items.map(({ path }) => path));
  const isCode = (path: string): boolean => !RECORDS.test(path) && !itemPaths.has(path) && !documentAt(path);
  const { root } = ctx.project;
  const git = ctx.use(Git);
  const known = await byGit(git, root, isCode).catch(error =>
    ['no-git', 'no-repository'].includes(codeOf(error) ?? '') ? undefined : Promise.reject(error),
  );
  // To git, a project in an ignored folder of some other repository has no files at all.
  const contents = known?.size ? known : await byWalking(root, isCode);
  return { hash: hashOf(contents), contents };
}
