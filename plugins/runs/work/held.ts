// A run that changes its own checks or gates is not merged unattended.
import { posix } from 'node:path';
import { isRecord } from '../../../src/api';
import { Gates } from '../../gates/contract';
import { savedRefOf, type RunRecord } from '../../run-records/contract';
import { RULES } from '../merge/verify';
import type { Parts } from '../parts';

/** A command's program, or the script that it gives to an interpreter. The files that it looks at are the work itself. */
const SCRIPT =
  /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:(?:(?:ba|z)?sh|node|python[\d.]*|ruby|perl|pwsh|tsx)\s+)?["']?([^\s"';&|)]+)/g;
const PACKAGE_SCRIPT = /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/g;

const matchesOf = (pattern: RegExp, commands: readonly string[]): string[] =>
  commands.flatMap(command => [...command.matchAll(pattern)].map(([, word = '']) => word));

async function scriptsAt({ git }: Parts, commit: string, names: readonly string[]): Promise<string> {
  const text = String(await git.service.show(commit, 'package.json'));
  try {
    const { scripts } = JSON.parse(text.trim()) as { scripts?: unknown };
    return JSON.stringify(names.map(name => isRecord(scripts) && scripts[name]));
  } catch {
    return text;
  }
}

/** The project paths of the rules that a run changed, as its work was last saved. */
export async function changedRules(parts: Parts, { id, start = '' }: RunRecord): Promise<string[]> {
  const { ctx, git } = parts;
  const changes = await git.changes(start, savedRefOf(id));
  const commands = ((await ctx.useOptional(Gates)?.checks()) ?? []).map(({ command }) => command);
  const changeOf = (rule: string): (typeof changes)[number] | undefined =>
    changes.find(({ path }) => path === posix.join(git.prefix, rule));
  const changed = [
    ...RULES.filter(changeOf),
    ...matchesOf(SCRIPT, commands).filter(path => changeOf(path)?.before),
  ];
  const names = matchesOf(PACKAGE_SCRIPT, commands);
  if (names.length > 0 && changeOf('package.json')?.before) {
    const [before, after] = await Promise.all(
      [start, savedRefOf(id)].map(commit => scriptsAt(parts, commit, names)),
    );
    if (before !== after) changed.push('package.json');
  }
  return [...new Set(changed)];
}
