// Whole processes on 10,000 tasks, as multiples of plain Node reading the same files.
import { fromRoot } from '../scripts/build/paths.mjs';
import { median } from './support/bench.mjs';

const TASKS = 10_000;
const READ_ALL = fromRoot('bench/support/read-all.cjs');

export default function measure(bench) {
  const root = bench.workspace({ tasks: TASKS });
  const task = args => bench.vwb(root, ['task', ...args, '--json'], { runs: 1 });
  const peaks = [];
  // Each try is followed by one of the baseline, so that both meet the same load.
  const compare = (name, atMost, args, { runs = 7, before = () => {} } = {}) => {
    const pairs = Array.from({ length: runs }, (_, run) => {
      before(run);
      const ours = task(typeof args === 'function' ? args(run) : args);
      return { ...ours, baselineMs: bench.node([READ_ALL, `${root}/.beans`], { runs: 1 }).ms };
    });
    bench.ratio(
      name,
      median(pairs.map(({ ms }) => ms)),
      median(pairs.map(({ baselineMs }) => baselineMs)),
      atMost,
    );
    peaks.push(...pairs.map(({ mib }) => mib));
    return JSON.parse(pairs[0].stdout);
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
    before: run => task(['update', tasks[run].id, '--tag', 'again']),
  });
  compare('claim the next task', undefined, ['claim']);
  bench.report('peak memory', Math.max(...peaks), 'MiB', { atMost: 250 });
}
