// Whole processes on tasks, as multiples of plain Node reading the same files.
import { verify } from './support/bench.mjs';

export const scales = true;

export default function measure(bench) {
  const root = bench.workspace({ tasks: bench.size });
  const task = args => bench.vwb(root, ['task', ...args, '--json'], { runs: 1 });
  const compare = (name, atMost, args, options) =>
    bench.againstReading(name, atMost, {
      root,
      folder: '.beans',
      args: run => ['task', ...(typeof args === 'function' ? args(run) : args), '--json'],
      ...options,
    });

  compare('list, cold', undefined, ['list'], { runs: 3, before: () => bench.clearCache() });
  const tasks = compare('list, warm', 2, ['list']);
  if (tasks.length !== bench.size) throw new Error(`Listed ${tasks.length} tasks.`);
  const ready = compare('list --ready, warm', 3, ['list', '--ready']);
  verify(ready.length > 0 && ready.length < tasks.length, `${ready.length} tasks are ready.`);
  const word = tasks[0].title.split(' ').at(-1);
  if (compare('search, warm', 3, ['list', '--search', word]).length === 0)
    throw new Error(`"${word}" was not found.`);
  const { bean } = compare('update', 1, run => ['update', tasks[run].id, '--tag', 'measured']);
  verify(bean.tags.includes('measured'), 'The task was not updated.');
  compare('list after an update', 3, ['list'], {
    before: run => task(['update', tasks[run].id, '--tag', 'again']),
  });
  compare('claim the next task', undefined, ['claim']);
  bench.report('peak memory', bench.peakMib, 'MiB', { atMost: 250 });
}
