import type { Item, Problem } from '../../api';

/** Problems are asked for once for each faulty item, and the index keeps its array until an item changes. */
const found = new WeakMap<readonly Item[], Problem[]>();

/** Only the index sees an id that two files have. A clash within one file is for its parser to report. */
export function clashesIn(items: readonly Item[]): Problem[] {
  const known = found.get(items);
  if (known) return known;
  const holders = new Map<string, string>();
  const problems: Problem[] = [];
  for (const { id, name = id, path, line, role, phase } of items) {
    // A tracker may give a dropped task's id out again.
    if (id === path || (role === 'task' && phase === 'dropped')) continue;
    const holder = holders.get(name) ?? path;
    holders.set(name, holder);
    if (holder === path) continue;
    const message = `${holder} has the id ${id} too. Give each its own.`;
    problems.push({ path, line, rule: 'duplicate-id', severity: 'warning', message });
  }
  found.set(items, problems);
  return problems;
}
