// Foam's CLI and Backlog.md on the same amount of data as ours. They are installed outside this repository.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { toolsFolder } from '../scripts/editor/code-server.mjs';
import { fromRoot } from '../scripts/build/paths.mjs';
import { verify } from './support/bench.mjs';

export const scales = true;

const FOLDER = `${toolsFolder}/rivals`;
const PACKAGES = ['foam-cli', 'backlog.md'];
const manifestOf = name => JSON.parse(readFileSync(`${FOLDER}/node_modules/${name}/package.json`, 'utf8'));

function install() {
  if (PACKAGES.every(name => existsSync(`${FOLDER}/node_modules/${name}`))) return;
  mkdirSync(FOLDER, { recursive: true });
  execFileSync('npm', [
    'install',
    '--prefix',
    FOLDER,
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    ...PACKAGES,
  ]);
}

/** The same titles and bodies, in Backlog.md's files. */
function backlogOf(bench, tasks) {
  const root = bench.folder();
  mkdirSync(`${root}/backlog/tasks`, { recursive: true });
  execFileSync('git', ['init', '-q'], { cwd: root });
  const config =
    'project_name: "bench"\nstatuses: ["To Do", "Done"]\nremote_operations: false\ncheck_active_branches: false\n';
  writeFileSync(`${root}/backlog/config.yml`, config);
  for (const [index, { title, body = '' }] of tasks.entries()) {
    const fields = `id: TASK-${index + 1}\ntitle: ${JSON.stringify(title)}\nstatus: To Do\ncreated_date: '2026-01-01'\nlabels: []`;
    writeFileSync(
      `${root}/backlog/tasks/task-${index + 1} - Task.md`,
      `---\n${fields}\n---\n\n## Description\n\n${body}`,
    );
  }
  return root;
}

export default function rivals(bench) {
  install();
  Object.assign(bench.env, { FOAM_TELEMETRY: '0' });
  console.log(`  ${PACKAGES.map(name => `${name} ${manifestOf(name).version}`).join(', ')}`);
  const root = bench.workspace({ docs: bench.size, tasks: bench.size });
  const documents = bench.workspace({ docs: bench.size });
  const tasks = JSON.parse(bench.vwb(root, ['task', 'list', '--full', '--json'], { runs: 1 }).stdout);
  const backlog = backlogOf(bench, tasks);
  const hub = readdirSync(`${documents}/doc/project`).sort()[0].replace(/\.md$/, '');
  // Else the first search would start indexing, beside the commands that are timed.
  bench.vwb(root, ['index'], { runs: 1 });
  const word = tasks[0].title.split(' ').at(-1);

  function compare(name, [program, cwd, theirs, answer], [home, folder, ours]) {
    const reading = bench.node([fromRoot('bench/support/read-all.cjs'), `${home}/${folder}`]).ms;
    const rival = bench.node([`${FOLDER}/node_modules/.bin/${program}`, ...theirs], {
      cwd,
      runs: 1,
      exitCodes: [0, 1, 2],
    });
    verify(
      answer.test(rival.stdout),
      `${program} ${theirs.join(' ')} printed: ${rival.stdout.slice(0, 300)}`,
    );
    bench.vwb(home, ours, { runs: 1 });
    bench.ratio(`${name}: ${program}`, rival.ms, reading);
    // Backlog.md's Node process only starts its native program.
    if (program === 'foam') bench.report(`${name}: ${program}, peak memory`, rival.mib, 'MiB');
    bench.ratio(`${name}: ours, warm`, bench.vwb(home, ours, { runs: 3 }).ms, reading);
  }

  compare(
    'validate',
    ['foam', documents, ['lint', '--workspace', 'doc'], /\d+ problems/],
    [documents, 'doc', ['validate']],
  );
  compare(
    'links',
    ['foam', documents, ['links', hub, '--workspace', 'doc'], /Incoming \([1-9]/],
    [documents, 'doc', ['links', hub]],
  );
  compare(
    'list',
    ['backlog', backlog, ['task', 'list', '--plain'], /TASK-1\b/],
    [root, '.beans', ['task', 'list']],
  );
  compare(
    'search',
    ['backlog', backlog, ['search', word, '--plain'], /TASK-\d/],
    [root, '.beans', ['task', 'list', '--search', word]],
  );
  compare(
    'update',
    ['backlog', backlog, ['task', 'edit', '1', '--add-label', 'a'], /Updated task/],
    [root, '.beans', ['task', 'update', tasks[0].id, '--tag', 'a']],
  );
}
