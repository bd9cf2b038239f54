import type { Problem } from './errors';

const MAX_ALIKE = 3;

/** @internal Many problems of one rule become the first and a count, so that other tools' files do not fill a log. */
export function foldAlike(problems: readonly Problem[]): Problem[] {
  const byRule = new Map<string, Problem[]>();
  for (const problem of problems)
    if (!byRule.get(problem.rule)?.push(problem)) byRule.set(problem.rule, [problem]);
  return [...byRule.values()].flatMap(alike =>
    alike.length > MAX_ALIKE
      ? alike.slice(0, 1).map(first => ({
          ...first,
          message: `${first.message} There are ${alike.length - 1} more like it.`,
        }))
      : alike,
  );
}
