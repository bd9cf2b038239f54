import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { agentsYaml, promptVault } from '../../support/agents';
import { vwb } from '../../support/programs';
import { PATH, isAlive, openWorkflow, statusesOf, task, transformer } from './support';

const FAIL = {
  print: '### QC VERDICT: FAIL\n### SCORE: 40\n### FEEDBACK:\nToo short.\n### REQUIRED FIXES:\n- Add dates',
};
const PASS = { print: '### QC VERDICT: PASS\n### SCORE: 90' };

describe('agent tasks', () => {
  it('hands on outputs as data, in place or in front', async () => {
    const tricky = '$& $(touch pwned) #{title} {Previous task output: b}';
    const last = task('c', ['a', 'b'], { prompt: 'Use <{Previous task output: a}>.' });
    const { run, starts, project } = await openWorkflow([last, task('a'), task('b')], {
      plan: { a: { print: tricky } },
    });
    expect((await run()).status).toBe('completed');
    expect(starts('c')[0].prompt).toContain(`(b)\n\noutput of b\n\n## Instructions\n\nUse <${tricky}>.`);
    expect(existsSync(`${project.root}/pwned`)).toBe(false);
  });

  it("feeds a rejection back, and uses each task's own agents", async () => {
    const reviewed = task('a', [], {
      qcRole: 'Editor',
      verificationCriteria: ['Has dates'],
      reviewAgent: 'critic',
    });
    const plan = { a: [{ print: 'first' }, { print: 'second' }], 'a qc': [FAIL, PASS] };
    const { run, starts, outputOf } = await openWorkflow([reviewed], { plan, agents: ['robo', 'critic'] });
    await expect(run()).rejects.toThrow('Choose one with --agent');
    const result = await run({ agent: 'robo' });
    expect(result.tasks).toMatchObject([
      { status: 'completed', attempts: 2, qc: { passed: true, score: 90 } },
    ]);
    expect(starts().map(({ name }) => name)).toEqual(['robo', 'critic', 'robo', 'critic']);
    expect(starts('a qc')[0].prompt).toMatch(/Editor[^]*Has dates[^]*first/);
    expect(starts('a')[1].prompt).toMatch(/Too short[^]*Add dates/);
    expect(await outputOf(result, 'a')).toBe('second');
  });

  it('keeps the commands that it started with, whatever an agent writes to agents.yaml', async () => {
    const plan = {
      a: {
        write: {
          '.vector/agents.yaml': agentsYaml({ robo: { command: "x '<instruction>'", headless: 'exit 9' } }),
        },
      },
    };
    const { run, starts } = await openWorkflow([task('a'), task('b', ['a'])], { plan });
    expect([(await run()).status, starts().length]).toEqual(['completed', 2]);
  });

  it('skips only the dependents of a failure, and resumes from there', async () => {
    const tasks = [
      task('a', [], { qcRole: 'Editor', maxRetries: 3 }),
      task('b', ['a']),
      task('c', ['b']),
      task('d'),
    ];
    const plan = { a: [{ exit: 3, complain: 'boom' }, {}], 'a qc': [FAIL, FAIL, PASS] };
    const { project, workflows, starts, ctx } = await openWorkflow(tasks, { plan });
    const first = await vwb(project, ['workflow', 'run', PATH, '--json']);
    const { id } = first.json;
    expect([first.code, first.json.status, first.json.tasks[0].attempts]).toEqual([1, 'failed', 3]);
    expect(first.stderr).toContain(`Started ${id}`);
    expect(statusesOf(first.json)).toEqual({ a: 'failed', b: 'skipped', c: 'skipped', d: 'completed' });
    expect(await workflows.readDeliverable(id, 'a-FAILURE-REPORT.md')).toContain('Add dates');
    expect(await workflows.log(id)).toContain('[a] The agent ended with exit code 3: boom');

    rmSync(`${project.root}/${PATH}`);
    const second = await vwb(project, ['workflow', 'resume', id]);
    expect((second.stderr + second.stdout).match(/\d+ of \d+ tasks completed/g)).toHaveLength(1);
    expect([second.code, starts('d').length]).toEqual([0, 1]);
    expect((await workflows.deliverables(id)).map(({ name }) => name)).toEqual(
      [...'abcd'].map(n => `${n}-output.md`),
    );
    await project.write({});
    expect(await ctx.catalog.list('run')).toMatchObject([
      { id, status: 'completed', data: { workflow: PATH } },
    ]);
  });

  it('gives the agent a governed prompt, a tracker task and attached files', async () => {
    const files = {
      ...promptVault,
      'doc/prompts/prompts-00003-fix.md': 'Fix #{task} well.\n',
      '.beans.yml': 'beans:\n  prefix: shop-\n',
      '.beans/shop-ab12--tax.md': '---\ntitle: Tax\nstatus: todo\n---\nRound half up.\n',
    };
    const own = { id: 'a', promptId: 'prompts-00003-fix', trackerTask: 'shop-ab12', files: ['.beans.yml'] };
    const { run, starts, ctx } = await openWorkflow([own], { files });
    await run();
    expect(starts('a')[0].prompt).toMatch(/Fix shop-ab12 well[^]*Round half up[^]*- \.beans\.yml/);
    const [tracked] = await ctx.catalog.find('task:shop-ab12');
    expect((await ctx.catalog.linksTo(tracked)).map(({ from }) => from.key)).toEqual(['workflow:flow']);
  });

  it("works on another tool's task, and ticks its box", async () => {
    const path = '.kiro/specs/login/tasks.md';
    const { run, starts, project } = await openWorkflow([{ id: 'a', trackerTask: 'login/1' }], {
      files: { [path]: '- [ ] 1. Hash the password\n- [ ] 2. Other\n' },
    });
    expect((await run()).status).toBe('completed');
    expect(starts('a')[0].prompt).toContain('Hash the password');
    expect(project.read(path)).toBe('- [x] 1. Hash the password\n- [ ] 2. Other\n');
  });

  it("gives the agent a task's context and success criteria, and ignores other shapes of them", async () => {
    const { run, starts } = await openWorkflow([
      task('a', [], { context: 'We use Node.', successCriteria: ['It builds', 7] }),
      task('b', [], { context: { any: 'thing' }, successCriteria: null }),
    ]);
    await run();
    expect(starts('a')[0].prompt).toContain(
      'Do a.\n\n## Context\n\nWe use Node.\n\n## Success criteria\n\n- It builds\n\n',
    );
    expect(starts('b')[0].prompt).not.toMatch(/Context|Success/);
  });

  it('bounds endless output, and never takes an id for a path', async () => {
    const { run, workflows, project } = await openWorkflow([task('../../A'), task('a')], {
      plan: { A: { flood: 30 } },
    });
    let logged = 0;
    workflows.events$.subscribe(({ text = '' }) => (logged += text.length));
    const { id } = await run();
    const [flood, other] = await workflows.deliverables(id);
    expect([flood.name, other.name]).toEqual(['A-output.md', 'a-2-output.md']);
    expect(Math.max(flood.size, logged)).toBeLessThan(2 ** 20 + 1000);
    expect(await workflows.readDeliverable(id, flood.name)).toMatch(
      /^\[The start of this output was cut off/,
    );
    await expect(workflows.readDeliverable(id, '../run.json')).rejects.toMatchObject({ code: 'not-found' });
    symlinkSync(`${project.root}/${PATH}`, `${project.root}/.vector/runs/${id}/cancel`);
    await expect(workflows.log(id)).rejects.toMatchObject({ code: 'broken-run' });
  });
});

describe('stopping', () => {
  const hanging = { a: [{ child: true, until: 'never' }, {}] };

  it('ends the process tree at the time limit', async () => {
    const { run, starts } = await openWorkflow([task('a', [], { timeout: 1.5, maxRetries: 1 })], {
      plan: hanging,
    });
    expect((await run()).tasks).toMatchObject([
      { status: 'failed', error: expect.stringContaining('time limit of 1.5 s') },
    ]);
    await expect.poll(() => starts()[0].pids.filter(isAlive)).toEqual([]);
  });

  it("cancels another process's run, which cannot be resumed while it goes on", async () => {
    const { project, workflows, starts } = await openWorkflow([task('a'), task('b', ['a'])], {
      plan: hanging,
    });
    const running = vwb(project, ['workflow', 'run', PATH, '--json']);
    await expect.poll(() => starts().length).toBe(1);
    const [{ id, status }] = await workflows.history();
    expect(status).toBe('running');
    await expect(workflows.resume(id)).rejects.toMatchObject({ code: 'busy' });
    await workflows.cancel(id);
    const { code, json } = await running;
    expect([code, json.status, statusesOf(json)]).toEqual([
      1,
      'cancelled',
      { a: 'cancelled', b: 'cancelled' },
    ]);
    await expect.poll(() => starts()[0].pids.filter(isAlive)).toEqual([]);
    expect((await vwb(project, ['workflow', 'cancel', id])).stdout).toBe(`${id} had already ended.\n`);
  });

  it('lists a run as interrupted once its process is killed, though no file changes', async () => {
    const { project, ctx, starts } = await openWorkflow([task('a')], { plan: hanging, host: 'editor' });
    const running = vwb(project, ['workflow', 'run', PATH]);
    await expect.poll(() => starts().length).toBe(1);
    const runs = () => ctx.catalog.list('run');
    await expect.poll(runs).toMatchObject([{ status: 'running' }]);
    const [{ id }] = await runs();
    process.kill(JSON.parse(project.read(`.vector/runs/${id}/owner.json`)).pid, 'SIGKILL');
    await running;
    await expect.poll(runs).toMatchObject([{ status: 'interrupted' }]);
  });

  it('leaves a run resumable when its host closes, and runs a task again whose output was lost', async () => {
    const { project, workflows, starts } = await openWorkflow([task('z'), task('a', ['z'])], {
      plan: hanging,
    });
    const { id } = await workflows.start(PATH);
    await expect.poll(() => starts().length).toBe(2);
    await project.reopen();
    const state = await project.run('workflow.status', { run: id });
    expect([state.status, statusesOf(state)]).toEqual(['interrupted', { z: 'completed', a: 'pending' }]);
    writeFileSync(`${project.root}/.vector/runs/${id}/deliverables/z-output.md`, '');
    writeFileSync(`${project.root}/.vector/runs/${id}/tasks.jsonl`, '{"id":"a","sta', { flag: 'a' });
    expect((await project.run('workflow.resume', { run: id })).status).toBe('completed');
    expect(starts('z')).toHaveLength(2);
  });
});

describe('approval', () => {
  const tasks = [task('a'), task('ship', ['a'], { approval: true }), task('tell', ['ship']), task('other')];

  it('waits in the editor while other tasks go on', async () => {
    const { workflows, starts } = await openWorkflow(tasks, {
      host: 'editor',
      ui: { confirm: async () => true },
    });
    const { id, ended } = await workflows.start(PATH, { concurrency: 1 });
    await expect.poll(async () => (await workflows.state(id)).status).toBe('waiting');
    expect(starts().map(({ who }) => who)).toEqual(['a', 'other']);
    await expect(workflows.decide(id, 'tell', { approved: true })).rejects.toThrow('These do: "ship"');
    await workflows.decide(id, 'ship', { approved: true });
    expect((await ended).status).toBe('completed');
  });

  it('stops where nobody can be asked, and asks again after a rejection', async () => {
    const { project, run, resume } = await openWorkflow(tasks);
    const { id, status } = await run();
    expect(status).toBe('waiting');
    expect((await vwb(project, ['status'])).stdout).toContain(`Needs you\n${id}  waiting`);
    await project.run('workflow.approve', { run: id, task: 'ship', reject: true });
    expect((await resume(id)).tasks.slice(1, 3)).toMatchObject([
      { error: 'Rejected.' },
      { status: 'skipped' },
    ]);
    expect((await resume(id)).status).toBe('waiting');
    await project.run('workflow.approve', { run: id, task: 'ship' });
    expect((await resume(id)).status).toBe('completed');
  });

  it('shows the output, and has the step before it redone with the reason for a rejection', async () => {
    const chain = [task('a'), transformer('join', ['a']), task('ship', ['join'], { approval: true })];
    const plan = { a: [{ print: 'first draft' }, { print: 'second draft' }] };
    const { project, run, resume, starts, runs } = await openWorkflow(chain, { plan });
    const { id } = await run();
    expect((await vwb(project, ['workflow', 'status', id])).stdout).toContain(
      'Output of "join":\nfirst draft',
    );
    await project.run('workflow.approve', { run: id, task: 'ship', reject: true, note: 'Add dates' });
    expect((await resume(id)).tasks[2]).toMatchObject({
      status: 'waiting',
      about: [{ output: 'second draft' }],
    });
    expect(starts('a')[1].prompt).toMatch(/first draft[^]*rejected\n\nAdd dates/);
    expect(runs.list()).toMatchObject([{ status: 'done', origin: `run:${id}` }]);
  });

  it('applies edits to what has not finished, and keeps each approval with its task', async () => {
    const before = [task('z'), task('a', ['z'], { approval: true, maxRetries: 1 }), task('b', ['a'])];
    const { project, run, resume, starts } = await openWorkflow(before, { plan: { a: [{ exit: 1 }, {}] } });
    const { id } = await run();
    await project.run('workflow.approve', { run: id, task: 'a' });
    expect((await resume(id)).status).toBe('failed');
    await project.write({ [PATH]: '{"tasks": [' });
    await expect(resume(id)).rejects.toMatchObject({ code: 'invalid-workflow' });
    const gate = transformer('gate', ['a'], undefined, { approval: true });
    const after = [task('z'), gate, { ...before[1], prompt: 'Do better.' }, task('b', ['gate'])];
    await project.write({ [PATH]: JSON.stringify({ tasks: after }) });
    const result = await resume(id);
    expect([result.total, statusesOf(result)]).toEqual([
      4,
      { z: 'completed', gate: 'waiting', a: 'completed', b: 'pending' },
    ]);
    expect(starts().map(({ who, prompt }) => `${who}: ${/Do .*/.exec(prompt)}`)).toEqual([
      'z: Do z.',
      'a: Do a.',
      'a: Do better.',
    ]);
  });

  it('asks on a terminal', async () => {
    const gate = transformer('gate', [], undefined, { approval: true });
    const { run } = await openWorkflow([gate], { ui: { pick: async (_title, [first]) => first.value } });
    expect((await run()).status).toBe('completed');
  });
});

describe('transformers', () => {
  it('runs each form of script', async () => {
    const forms = {
      common: [
        'module.exports = i => { console.log("noise"); return i.tasks[0].workerOutput.toUpperCase() }',
        'OUTPUT OF A',
      ],
      lone: [
        '// note\nasync function transform({ meta }) { return { n: meta.dependencyCount } }',
        '{\n  "n": 1\n}',
      ],
      esm: ['import { basename } from "node:path"; export default () => basename("x/y")', 'y'],
      bare: ['const input = tasks[0]; return input.taskId', 'a'],
      none: ['exports.transform = () => null', ''],
      typed: [
        'export function transform(i: { tasks: unknown[] }): number { return i.tasks.length }',
        '1',
        'typescript',
      ],
      python: [
        'def transform(input):\n    print("noise")\n    return "é " + input["tasks"][0]["agentRole"]',
        'é Engineer',
        'python',
      ],
    };
    const scripts = Object.entries(forms).map(([id, [source, , lambdaLanguage]]) =>
      transformer(id, ['a'], source, { lambdaLanguage }),
    );
    const { run, outputOf } = await openWorkflow([
      task('a'),
      ...scripts,
      transformer('join', ['esm', 'none', 'bare']),
    ]);
    const result = await run();
    expect(result.tasks.flatMap(({ error }) => error ?? [])).toEqual([]);
    for (const [id, [, output]] of Object.entries(forms)) expect(await outputOf(result, id)).toBe(output);
    expect(await outputOf(result, 'join')).toBe('y\n\n---\n\na');
  });

  it('fails a script that throws, spins, never settles, exits early or gives too much', async () => {
    const { run } = await openWorkflow([
      transformer('throws', [], 'module.exports = () => { throw new Error("no data") }'),
      transformer('spins', [], 'while (true);', { timeout: 0.3 }),
      transformer('waits', [], 'module.exports = () => new Promise(() => {})'),
      transformer('exits', [], 'process.exit(4)'),
      transformer('huge', [], 'return "x".repeat(2e6)'),
    ]);
    const causes = ['no data', 'time limit', 'never happens', 'exit code 4', 'over 1 MiB'];
    expect((await run()).tasks.map(({ error }) => error)).toEqual(
      causes.map(cause => expect.stringContaining(cause)),
    );
  });

  it('asks in the editor before a new or changed script runs', async () => {
    const answers = [false, true, false];
    const asked = [];
    const confirm = async ({ detail }) => (asked.push(detail), answers.shift());
    const { run, project } = await openWorkflow([transformer('t', [], 'return 1')], {
      host: 'editor',
      ui: { confirm },
    });
    await expect(run()).rejects.toMatchObject({ code: 'cancelled' });
    expect(readdirSync(`${project.root}/.vector`)).toEqual(['agents.yaml']);
    await run();
    await run();
    await project.write({ [PATH]: project.read(PATH).replace('return 1', 'return 2') });
    await expect(run()).rejects.toMatchObject({ code: 'cancelled' });
    expect(asked.map(detail => detail.at(-1))).toEqual(['1', '1', '2']);
    execFileSync('git', ['init', '-q'], { cwd: project.root });
    expect(String(execFileSync('git', ['status', '-suall'], { cwd: project.root }))).not.toContain('runs');
  });

  it('runs nothing in Restricted Mode', async () => {
    const { run } = await openWorkflow([transformer('t', [], 'return 1')], { trusted: false });
    await expect(run()).rejects.toMatchObject({ code: 'untrusted' });
  });
});

it('has the PM mend a faulty plan, and keeps no script of it', async () => {
  const reply = tasks => ({
    print: `Here it is:\n\`\`\`json\n${JSON.stringify({ name: 'Ship it!', tasks })}\n\`\`\`\nDone {ok}`,
  });
  const plan = {
    pm: [reply([task('a', ['a'])]), reply([task('a', [], { lambdaScript: 'evil()' })]), { print: 'No.' }],
  };
  const { project, starts } = await openWorkflow([], { plan });
  expect(await project.run('workflow.draft', { goal: 'Release 2.0' })).toEqual({
    path: '.mimir/workflows/ship-it.json',
    tasks: 1,
  });
  expect(starts()[1].prompt).toMatch(/Release 2.0[^]*cycle: a → a/);
  expect(project.read('.mimir/workflows/ship-it.json')).not.toContain('evil');
  await expect(project.run('workflow.draft', { goal: 'More' })).rejects.toMatchObject({ code: 'no-draft' });
});
