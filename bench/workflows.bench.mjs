// Whole `vwb workflow run` processes, of 100 tasks at full size. The agent is `sleep`, so that what is measured is the runner alone.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lowerBoundMs, taskGraph } from './support/task-graph.mjs';

export const scales = true;
export const sizes = ['10 tasks', '100 tasks'];

const SLOTS = 8;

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
  const tasks = taskGraph(bench.size / 100, SLOTS, [0.5, 1.5]);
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
