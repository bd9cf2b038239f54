// A run that changes its own checks or gates is not merged unattended.
import { posix } from 'node:path';
import { isRecord } from '../../../src/api';
import { Gates } from '../../gates/contract';
import { savedRefOf, type RunRecord } from '../../run-records/contract';
import { RULES } from '../merge/verify';
import type { Parts } from '../parts';

/** A command's program, or the script that it gives to an interpreter. The files that it looks at are the work itself. */
const SCRIPT =
  /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:npx\s+)?(?:(?:(?:ba|z)?sh|node|python[\d.]*|ruby|perl|pwsh|tsx)\s+(?:(?!--test\s)-\S+\s+)*)?["']?([^\s"';&|)]+)/g;
const PACKAGE_SCRIPT = /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/g;
/** The files in which a task runner finds its commands. */
const RECIPES = new Map([
  ['make', ['Makefile', 'makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile']],
]);

const matchesOf = (pattern: RegExp, commands: readonly string[]): string[] =>
  commands.flatMap(command => [...command.matchAll(pattern)].map(([, word = '']) => word));

function scriptsIn(manifest: string): Record<string, unknown> {
  try {
    const { scripts } = JSON.parse(manifest.trim()) as { scripts?: unknown };
    return isRecord(scripts) ? scripts : {};
  } catch {
    return {};
  }
}

/** The scripts of a `package.json` that the commands start: directly, through each other, or as a `pre` or `post` hook. */
function packageScriptsOf(commands: readonly string[], manifest: string): string[] {
  const scripts = scriptsIn(manifest);
  const reached = new Map<string, string>();
  const queue = [...commands];
  for (const command of queue)
    for (const name of matchesOf(PACKAGE_SCRIPT, [command]).flatMap(one => [
      `pre${one}`,
      one,
      `post${one}`,
    ])) {
      const script = scripts[name];
      if (typeof script !== 'string' || reached.has(name)) continue;
      reached.set(name, script);
      queue.push(script);
    }
  return [...reached.values()];
}

/** The project paths of the rules that a run changed, as its work was last saved. */
export async function changedRules(parts: Parts, { id, start = '' }: RunRecord): Promise<string[]> {
  const { ctx, git } = parts;
  const changes = await git.changes(start, savedRefOf(id));
  const changeOf = (path: string): (typeof changes)[number] | undefined =>
    changes.find(change => change.path === posix.join(git.prefix, path));
  const commands = ((await ctx.useOptional(Gates)?.checks()) ?? []).map(({ command }) => command);
  async function scriptsAt(ref: string): Promise<string[]> {
    const commit = matchesOf(PACKAGE_SCRIPT, commands).length > 0 && (await git.resolve(ref));
    const manifest = commit && (await git.service.show(commit, 'package.json'));
    return manifest ? packageScriptsOf(commands, String(manifest)) : [];
  }
  const scripts = await scriptsAt(start);
  const programs = matchesOf(SCRIPT, [...commands, ...scripts]).flatMap(name => RECIPES.get(name) ?? name);
  const changed = [...RULES.filter(changeOf), ...programs.filter(path => changeOf(path)?.before)];
  if (changeOf('package.json')?.before && String(scripts) !== String(await scriptsAt(savedRefOf(id))))
    changed.push('package.json');
  return [...new Set(changed)];
}
