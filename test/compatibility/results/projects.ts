// The projects in which results are recorded. They set every optional field that they can, since only what is seen is pinned.
import { agentsYaml, standInAgent } from '../../support/agents';
import { openProject } from '../../support/project';
import { openSample } from '../sample';

const PLAN = {
  name: 'Drafted',
  tasks: [{ id: 'one', agentRoleDescription: 'Writer', prompt: 'Write.' }],
};

const AGENTS = {
  robo: standInAgent('--no-fetch'),
  broken: standInAgent('--no-fetch --exit=3'),
  planner: { command: "node planner.cjs '<instruction>'", headless: 'node planner.cjs' },
  critic: { command: "node critic.cjs '<instruction>'", headless: 'node critic.cjs' },
};

const VERDICT =
  '### QC VERDICT: FAIL\n### SCORE: 40\n### FEEDBACK:\nThin.\n### ISSUES FOUND:\n- Short\n### REQUIRED FIXES:\n- Say more\n';

const task = (id: string, fields: object, body = 'Work.') => ({
  [`.beans/shop-${id}--${id}.md`]: `---\n${Object.entries({
    title: id,
    status: 'todo',
    type: 'task',
    priority: 'high',
    tags: ['money'],
    created_at: '2026-01-01T00:00:00Z',
    updated_at: '2026-01-01T00:00:00Z',
    order: 'V',
    ...fields,
  })
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join('')}---\n\n${body}\n`,
});

const LINKED = { parent: 'shop-epic', blocking: ['shop-last'], blocked_by: ['shop-oacr'] };

const TASKS = {
  ...task('goal', { type: 'milestone' }),
  ...task('epic', { type: 'epic', parent: 'shop-goal' }),
  ...task('full', LINKED, '- [ ] Round\n\nSee [[rfc-1]] and [[src/pay.txt]].'),
  ...task('twin', LINKED),
  ...task('last', { parent: 'shop-epic', blocked_by: ['shop-side'] }),
  ...task('side', { parent: 'shop-goal' }),
  ...task('free', { type: 'epic' }),
  ...task('kept', { parent: 'shop-free' }),
  ...task('lone', {}),
  ...task('gone', { type: 'feature', status: 'scrapped' }),
  ...task('left', { parent: 'shop-gone' }),
  ...task('idea', { status: 'draft' }),
  ...task('whim', { status: 'draft' }),
  ...task('wish', { ...LINKED, blocking: ['shop-left'], status: 'draft' }),
};

export const MEMORIES = [1, 2, 3]
  .map(day => ({
    id: `port-${day}`,
    content: 'EADDRINUSE: stop the old gateway first.',
    type: 'error',
    episode: `day-${day}`,
    files: ['src/pay.txt'],
    symbols: ['charge'],
    concepts: ['ports'],
    links: ['rfc-1'],
    command: 'npm start',
    exitCode: 1,
  }))
  .map(memory => `${JSON.stringify(memory)}\n`)
  .join('');

/** The stored sample, with stand-in agents, related tasks and files that are at fault. */
export async function openShop() {
  const { project, git } = await openSample({ allowPlugins: false });
  await project.write({
    ...TASKS,
    '.gitignore': '.stand-in/\n',
    '.vector/agents.yaml': agentsYaml(AGENTS, { profiles: { code: ['robo'], all: Object.keys(AGENTS) } }),
    '.vector/checks.yaml': project
      .read('.vector/checks.yaml')
      .replace('checks:\n', "checks:\n  red: { run: exit 1 }\n  messy: { run: 'echo x > made.txt' }\n"),
    'planner.cjs': `require('node:fs').writeFileSync('notes.md', '');\nconsole.log(${JSON.stringify(JSON.stringify(PLAN))});`,
    'critic.cjs': `console.log(${JSON.stringify(VERDICT)});`,
    'memories.jsonl': `${MEMORIES}{}\n`,
    'notes.md': '# Notes\n\n```vector-query\nlimit: many\n```\n',
    'cycle.json': JSON.stringify({ tasks: [{ ...PLAN.tasks[0], dependencies: ['one'] }] }),
    'judged.json': JSON.stringify({
      worktrees: true,
      tasks: [{ ...PLAN.tasks[0], qcRole: 'Editor', reviewAgent: 'critic', maxRetries: 1 }],
    }),
  });
  git('add', '-A');
  git('commit', '-qm', 'Plan');
  return { project, git };
}

/** Makes the RFC, the memory and a task drift, by a change and by a rename. */
export async function moveCode({ project, git }) {
  await project.write({ 'src/pay.txt': `${project.read('src/pay.txt')}Refund too.\n` });
  git('commit', '-qam', 'Refund');
  git('mv', 'src/pay.txt', 'src/charge.txt');
  git('commit', '-qm', 'Rename');
}

export const openEmpty = (files = {}) => openProject({ files });
