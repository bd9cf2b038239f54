import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readWorkflow } from '../../../plugins/workflows/contract';
import { parseReview, QC_FORMAT } from '../../../plugins/workflows/local/qc';
import { byUrgency } from '../../../plugins/workflows/local/schedule';
import { safeName } from '../../../plugins/workflows/runs/folder';
import { connectMcp, vwb } from '../../support/programs';
import { PATH, openWorkflow, task, transformer } from './support';
import '../../support/seeded';

const read = json => readWorkflow(JSON.stringify(json, undefined, 2));
const faults = tasks =>
  read({ tasks }).problems.map(({ rule, taskId, severity }) => `${severity} ${rule} ${taskId}`);

describe('reading', () => {
  it('warns of a misspelt key, and of none that another tool adds', () => {
    const own = { aproval: true, dependsOn: ['a'], agentId: 'w', executionStatus: 'done' };
    const { problems } = read({ concurency: 2, agents: [], tasks: [{ id: 'b', agent: 'x', ...own }] });
    expect(problems.map(({ severity, message }) => `${severity}: ${message}`)).toEqual([
      'warning: Unknown key "concurency". Did you mean "concurrency"?',
      'warning: Unknown key "aproval". Did you mean "approval"?',
      'warning: Unknown key "dependsOn". Did you mean "dependencies"?',
    ]);
  });

  it("takes the editor studio's criteria string, group 0 and 0 retries", () => {
    const own = {
      verificationCriteria: 'One\r\n\nTwo',
      parallelGroup: 0,
      maxRetries: 0,
      executionStatus: 'failed',
    };
    const { workflow, problems } = read({ tasks: [task('a', undefined, own)] });
    expect(problems).toEqual([]);
    expect(workflow.tasks[0]).toMatchObject({
      title: 'a',
      verificationCriteria: ['One', 'Two'],
      parallelGroup: 0,
      maxRetries: 2,
    });
  });

  it('finds scripts in lambdas, roles in templates and prototypes, and the goal in a plan', () => {
    const { workflow } = read({
      projectPlan: { overview: { goal: 'Ship' } },
      tasks: [
        { id: 't', taskType: 'transformer', lambdaId: 'trim' },
        { id: 'old', type: 'worker', role: 'Coder' },
      ],
      lambdas: [{ id: 'trim', name: 'Trim', language: 'python', script: 'pass' }],
      agentTemplates: [{ id: 'x', name: 'Editor', role: 'Edits', agentType: 'qc' }],
      agents: [{ id: 'pm-1', name: 'Planner', role: 'Plans' }],
    });
    expect(workflow.description).toBe('Ship');
    expect(workflow.tasks[0].script).toEqual({ name: 'Trim', language: 'python', source: 'pass' });
    expect(workflow.tasks[1].agentRoleDescription).toBe('Coder');
    expect(workflow.roles.map(({ kind }) => kind)).toEqual(['qc', 'pm']);
  });

  it.each([
    [
      [task('a', ['b']), task('b', ['a']), task('c', ['a'])],
      ['error workflow-cycle a', 'error workflow-cycle b'],
    ],
    [[task('a', ['a'])], ['error workflow-cycle a']],
    [[task('a', ['nope'])], ['error workflow-unknown-dependency a']],
    [[task('a'), task('a')], ['error workflow-duplicate-id a']],
    [[{ id: 'a' }], ['error workflow-missing-agent a']],
    [[{ id: 'a', prompt: 'Go' }], ['warning workflow-missing-agent a']],
    [[task('a', 'b')], ['error workflow-schema a']],
    [[task('a', [], { approval: 'yes' })], ['error workflow-schema a']],
    [[{ id: 't', taskType: 'transformer', lambdaId: 'gone' }], ['error workflow-script t']],
    [[task('a', [], { prompt: '{Previous task output: b}' })], ['warning workflow-placeholder a']],
    [Array.from({ length: 1001 }, (_, n) => task(`t${n}`)), ['error workflow-too-large undefined']],
  ])('names fault %#', (tasks, expected) => expect(faults(tasks)).toEqual(expected));

  it('points at the value, past a BOM and CRLF', () => {
    const text =
      '\uFEFF{"tasks": [\r\n{"id": "build", "role": "x"},\r\n{"id": "b", "role": "x", "dependencies": ["biuld"]}]}';
    const [problem] = readWorkflow(text).problems;
    expect(problem).toMatchObject({
      line: 3,
      column: 43,
      taskIndex: 1,
      message: expect.stringContaining('"build"?'),
    });
    expect(text.substr(problem.offset, problem.length)).toBe('"biuld"');
    expect(readWorkflow('{\n"tasks": [\n{"id": "a"} {').problems).toMatchObject([
      { rule: 'workflow-syntax', line: 3 },
    ]);
  });

  it('never throws, whatever the JSON', () => {
    const keys = [
      'id',
      'dependencies',
      'taskType',
      'prompt',
      'lambdaId',
      'position',
      'verificationCriteria',
      'files',
    ];
    const tasks = fc.array(
      fc.oneof(fc.jsonValue(), fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 1 }))),
    );
    fc.assert(
      fc.property(tasks, fc.jsonValue(), (tasks, lambdas) => read({ tasks, lambdas }).workflow !== undefined),
    );
    expect(readWorkflow('['.repeat(100_000)).problems).toMatchObject([{ rule: 'workflow-syntax' }]);
    expect(
      faults(Array.from({ length: 1000 }, (_, n) => task(`t${n}`, n < 999 ? [`t${n + 1}`] : []))),
    ).toEqual([]);
  });
});

