import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml } from '../../support/agents';
import { repositoryIn } from '../../support/git';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';

const script = fileURLToPath(new URL('scripted-agent.mjs', import.meta.url));

/** `robo` is headless, and `talker` speaks ACP. Both log to `log`. */
export function scriptedAgents(log: string) {
  const start = `"${process.execPath}" "${script}" --log "${log}"`;
  const command = `${start} '<instruction>'`;
  return { robo: { command, headless: start }, talker: { command, acp: `${start} --acp` } };
}

export const jsonLinesOf = file =>
  existsSync(file)
    ? readFileSync(file, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map(line => JSON.parse(line))
    : [];

export const taskFile = (title: string, body = '', fields = '') =>
  `---\ntitle: ${title}\nstatus: todo\ntype: task\n${fields}---\n\n${body}\n`;

export const TASK = '.beans/shop-a1--round.md';
export const TICK = `sed -i.bak 's/\\[ \\]/[x]/' ${TASK} && rm ${TASK}.bak`;

export const GATED = {
  '.vector/checks.yaml':
    "checks:\n  unit: { run: 'sh check.sh' }\ngates:\n  - { kind: task, status: completed, require: [checklist, threads-resolved, 'check:unit'] }\n",
  'check.sh': 'if grep broken *.txt; then echo "on port $VECTOR_PORT of $VECTOR_RUN"; exit 1; fi\n',
};

function recordsIn(top: string) {
  const home = join(top, '.git/vector-workbench');
  const files = existsSync(home) ? readdirSync(home, { recursive: true }).map(String) : [];
  return files.filter(name => /run-\w+\.json$/.test(name)).flatMap(name => jsonLinesOf(join(home, name)));
}

export const recordOf = (top: string, run: string) => recordsIn(top).find(({ id }) => id === run);

/** The processes that look after the runs of a repository. */
export function ownersIn(top: string) {
  return new Map(recordsIn(top).flatMap(({ id, owner }) => (owner ? [[id, owner.pid]] : [])));
}

/** A repository with one commit, the task `shop-a1` and the scripted agents. Every command is a real process. */
export async function openRuns(files = {}, { folder = '', hasGit = true } = {}) {
  const project = await openProject({ only: true });
  const top = project.root;
  const root = join(top, folder);
  const log = join(top, '../agents.jsonl');
  const all = {
    '.beans.yml': 'beans:\n  prefix: shop-\n',
    [TASK]: taskFile('Round the tax', '- [ ] Round it'),
    '.vector/agents.yaml': agentsYaml(scriptedAgents(log)),
    '.gitignore': '.env\n',
    'tax.txt': 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n',
    'other.txt': 'other\n',
    ...files,
  };
  const repository = hasGit ? repositoryIn(top) : undefined;
  const inFolder = changes =>
    Object.fromEntries(Object.entries(changes).map(([path, text]) => [join(folder, path), text]));
  if (repository) repository.commit(inFolder(all));
  else writeFiles(root, all);

  const attempt = (args: string[], options = {}) =>
    vwb(project, ['--json', ...args], { cwd: root, ...options });
  async function ok(...args: string[]) {
    const { code, json, stdout, stderr } = await attempt(args);
    expect(code, stdout + stderr).toBe(0);
    return json;
  }
  const wait = async id => (await ok('run', 'wait', id, '--timeout', '90'))[0];
  const begin = async (order, ...args) =>
    (
      await ok(
        'run',
        'start',
        '--message',
        order,
        ...(args.includes('--agent') ? [] : ['--agent', 'robo']),
        ...args,
      )
    )[0];
  onTestFinished(async () => {
    for (const id of ownersIn(top).keys()) await attempt(['run', 'stop', id]);
  });
  return {
    project,
    root,
    git: repository?.git,
    commit: changes => repository.commit(inFolder(changes)),
    write: changes => writeFiles(root, changes),
    read: path => readFileSync(join(root, path), 'utf8'),
    attempt,
    ok,
    wait,
    begin,
    /** Starts a run whose agent does `line`, and waits for it. */
    work: async (line, ...args) => wait((await begin(`do: ${line}`, ...args)).id),
    send: async (id, ...text) => wait((await ok('run', 'send', id, ...text)).id),
    async refusal(...args: string[]) {
      const { code, json, stderr } = await attempt(args);
      expect(code, JSON.stringify(json) + stderr).toBe(1);
      return json.error;
    },
    changed: async id => (await ok('run', 'diff', id)).files.map(({ path, status }) => `${status} ${path}`),
    ready: async () => (await ok('task', 'list', '--ready')).map(({ id }) => id),
    turns: () => jsonLinesOf(log),
    /** All that a refused merge must leave as it is. */
    checkout: () =>
      ['rev-parse HEAD', 'status --porcelain --ignored', 'diff', 'diff --cached'].map(line =>
        repository.git(...line.split(' ')),
      ),
  };
}
