// Context and drift with one commit for every two items.
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter } from 'node:path';
import { dist } from '../scripts/build/paths.mjs';
import { median, verify } from './support/bench.mjs';

export const scales = true;

const SOURCES = 1000;
let callsAtFirst;
const sourceOf = number => `src/part${number % 20}/module${number % SOURCES}.ts`;
const codeOf = (number, edition) =>
  `export const edition = ${edition};\n${`export const value = ${number};\n`.repeat(60)}`;

/** Every second item cites a file. Each commit changes a file and names an item, and every third also edits one. */
function projectWith(bench, items, commits) {
  const root = bench.workspace({ docs: items / 2, tasks: items / 2 });
  const git = (args, input) => execFileSync('git', args, { cwd: root, input, maxBuffer: 2 ** 30 });
  const paths = ['doc', '.beans'].flatMap(folder =>
    readdirSync(`${root}/${folder}`, { recursive: true })
      .filter(name => /\w-\w.*\.md$/.test(name))
      .map(name => `${folder}/${name}`),
  );
  for (const [index, path] of paths.entries())
    if (index % 2 === 0) appendFileSync(`${root}/${path}`, `\nSee [[${sourceOf(index / 2)}]].\n`);
  for (let number = 0; number < SOURCES; number++) {
    mkdirSync(`${root}/src/part${number % 20}`, { recursive: true });
    writeFileSync(`${root}/${sourceOf(number)}`, codeOf(number, 0));
  }
  git(['init', '-q', '-b', 'main']);
  git(['add', '-A']);
  git([
    '-c',
    'user.name=Bench',
    '-c',
    'user.email=bench@example.org',
    '-c',
    'gc.auto=0',
    'commit',
    '-q',
    '-m',
    'Start',
  ]);
  const data = text => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const idOf = path =>
    path
      .split('/')
      .at(-1)
      .replace(/(--.*)?\.md$/, '');
  const stream = Array.from({ length: commits - 1 }, (_, at) => {
    const item = paths[(at * 7) % paths.length];
    // Half of the files never change.
    const source = at % (SOURCES / 2);
    const edit =
      at % 3 === 0
        ? `M 644 inline ${item}\n${data(`${readFileSync(`${root}/${item}`, 'utf8')}\nEdit ${at}.\n`)}`
        : '';
    return `commit refs/heads/main\ncommitter Bench <bench@example.org> ${1.8e9 + at} +0000\n${data(`Work on ${idOf(item)}`)}${at === 0 ? 'from refs/heads/main^0\n' : ''}M 644 inline ${sourceOf(source)}\n${data(codeOf(source, at + 1))}${edit}`;
  });
  git(['fast-import', '--quiet'], stream.join(''));
  git(['reset', '-q', '--hard']);
  git(['gc', '-q']);
  return { root, ids: paths.map(idOf) };
}

function gitCallsOfDrift(bench, root) {
  const folder = bench.folder();
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  writeFileSync(`${folder}/git`, `#!/bin/sh\necho >> "${folder}/calls"\nexec "${real}" "$@"\n`);
  chmodSync(`${folder}/git`, 0o755);
  const env = { ...process.env, ...bench.env, PATH: folder + delimiter + process.env.PATH };
  execFileSync(process.execPath, [`${dist}/bin/vector-workbench.cjs`, 'drift'], {
    cwd: root,
    env,
    stdio: 'ignore',
  });
  return readFileSync(`${folder}/calls`, 'utf8').length;
}

/** Many memories that each cite one large folder, in which one file has changed. */
function driftOfOneFolder(bench, count) {
  const root = bench.folder();
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.org', '-c', 'gc.auto=0', ...args],
      { cwd: root },
    );
  for (const folder of ['src', '.vector/memory']) mkdirSync(`${root}/${folder}`, { recursive: true });
  for (let number = 0; number < count; number++) {
    writeFileSync(`${root}/src/module${number}.ts`, `export const value = ${number};\n`);
    writeFileSync(`${root}/.vector/memory/m${number}.md`, `---\nfiles: [src]\n---\nLesson ${number}.\n`);
  }
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  appendFileSync(`${root}/src/module0.ts`, '// Changed.\n');
  git('commit', '-qam', 'Change');
  const result = bench.vwb(root, ['drift', '--json']);
  verify(JSON.parse(result.stdout).length === count, 'Not every memory has drifted.');
  return result;
}

export default async function loop(bench) {
  const wide = driftOfOneFolder(bench, bench.size / 4);
  bench.report('drift, with every memory citing one folder of as many files', wide.ms, 'ms', {
    atMost: 2000,
    note: `${bench.size / 4} of each, ${wide.mib.toFixed(0)} MiB`,
  });

  const { root, ids } = projectWith(bench, bench.size, bench.size / 2);
  const calls = gitCallsOfDrift(bench, root);
  bench.report('calls of git by drift', calls, '', { atMost: (callsAtFirst ??= calls) });
  const { ms, mib, stdout } = bench.vwb(root, ['drift', '--json']);
  verify(JSON.parse(stdout).length >= bench.size / 5, 'Too little has drifted.');
  bench.report('drift, warm', ms, 'ms', { atMost: 2000, note: `${JSON.parse(stdout).length} items flagged` });
  const forgetHistory = () => {
    for (const name of readdirSync(bench.env.XDG_CACHE_HOME, { recursive: true }))
      if (name.endsWith('history.log')) rmSync(`${bench.env.XDG_CACHE_HOME}/${name}`);
  };
  const first = bench.vwb(root, ['drift', '--json'], { before: forgetHistory });
  bench.report('drift, reading all history afresh', first.ms, 'ms', { atMost: 2000 });
  const cold = bench.vwb(root, ['drift', '--json'], { runs: 3, before: () => bench.clearCache() });
  verify(cold.stdout === stdout && first.stdout === stdout, 'The cache changed the answer.');
  bench.report('drift, with no cache at all', cold.ms, 'ms');
  bench.report('drift, peak memory', Math.max(mib, first.mib, cold.mib), 'MiB', { atMost: 400 });

  const project = await createRequire(import.meta.url)(`${dist}/testing.cjs`).createProject({
    copyFrom: root,
  });
  try {
    // Until the search index is built, each context reads the decisions to find related ones.
    await project.run('index.update');
    const targets = Array.from({ length: 61 }, (_, at) =>
      at % 3 === 0 ? sourceOf(at * 11) : ids[(at * 163) % ids.length],
    );
    const times = [];
    let listed = 0;
    for (const target of targets) {
      const start = performance.now();
      const { items } = await project.run('context.get', { target });
      times.push(performance.now() - start);
      verify(items.length > 0 || target.startsWith('src/'), `${target} has no context.`);
      listed += items.length;
    }
    verify(listed > 3 * targets.length, 'The contexts are nearly empty.');
    const warm = times.slice(3).sort((a, b) => a - b);
    bench.report('context, warm in process, 95th percentile', warm[Math.floor(warm.length * 0.95)], 'ms', {
      atMost: 100,
      note: `median ${median(warm).toFixed(0)} ms`,
    });
  } finally {
    await project.dispose();
  }
}