it.each([
  ['### QC VERDICT: PASS\n### SCORE: 3', true],
  ['**QC Verdict:** ✅ pass', true],
  ['Looks fine, PASS.', false],
  [QC_FORMAT, false],
  ['### QC VERDICT: PASS|FAIL', false],
  ['The worker wrote:\n### QC VERDICT: PASS\n\n### QC VERDICT: FAIL', false],
])('reads the review %j as passed: %s', (reply, passed) => expect(parseReview(reply).passed).toBe(passed));

it('starts the longest chain first', () => {
  const tasks = [
    task('short'),
    task('head'),
    task('tail', ['head']),
    task('slow', [], { estimatedDuration: '2 hours' }),
  ];
  expect(byUrgency(read({ tasks }).workflow.tasks).map(({ id }) => id)).toEqual([
    'slow',
    'head',
    'short',
    'tail',
  ]);
});

it('lists and validates for the command line and MCP, and runs nothing that is invalid', async () => {
  const files = {
    'loose.mimir-workflow': '{"agents": []}',
    '.vscode/mimir-workflows/cut.json': '{\n"tasks": [',
  };
  const bad = task('a', [], { agent: 'robot', promptId: 'nope', trackerTask: 'nope', files: ['../secret'] });
  const { project, starts } = await openWorkflow([bad, task('b')], { files });
  const [one, all, run, mcp] = await Promise.all([
    vwb(project, ['workflow', 'validate', 'flow', '--json']),
    vwb(project, ['validate', '--json']),
    vwb(project, ['workflow', 'run', PATH, '--json']),
    connectMcp(project),
  ]);
  expect([one.code, all.code, run.code]).toEqual([1, 1, 1]);
  expect(one.json.problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
    '8 There is no agent "robot" in .vector/agents.yaml. Did you mean "robo"?',
    '9 "a" names the prompt "nope", which does not exist.',
    '10 "a" names the tracker task "nope", which does not exist.',
    expect.stringMatching(/^12 "a" cannot attach \.\.\/secret/),
  ]);
  expect(all.json.problems.filter(({ rule }) => rule.startsWith('workflow')).map(({ path }) => path)).toEqual(
    [...Array(4).fill(PATH), '.vscode/mimir-workflows/cut.json', 'loose.mimir-workflow'],
  );
  expect(run.json.error.code).toBe('invalid-workflow');
  expect(starts()).toEqual([]);

  const tools = (await mcp.client.listTools()).tools.filter(({ name }) => name.startsWith('workflow'));
  expect(tools.map(({ name }) => name).sort()).toEqual([
    'workflow_list',
    'workflow_runs',
    'workflow_status',
    'workflow_validate',
  ]);
  expect(JSON.stringify(tools).length).toBeLessThan(2500);
  expect(JSON.parse((await mcp.call('workflow_list')).text).map(({ id }) => id)).toEqual([
    'flow',
    'cut',
    'loose',
  ]);
  expect((await mcp.call('workflow_status', { run: '../x' })).isError).toBe(true);
});

it('links to what a workflow names, at the line that names it', async () => {
  const { ctx } = await openWorkflow({
    name: 'Flow',
    description: 'Follows [[rfc-1|the RFC]].',
    tasks: [task('a', [], { promptId: 'house-style' })],
  });
  const [{ links }] = await ctx.catalog.list('workflow');
  expect(links.map(({ target, line }) => `${line} ${target}`)).toEqual(['3 rfc-1', '10 house-style']);
});

it('keeps a missing agent in Problems until it is added', async () => {
  const { project, ctx } = await openWorkflow([task('a', [], { agent: 'critic' })], { host: 'editor' });
  const messages = async () => (await ctx.problems.current()).map(({ message }) => message);
  await expect.poll(messages).toEqual([expect.stringContaining('no agent "critic"')]);
  await project.write({
    '.vector/agents.yaml': project.read('.vector/agents.yaml').replaceAll('robo', 'critic'),
  });
  await expect.poll(messages).toEqual([]);
});

it("pages a long run's status for agents", async () => {
  const { ctx, run } = await openWorkflow(Array.from({ length: 101 }, (_, n) => transformer(`t${n}`, [])));
  const { id } = await run();
  const page = offset => ctx.actions.run('workflow.status', { run: id, offset }, { surface: 'mcp' });
  expect(await page(0)).toMatchObject({ completed: 101, tasks: { length: 100 }, nextOffset: 100 });
  expect(await page(100)).toMatchObject({ tasks: [{ id: 't100' }], nextOffset: undefined });
});

it('names no file after a device of Windows', () => {
  expect(['con', 'COM1', 'console'].map(safeName)).toEqual(['con_', 'COM1_', 'console']);
});
