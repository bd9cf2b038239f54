// A whole `vwb work`, of 100 tasks at full size. Each agent sleeps for 10 to 20 s and writes a file.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { verify } from './support/bench.mjs';
import { lowerBoundMs, taskGraph } from './support/task-graph.mjs';

const JOBS = 8;

/** The scheduler owns each run, so the last agent to end sees nearly all of its peak memory. */
const AGENT = `sleep "$(sed -n 's/^seconds=//p' | head -n 1)"
echo done > "$VECTOR_RUN.txt"
common=$(git rev-parse --git-common-dir)
pid=$(sed 's/.*"pid":\\([0-9]*\\).*/\\1/' "$common/vector-workbench/runs-/$VECTOR_RUN.json")
grep VmHWM "/proc/$pid/status" >> "$common/peaks"
echo Done`;

export default function measure(bench) {
  const root = bench.folder();
  const tasks = taskGraph(bench.size / 100, JOBS, [10, 20]);
  const agents = { robo: { command: "sh '<instruction>'", headless: 'sh agent.sh' } };
  for (const [path, text] of [
    ['.beans.yml', 'beans:\n  prefix: b-\n'],
    ['.vector/agents.yaml', JSON.stringify({ 'instructions-dir': '${system-temp}', agents })],
    ['agent.sh', AGENT],
    ...tasks.map(({ id, seconds, dependencies }) => [
      `.beans/b-${id}--task.md`,
      `---\ntitle: Task ${id}\nstatus: todo\ntype: task\nblocked_by: [${[...new Set(dependencies)].map(other => `b-${other}`)}]\n---\n\nseconds=${seconds}\n`,
    ]),
  ]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
  git('init', '-qb', 'main');
  git('config', 'user.name', 'Bench');
  git('config', 'user.email', 'bench@example.org');
  git('add', '.');
  git('commit', '-qm', 'Start');

  const { ms, stdout } = bench.vwb(root, ['--json', 'work', '--jobs', String(JOBS)], { runs: 1 });
  const commits = Number(git('rev-list', '--count', `main..${JSON.parse(stdout).branch}`));
  verify(commits === tasks.length, `The branch has ${commits} commits for ${tasks.length} tasks.`);
  bench.ratio(`${JOBS} at once, against the best schedule`, ms, lowerBoundMs(tasks, JOBS), 1.25);
  if (process.platform !== 'linux') return;
  const peaks = readFileSync(join(root, '.git/peaks'), 'utf8').match(/\d+/g).map(Number);
  bench.report('peak memory of the scheduler', Math.max(...peaks) / 1024, 'MiB', { atMost: 200 });
}
