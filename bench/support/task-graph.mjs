/** The same graph every time: each task takes from `shortest` to `longest` seconds, and depends on up to two of the thirty before it. */
export function taskGraph(length, slots, [shortest, longest]) {
  let seed = 1;
  const below = limit => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  return Array.from({ length }, (_, n) => ({
    id: `t${n}`,
    seconds: (shortest * 10 + below(11) * (longest - shortest)) / 10,
    dependencies: Array.from(
      { length: n < slots ? 0 : below(3) },
      () => `t${n - 1 - below(Math.min(n, 30))}`,
    ),
  }));
}

/** No schedule can beat the longest chain, or all the work spread evenly over the slots. */
export function lowerBoundMs(tasks, slots) {
  const ends = new Map();
  for (const { id, seconds, dependencies } of tasks)
    ends.set(id, seconds + Math.max(0, ...dependencies.map(other => ends.get(other))));
  return 1000 * Math.max(...ends.values(), tasks.reduce((sum, { seconds }) => sum + seconds, 0) / slots);
}
