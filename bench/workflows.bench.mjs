// Whole `vwb workflow run` processes, of 100 tasks at full size. The agent is `sleep`, so that what is measured is the runner alone.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const scales = true;

const SLOTS = 8;

/** The same graph every time: each task takes 0.5 to 1.5 s, and depends on up to two of the thirty before it. */
function graph(length) {
  let seed = 1;
  const below = limit => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  return Array.from({ length }, (_, n) => ({
    id: `t${n}`,
    seconds: (5 + below(11)) / 10,
    dependencies: Array.from(
      { length: n < SLOTS ? 0 : below(3) },
      () => `t${n - 1 - below(Math.min(n, 30))}`,
    ),
  }));
}

/** No schedule can beat the longest chain, or all the work spread evenly over the slots. */
function lowerBoundMs(tasks, slots) {
  const ends = new Map();
  for (const { id, seconds, dependencies } of tasks)
    ends.set(id, seconds + Math.max(0, ...dependencies.map(other => ends.get(other))));
  return 1000 * Math.max(...ends.values(), tasks.reduce((sum, { seconds }) => sum + seconds, 0) / slots);
}

function run(bench, tasks, headless, slots) {
  const root = bench.folder();
  mkdirSync(join(root, '.vector'));
  const agents = { robo: { command: "true '<instruction>'", headless } };
  writeFileSync(
    join(root, '.vector/agents.yaml'),
    JSON.stringify({ 'instructions-dir': '${system-temp}', agents }),
  );
  const described = tasks.map(({ id, seconds, dependencies }) => ({
    id,
    dependencies,
    agentRoleDescription: 'Sleeper',
    prompt: `seconds=${seconds}`,
  }));
  writeFileSync(join(root, 'bench.mimir-workflow'), JSON.stringify({ tasks: described }));
  const args = ['workflow', 'run', 'bench.mimir-workflow', '--concurrency', String(slots), '--json'];
  const result = bench.vwb(root, args, { runs: 1 });
  if (JSON.parse(result.stdout).completed !== tasks.length) throw new Error('Not every task completed.');
  return result;
}

export default function measure(bench) {
  const tasks = graph(bench.size / 100);
  for (const [name, slots] of [
    [SLOTS, SLOTS],
    ['all', tasks.length],
  ]) {
    const { ms, mib } = run(bench, tasks, `sleep "$(sed -n 's/^seconds=//p')" && echo done`, slots);
    bench.ratio(`${name} at once, against the best schedule`, ms, lowerBoundMs(tasks, slots), 1.1);
    bench.report(`${name} at once, peak memory`, mib, 'MiB', { atMost: 200 });
  }
  if (!bench.hasTargets) return;
  const flooding = tasks.slice(0, 4);
  const { mib } = run(bench, flooding, 'yes flood | head -c 500000000', flooding.length);
  bench.report('peak memory, four agents printing 500 MB each', mib, 'MiB', { atMost: 200 });
}
