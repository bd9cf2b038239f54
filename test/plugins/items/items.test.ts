import { readFileSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { copyWritable } from '../../../src/testing/fixtures';
import { LOOP_FILES, openLoop, review, rfc, rfcPath, task, taskPath } from '../../support/loop';
import { connectMcp, vwb } from '../../support/programs';
import { repository } from '../../support/project';

const TYPES = `${LOOP_FILES['.vector/document-types.yaml']}  task:
    layout: status
    code-width: 3
    statuses: [todo, in-progress, shipped, cancelled]
    phases: { shipped: done }
`;
const planPath = status => `doc/task/${status}/task-001-plan.md`;
const plan = (body, more = '') => ({
  '.vector/document-types.yaml': TYPES,
  [planPath('todo')]:
    `---\nid: task-001-plan\ntype: task\ncode: "001"\nslug: plan\ntitle: Plan\ndescription: A plan.\nstatus: todo # soon\ncreated: 2026-01-01\ntags: []\n${more}---\n\n${body}\n`,
});
const gate = entry => ({ '.vector/checks.yaml': `gates:\n  - ${entry}\n` });
const gateProblems = async run =>
  (await run('validate')).problems.filter(({ rule }) => rule.startsWith('gate'));
const problemsOf = async (run, wanted) =>
  (await run('validate')).problems
    .filter(({ rule }) => rule === wanted)
    .map(({ line, severity, message }) => `${line} ${severity}: ${message}`);
const ids = rows => rows.map(({ id }) => id);

describe('items', () => {
  it('say what they mean, whatever their kind', async () => {
    const { run } = await openLoop({
      ...rfc(1, 'In force.'),
      ...rfc(2, 'Gone.', { status: 'rejected' }),
      ...plan('- [x] One\n- [ ] Two'),
      ...task('a', '', { status: 'in-progress' }),
      ...review('work', { body: 'Why?' }),
      '.vector/memory/mem-1.md': '---\ntype: learning\n---\nRound half up.\n',
    });
    const rows = await run('item.list');
    expect(Object.fromEntries(rows.map(({ id, role, phase }) => [id, `${role} ${phase}`]))).toEqual({
      'rfc-001-topic': 'decision done',
      'rfc-002-topic': 'decision dropped',
      'task-001-plan': 'task open',
      'shop-a': 'task active',
      'work_main/t1': 'thread open',
      'mem-1': 'note done',
    });
    expect(await run('item.show', { id: 'task-1' })).toMatchObject({
      progress: { done: 1, total: 2 },
      content: expect.stringContaining('- [ ] Two'),
    });
    expect(await run('item.show', { id: 'work_main/1' })).toMatchObject({ content: 'Why?' });
    expect(ids(await run('item.list', { role: 'task', phase: 'open' }))).toEqual(['task-001-plan']);
    await expect(run('item.list', { kind: 'tsak' })).rejects.toThrow('Did you mean "task"');
  });

  it('are blocked by each entry of a comma list, and report one that names nothing', async () => {
    const { run } = await openLoop({
      ...plan('', 'blocked_by: rfc-9, shop-a\nparent: none\n'),
      ...task('a'),
      ...rfc(1, '', { more: 'supersedes: [rfc-8]\n' }),
    });
    expect(ids(await run('item.list', { ready: true }))).toEqual(['shop-a']);
    expect(await problemsOf(run, 'broken-link')).toEqual([
      '11 warning: "supersedes" names rfc-8, and there is no such item.',
      '11 warning: "blocked_by" names rfc-9, and there is no such item.',
    ]);
  });

  it('are ready by links across kinds', async () => {
    const { run } = await openLoop({
      ...plan('', 'blocked_by: [shop-a]\n'),
      ...task('a'),
      ...task('b', '', { status: 'draft' }),
      ...task('e', '', { type: 'epic', status: 'scrapped' }),
      ...task('c', '', { more: 'parent: shop-e\n' }),
    });
    expect(ids(await run('item.list', { ready: true }))).toEqual(['shop-a']);
    expect(await run('item.status', { id: 'a', status: 'done' })).toMatchObject({ status: 'completed' });
    expect(ids(await run('item.list', { ready: true }))).toEqual(['task-001-plan']);
  });

  it('take a status or a phase on the command line and over MCP, and keep their other bytes', async () => {
    const { project } = await openLoop({ ...plan('Text.'), ...rfc(1, '') });
    const before = project.read(planPath('todo'));
    const { json } = await vwb(project, ['item', 'status', 'task-1', 'done', '--json']);
    expect(json).toMatchObject({ status: 'shipped', phase: 'done', path: planPath('shipped') });
    expect(project.read(planPath('shipped'))).toBe(before.replace('status: todo', 'status: shipped'));
    await (await connectMcp(project)).call('item_status', { id: 'rfc-1', status: 'Rejected' });
    expect(project.read(rfcPath(1, 'rejected'))).toContain('status: rejected');
    const refused = await vwb(project, ['item', 'status', 'rfc-1', 'drfat', '--json']);
    expect(refused.json.error).toMatchObject({
      code: 'unknown-status',
      message: expect.stringContaining('"draft"'),
    });
  });

  it('are both listed when they share an id, and neither is changed', async () => {
    const { run } = await openLoop({ ...task('a'), '.beans/shop-a--twin.md': task('a')[taskPath('a')] });
    expect(ids(await run('item.list'))).toEqual(['shop-a', 'shop-a']);
    await expect(run('item.status', { id: 'shop-a', status: 'done' })).rejects.toThrow(/twin.*work/);
  });
});

describe('a gate on tasks', () => {
  it.each(['completed', 'done'])('with the status %s guards every kind of task', async status => {
    const { run } = await openLoop({
      ...plan('- [ ] One'),
      ...task('a', '- [ ] One'),
      ...gate(`{ kind: task, status: ${status}, require: [checklist] }`),
    });
    for (const id of ['task-1', 'shop-a'])
      await expect(run('item.status', { id, status: 'done' })).rejects.toMatchObject({
        code: 'gate-refused',
      });
    expect(await gateProblems(run)).toEqual([]);
  });

  it.each(['[~] One', '[-] One', '[/] One', '[] One', '[ ]One', '[ x] One', '[ ]* One'])(
    'takes "%s" for unticked',
    async box => {
      const { run } = await openLoop({
        ...task('a', `- [X] Zero\n- ${box}\n- [x](https://example.com)`, { type: 'bug' }),
        ...gate('{ kind: task, type: Bug, status: completed, require: [checklist] }'),
      });
      await expect(run('item.status', { id: 'shop-a', status: 'done' })).rejects.toThrow('1 of 2 unticked');
    },
  );

  it('refuses finished work while its file is in conflict, and reports a file that is misnamed', async () => {
    const { project, run } = await openLoop({ ...task('a'), '.vector/checks.yaml': 'gates: []\n' });
    await run('item.status', { id: 'shop-a', status: 'active' });
    await project.write({ '.vector/checks.yaml': '<<<<<<< HEAD\ngates: []\n=======\n>>>>>>> other\n' });
    const refusal = { code: 'checks-config' };
    await expect(run('item.status', { id: 'shop-a', status: 'done' })).rejects.toMatchObject(refusal);
    await expect(run('task.create', { title: 'Done', status: 'completed' })).rejects.toMatchObject(refusal);
    await project.write({ '.vector/checks.yaml': null, '.vector/checks.yml': 'gates: []\n' });
    expect((await run('validate')).problems.filter(({ path }) => path.includes('checks'))).toMatchObject([
      { path: '.vector/checks.yml', severity: 'warning' },
    ]);
  });

  it('runs its checks with the agent launcher off', async () => {
    const { run } = await openLoop({
      '.vector/workbench.yaml': 'plugins:\n  agent-launcher: false\n',
      '.vector/checks.yaml': 'checks:\n  unit: { run: echo fine }\n',
    });
    expect(await run('check.run', { name: 'unit' })).toMatchObject({ passed: true, output: 'fine\n' });
  });
});

describe("a team's own kind", () => {
  const EXAMPLE = `${repository}examples/plugins/incidents`;
  const INCIDENT = 'incidents/inc-1.md';

  async function open() {
    const opened = await openLoop(
      {
        ...rfc(1, 'Charge once.'),
        [INCIDENT]:
          '---\nstatus: new\n---\n# Charged twice\n\nIn `src/pay.ts`, against [[rfc-1]].\n\n## Next\n\nAdd a key.\n',
        'query.md': '```vector-query\nrole: task\nphase: open\n```\n',
        ...gate('{ kind: incident, status: closed, require: [incidents.cause] }'),
      },
      { allowPlugins: true },
    );
    copyWritable(EXAMPLE, `${opened.project.root}/.vector/plugins/incidents`);
    await opened.commit();
    return opened;
  }

  it('fits in 120 lines', () => {
    const text = readdirSync(EXAMPLE)
      .map(name => readFileSync(`${EXAMPLE}/${name}`, 'utf8'))
      .join('');
    expect(text.split('\n').length).toBeLessThan(120);
  });

  it('has the phases that it declares, whatever its words', async () => {
    const { project, run } = await open();
    const index = '.vector/plugins/incidents/index.js';
    const statuses = "[{ name: 'new', phase: 'open' }, { name: 'mitigated', phase: 'done' }]";
    await project.write({ [index]: project.read(index).replace(/(?<=const statuses = ).*/, statuses) });
    await project.write({ '.vector/checks.yaml': null });
    await run('item.status', { id: 'inc-1', status: 'done' });
    expect(await run('item.list', { kind: 'incident' })).toMatchObject([
      { status: 'mitigated', phase: 'done' },
    ]);
    expect(await run('item.list', { kind: 'incident', ready: true })).toEqual([]);
  });

  it('takes part in context, drift, queries and new tasks', async () => {
    const { project, run, commit } = await open();
    expect(ids((await run('context.get', { target: 'inc-1' })).items)).toEqual(['inc-1', 'rfc-001-topic']);
    expect(ids((await run('context.get', { target: 'src/pay.ts' })).items)).toContain('inc-1');
    expect((await project.render('query.md')).html).toContain('Charged twice');
    expect((await run('task.from', { source: 'inc-1#next' })).bean.title).toBe('Next');
    expect(await run('drift.list')).toEqual([]);
    await commit({ 'src/pay.ts': 'export const rate = 2;\n' });
    expect(ids(await run('drift.list'))).toEqual(['inc-1']);
  });

  it('is warned of fields that name nothing', async () => {
    const { project, run } = await open();
    await project.write({ [INCIDENT]: '---\nparent: inc-9\nfiles: [src/pya.ts]\n---\n# Charged twice\n' });
    expect(await problemsOf(run, 'broken-link')).toEqual([expect.stringMatching(/^2 warning.*inc-9/)]);
    expect(await problemsOf(run, 'missing-file')).toEqual([expect.stringMatching(/^3 warning.*pya/)]);
  });

  it('is gated by a requirement of its own', async () => {
    const { project, run } = await open();
    const close = () => run('item.status', { id: 'inc-1', status: 'done' });
    await expect(close()).rejects.toThrow('it has no section "Cause"');
    await project.write({ [INCIDENT]: `${project.read(INCIDENT)}\n## Cause\n\nA retry.\n` });
    expect(await close()).toMatchObject({ status: 'closed' });
    expect(await gateProblems(run)).toEqual([]);
    await project.write({ '.vector/plugins/incidents/plugin.json': null });
    expect(await gateProblems(run)).toContainEqual(expect.objectContaining({ rule: 'gate-config' }));
  });
});

it('says of an item that is not UTF-8 how to save it', async () => {
  const { project, run } = await openLoop(rfc(1, 'Cents.'));
  await project.write({ [rfcPath(1)]: Buffer.from(`${project.read(rfcPath(1))}café`, 'latin1') });
  await expect(run('item.show', { id: 'rfc-1' })).rejects.toThrow(/rfc-.*Save it as UTF-8/);
});
