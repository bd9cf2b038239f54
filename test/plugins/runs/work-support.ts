import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml } from '../../support/agents';
import { TASK, openRuns, taskFile } from './support';

/** Stands in for an agent. It runs its task's file in `.git/steps`, where `$prompt` is what it was told. */
const AGENT = `prompt=$(cat)
steps=$(git rev-parse --path-format=absolute --git-common-dir)/steps
task=$(printf %s "$prompt" | sed -n 's/^Work on the task [^ ]*[-/]\\([^ ,]*\\), .*/\\1/p')
echo "\${task:=whole}" >> "$steps/started"
told() { printf %s "$prompt" | grep -q "$1"; }
await() { until [ -e "$steps/$1" ]; do sleep 0.05; done; }
if [ -e "$steps/$task.sh" ]; then . "$steps/$task.sh"; else echo "$task" > "$task.txt"; fi
`;

export const CHECKED = {
  '.vector/checks.yaml':
    "checks:\n  unit: { run: 'sh check.sh' }\ngates:\n  - { kind: task, status: completed, require: ['check:unit'] }\n",
  'check.sh': '! grep -H broken *.txt\n',
};

export const pathOf = (name: string) => `.beans/shop-${name}--task.md`;

/** The epic `shop-epic`, and below it a task for each entry: `{ title?, does?, after?, status? }`. */
export function epicFiles(tasks) {
  const files = {
    '.beans.yml': 'beans:\n  prefix: shop-\n',
    'agent.sh': AGENT,
    '.vector/agents.yaml': agentsYaml({ robo: { command: "sh '<instruction>'", headless: 'sh agent.sh' } }),
    [pathOf('epic')]: taskFile('Checkout').replace('type: task', 'type: epic'),
  };
  const steps = { '.git/steps/started': '' };
  for (const [name, { title = `Task ${name}`, does, after = [], status = 'todo' }] of Object.entries(tasks)) {
    const fields = `parent: shop-epic\nblocked_by: [${after.map(other => `shop-${other}`)}]\n`;
    files[pathOf(name)] = taskFile(title, '', fields).replace('todo', status);
    if (does) steps[`.git/steps/${name}.sh`] = does;
  }
  return { files, steps };
}

export async function openWork(tasks, more = {}) {
  const { files, steps } = epicFiles(tasks);
  const runs = await openRuns({
    ...files,
    [TASK]: taskFile('Round the tax').replace('todo', 'draft'),
    ...more,
  });
  const { root, git } = runs;
  writeFiles(root, steps);
  return {
    ...runs,
    step: (name: string, text = '') => writeFiles(root, { [`.git/steps/${name}`]: text }),
    /** The tasks whose agent has started, once for each turn. */
    started: () => readFileSync(join(root, '.git/steps/started'), 'utf8').split('\n').filter(Boolean),
    has: (path: string) => existsSync(join(root, path)),
    subjects: (range: string) => git('log', '--topo-order', '--format=%s', range).split('\n'),
  };
}

export const outcomes = ({ tasks }) =>
  Object.fromEntries(
    tasks.map(({ id, status, attempts }) => [id.replace('shop-', ''), `${status} ${attempts}`]),
  );
