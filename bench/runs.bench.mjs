// Starting, looking after and listing runs, in a repository of 10,000 files.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { dist } from '../scripts/build/paths.mjs';
import { median, verify } from './support/bench.mjs';

const AT_ONCE = 20;
const PAST_RUNS = 1000;

const ACP_FLOOD = `
const send = message => process.stdout.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n');
const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'word '.repeat(200) } };
function flood() {
  while (send({ method: 'session/update', params: { sessionId: 's', update } }));
  process.stdout.once('drain', flood);
}
require('node:readline').createInterface({ input: process.stdin }).on('line', line => {
  const { id, method } = JSON.parse(line);
  if (method === 'session/prompt') flood();
  else if (id !== undefined) send({ id, result: { protocolVersion: 1, sessionId: 's' } });
});`;

function repository(bench, size) {
  const root = bench.folder();
  const agent = commands => ({ command: "sh '<instruction>'", ...commands });
  const agents = {
    quick: agent({ headless: 'echo Done' }),
    waiting: agent({
      headless: `sh -c 'touch made; until [ -e "${root}/.git/go" ]; do sleep 0.5; done; echo Done'`,
    }),
    lines: agent({ headless: 'yes' }),
    'one-line': agent({ headless: `sh -c "yes | tr -d '\\n'"` }),
    acp: agent({ acp: 'node flood.cjs' }),
  };
  const files = Array.from({ length: size }, (_, n) => [
    `src/${n % 100}/${n}.js`,
    `export const value = ${n};\n`.repeat(40),
  ]);
  const task = '---\ntitle: Work\nstatus: todo\ntype: task\n---\n\n- [ ] Do it\n';
  for (const [path, text] of [
    ...files,
    [
      '.vector/agents.yaml',
      JSON.stringify({ 'instructions-dir': '${system-temp}/vector/instructions', agents }),
    ],
    ['.beans/work-a1--work.md', task],
    ['flood.cjs', ACP_FLOOD],
  ]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.org', '-c', 'gc.auto=0', ...args],
      { cwd: root, stdio: 'pipe' },
    );
  git('init', '-qb', 'main');
  git('add', '.');
  git('commit', '-qm', 'Start');
  const vwb = (...args) => JSON.parse(bench.vwb(root, ['--json', 'run', ...args], { runs: 1 }).stdout);
  return { root, git, vwb, recordOf: id => join(root, '.git/vector-workbench/runs-', `${id}.json`) };
}

function measureStart(bench) {
  const { root, git, vwb } = repository(bench, bench.size);
  const pairs = Array.from({ length: 5 }, (_, n) => {
    const begin = performance.now();
    git('worktree', 'add', '-qb', `plain-${n}`, join(bench.folder(), 'plain'));
    const plainMs = performance.now() - begin;
    const { ms, stdout } = bench.vwb(root, ['--json', 'run', 'start', 'work-a1', '--agent', 'quick'], {
      runs: 1,
    });
    const [{ status }] = vwb('wait', JSON.parse(stdout)[0].id);
    verify(status === 'done', `The run is ${status}.`);
    return { ms, plainMs };
  });
  const plainMs = median(pairs.map(pair => pair.plainMs));
  bench.report('run start', median(pairs.map(({ ms }) => ms)), 'ms', {
    atMost: Math.round(1.5 * plainMs + 500),
    note: `git worktree add takes ${plainMs.toFixed(0)} ms`,
  });
}

async function measureMemory(bench, { vwb, recordOf }) {
  for (const [agent, prints] of [
    ['lines', 'lines'],
    ['one-line', 'one line'],
    ['acp', 'ACP messages'],
  ]) {
    const [{ id }] = vwb('start', '--message', 'Talk', '--agent', agent);
    await sleep(8000);
    verify(vwb('show', id).status === 'running', `The agent that prints ${prints} has ended.`);
    const { pid } = JSON.parse(readFileSync(recordOf(id), 'utf8')).owner;
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
    vwb('discard', id);
    bench.report(`supervisor, with endless ${prints}`, peak, 'MiB', { atMost: 100 });
  }
}

async function measureMany(bench, { root, vwb }) {
  const begin = performance.now();
  const args = [
    `${dist}/bin/vector-workbench.cjs`,
    '--json',
    'run',
    'start',
    '--message',
    'Wait',
    '--agent',
    'waiting',
  ];
  const start = () =>
    promisify(execFile)(process.execPath, args, { cwd: root, env: { ...process.env, ...bench.env } });
  const runs = (await Promise.all(Array.from({ length: AT_ONCE }, start))).map(
    ({ stdout }) => JSON.parse(stdout)[0],
  );
  const running = vwb('list').filter(({ status }) => status === 'running').length;
  writeFileSync(join(root, '.git/go'), '');
  const ended = vwb('wait', ...runs.map(({ id }) => id));
  verify(
    ended.every(({ status }) => status === 'ready'),
    'Not every run is ready.',
  );
  verify(new Set(runs.map(({ port }) => port)).size === AT_ONCE, 'Two runs share their ports.');
  const note = `${((performance.now() - begin) / 1000).toFixed(1)} s from the first start to the last end`;
  bench.report('runs at once', running, 'runs', { atLeast: AT_ONCE, note });
}

function measureList(bench, { root, vwb, recordOf }) {
  const past = readFileSync(recordOf(vwb('list', '--all')[0].id), 'utf8');
  for (let n = 0; n < PAST_RUNS; n++) {
    mkdirSync(recordOf(`run-${n}`).replace(/\.json$/, ''));
    writeFileSync(recordOf(`run-${n}`), JSON.stringify({ ...JSON.parse(past), id: `run-${n}` }));
  }
  for (const flags of [[], ['--all']]) {
    const pairs = Array.from({ length: 9 }, () => [
      bench.vwb(root, ['--json', 'run', 'list', ...flags], { runs: 1 }),
      bench.node(['-e', '0'], { runs: 1 }),
    ]);
    verify(
      JSON.parse(pairs[0][0].stdout).length >= (flags.length > 0 ? PAST_RUNS : AT_ONCE),
      'Runs are missing.',
    );
    const [ours, bare] = [0, 1].map(side => median(pairs.map(pair => pair[side].ms)));
    bench.ratio(`${['run list', ...flags].join(' ')}, against a bare Node start`, ours, bare, 5);
  }
}

export default async function measure(bench) {
  measureStart(bench);
  const small = repository(bench, 100);
  if (process.platform === 'linux') await measureMemory(bench, small);
  await measureMany(bench, small);
  measureList(bench, small);
}
