// Whole processes on 10,000 tasks, as multiples of plain Node reading the same files.
const TASKS = 10_000;

export default function measure(bench) {
  const root = bench.workspace({ tasks: TASKS });
  const task = (args, options) =>
    bench.vwb(root, run => ['task', ...(typeof args === 'function' ? args(run) : args), '--json'], options);
  const peaks = [];
  // The baseline is taken anew for each figure, so that both meet the same load.
  const compare = (name, atMost, args, options) => {
    const { ms, mib, stdout } = task(args, options);
    bench.ratio(name, ms, bench.readAll(`${root}/.beans`).ms, atMost);
    peaks.push(mib);
    return JSON.parse(stdout);
  };

  compare('list, cold', undefined, ['list'], { runs: 3, before: () => bench.clearCache() });
  const tasks = compare('list, warm', 3, ['list']);
  if (tasks.length !== TASKS) throw new Error(`Listed ${tasks.length} tasks.`);
  compare('list --ready, warm', 3, ['list', '--ready']);
  const word = tasks[0].title.split(' ').at(-1);
  if (compare('search, warm', 3, ['list', '--search', word]).length === 0)
    throw new Error(`"${word}" was not found.`);
  compare('update', 2, run => ['update', tasks[run].id, '--tag', 'measured']);
  compare('list after an update', 3, ['list'], {
    before: run => task(['update', tasks[run].id, '--tag', 'again'], { runs: 1 }),
  });
  compare('claim the next task', undefined, ['claim']);
  bench.report('peak memory', Math.max(...peaks), 'MiB', { atMost: 250 });
}
