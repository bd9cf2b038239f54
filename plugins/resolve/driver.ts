// git's merge driver. It is set up in the clone's own files, so there is nothing to commit.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WorkbenchError, replaceFile, type PluginContext } from '../../src/api';
import { Git, prefixOf } from '../git/contract';
import type { Merger } from './merger';

/** The driver's exit code once it has marked a true conflict. After any other failure, git's own merge takes over. */
export const MARKED = 3;

/** git runs a driver in `sh` on every platform, after it has expanded `%`. */
const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''").replaceAll('%', '%%')}'`;

export async function installDriver(ctx: PluginContext, merger: Merger): Promise<void> {
  const repository = ctx.project.repository();
  if (!repository) throw new WorkbenchError('no-repository', 'This project is not in a git repository.');
  const prefix = prefixOf(ctx.project);
  const name = prefix ? `vector-${createHash('sha256').update(prefix).digest('hex').slice(0, 8)}` : 'vector';
  // A program that calls git may lack the PATH of a terminal.
  const launcher = join((await ctx.project.launchers()).folder, 'vwb');
  const command = [
    `"$(command -v vwb || printf %%s ${quoted(launcher)})" --root ${quoted(`./${prefix}`)} merge-driver -- %O %A %B %P`,
    `case $? in 0) ;; ${MARKED}) exit 1 ;; *) git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B ;; esac`,
  ].join('; ');
  await ctx.use(Git).run(['config', '--local', `merge.${name}.driver`, command]);

  const file = join(repository.commonFolder, 'info', 'attributes');
  const attribute = ` merge=${name}`;
  const others = (existsSync(file) ? String(readFileSync(file)) : '')
    .split('\n')
    .filter(line => line !== '' && !line.trimEnd().endsWith(attribute));
  const patterns = [...(await merger.globs()).values()]
    .flat()
    .map(glob => `/${prefix.replace(/[\\*?[]/g, '\\$&')}${glob}`);
  const ours = patterns.map(
    pattern => (/[\s"]/.test(pattern) ? JSON.stringify(pattern) : pattern) + attribute,
  );
  replaceFile(file, [...others, ...ours, ''].join('\n'));
}

export type DriverInput = Record<'base' | 'ours' | 'theirs' | 'path', string>;

export async function runDriver(merger: Merger, files: DriverInput): Promise<{ clean: boolean }> {
  const [base, ours, theirs] = [files.base, files.ours, files.theirs].map(file => readFileSync(file));
  // For a file that both sides added, git gives an empty base.
  const merged = await merger.merge(files.path, { base: base?.length ? base : undefined, ours, theirs });
  if (merged?.text === undefined)
    throw new WorkbenchError('conflict', `${files.path} is left to git's own merge.`);
  writeFileSync(files.ours, merged.text);
  return { clean: merged.isClean };
}
