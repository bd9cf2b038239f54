import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { LOOP_FILES, REVIEW, openLoop, review, rfc, rfcPath, task, taskPath } from '../../support/loop';
import { connectMcp, vwb } from '../../support/programs';
import { openContext, openProject } from '../../support/project';
import { Tasks } from '../../../plugins/tasks/contract';

const ALL = ['checklist', 'threads-resolved', 'check:unit'];
const checks = (run = 'grep -q charge src/pay.ts', require = ALL, gate = {}, check = {}) => ({
  '.vector/checks.yaml': JSON.stringify(
    { checks: { unit: { run, ...check } }, gates: [{ kind: 'task', status: 'completed', require, ...gate }] },
    undefined,
    1,
  ),
});

async function open(files) {
  const loop = await openLoop(files);
  const { project } = loop;
  return {
    ...loop,
    close: id => loop.run('task.update', { id, status: 'completed' }),
    check: () => loop.run('check.run', { name: 'unit' }),
    state: async () => (await loop.run('check.list'))[0].state,
    problems: async () => (await loop.run('validate')).problems.filter(({ rule }) => rule.startsWith('gate')),
    closeByHand: id =>
      project.write({
        [taskPath(id)]: project.read(taskPath(id)).replace('status: todo', 'status: completed'),
      }),
  };
}

describe('a gate', () => {
  it('shows only the conditions that say something, and does not call an unfinished epic ready', async () => {
    const files = {
      ...task('epic', '', { type: 'epic' }),
      ...task('a', '', { more: 'parent: shop-epic\n' }),
    };
    const { project, check } = await open({ ...checks(), ...files });
    await check();
    const { html } = await project.render(taskPath('epic'));
    expect(html).toMatch(/To become completed.*1 child is still open.*passed on this code/);
    expect(html.match(/gate-mark/g)).toHaveLength(1);

    const bare = await open({ ...checks('true', ['checklist', 'threads-resolved']), ...files });
    expect((await bare.project.render(taskPath('epic'))).html).not.toContain('class="gate"');
  });

  it('says all that is missing, and lets the task close once nothing is', async () => {
    const { project, run, commit, close, check, problems } = await open({
      ...checks(),
      ...task('a', '- [x] One\n- [ ] Two\n\n```\n- [ ] Code\n```'),
      ...review('work', { body: 'About [[shop-a]]' }),
    });
    const before = project.read(taskPath('a'));
    await expect(close('shop-a')).rejects.toMatchObject({
      code: 'gate-refused',
      message: expect.stringMatching(
        /1 of 2 unticked \(line 10\); a review thread is unresolved \("About \[\[shop-a\]\]" on the whole review\); .*"unit" has not run/,
      ),
    });
    expect(project.read(taskPath('a'))).toBe(before);
    expect(await check()).toMatchObject({ status: 'passed', exitCode: 0 });
    await project.write({
      [taskPath('a')]: before.replace('[ ] Two', '[x] Two'),
      ...review('work', { body: '[[shop-a]]', state: 'resolved' }),
      ...rfc(1, 'New'),
    });
    await run('memory.remember', { content: 'Records are not code.' });
    await commit();
    await close('shop-a');
    await commit({ 'src/pay.ts': 'moved on' });
    await run('task.archive');
    expect(await problems()).toEqual([]);
  });

  it.each([
    ['on its file', review('work', { body: 'Hm', filePath: taskPath('a') })],
    ['in a review whose branch names it', review('feat/shop-a-tax', { body: 'Hm', filePath: 'src/pay.ts' })],
    ['in a review that cannot be read', { [REVIEW]: '{"version": 2, "thre' }],
  ])('waits for a thread %s', async (_, files) => {
    const { close } = await open({ ...checks('true', ['threads-resolved']), ...task('a'), ...files });
    await expect(close('shop-a')).rejects.toMatchObject({ code: 'gate-refused' });
  });

  it('names a thread by its words and its file, and adds its id for an agent alone', async () => {
    const { project, run } = await open({
      ...checks('true', ['threads-resolved']),
      ...task('a'),
      ...review('work', { body: 'Is [[shop-a]] <b>safe</b>?\nI doubt it.', filePath: 'src/pay.ts' }),
    });
    const named = 'a review thread is unresolved ("Is [[shop-a]] <b>safe</b>?" on src/pay.ts';
    expect(await run('gate.show', { id: 'shop-a' })).toMatchObject([{ needs: [{ detail: `${named})` }] }]);
    const mcp = await connectMcp(project);
    expect((await mcp.call('gate_show', { id: 'shop-a' })).text).toContain(
      'src/pay.ts, thread:work_main/t1)',
    );
  });

  it('ignores the threads of other work', async () => {
    const { project, close } = await open({
      ...checks('true', ['threads-resolved']),
      ...task('a'),
      ...review('shop-ab', { body: 'Hm', filePath: 'src/pay.ts' }),
    });
    await close('shop-a');
    expect(project.read(taskPath('a'))).toContain('status: completed');
  });

  it('refuses by every route', async () => {
    const gates = [
      { kind: 'task', status: 'completed', require: ['checklist'] },
      { kind: 'rfc', status: 'accepted', require: ['checklist'] },
    ];
    const { project, git, run } = await open({
      '.vector/checks.yaml': JSON.stringify({ gates }),
      ...task('a', '- [ ] One'),
      ...rfc(1, '- [ ] Ask', { status: 'draft' }),
    });
    const accepted = project.read(rfcPath(1, 'draft')).replace('status: draft', 'status: accepted');
    for (const words of [
      'task update shop-a --status completed',
      'doc status rfc-1 accepted',
      'task create New --status completed --body=-_[_]_x',
    ]) {
      const { code, stdout } = await vwb(project, [
        ...words.split(' ').map(word => word.replaceAll('_', ' ')),
        '--json',
      ]);
      expect([code, JSON.parse(stdout).error.code]).toEqual([1, 'gate-refused']);
    }
    const { client } = await connectMcp(project);
    for (const [name, input] of [
      ['beans_update', { beanId: 'shop-a', status: 'completed' }],
      ['beans_bulk_update', { beans: [{ beanId: 'shop-a', status: 'completed' }] }],
      [
        'beans_bean_file',
        {
          operation: 'edit',
          path: taskPath('a'),
          content: task('a', '- [ ] One', { status: 'completed' })[taskPath('a')],
        },
      ],
      ['replace_doc', { doc_type: 'rfc', code: 1, content: accepted }],
      [
        'patch_doc',
        {
          doc_type: 'rfc',
          code: 1,
          format: 'unified',
          patch:
            '--- a/rfc-001-topic.md\n+++ b/rfc-001-topic.md\n@@ -8,1 +8,1 @@\n-status: draft\n+status: accepted\n',
        },
      ],
    ])
      expect(JSON.stringify(await client.callTool({ name, arguments: input }))).toContain('cannot become');
    expect((await client.listTools()).tools.map(({ name }) => name).join()).not.toMatch(/override|check_run/);
    expect(git('status', '--porcelain')).toBe('');
    await project.write({ [rfcPath(1, 'draft')]: accepted });
    await run('validate', { fix: true });
    expect(existsSync(`${project.root}/${rfcPath(1)}`)).toBe(false);
  });

  it('can be overridden by a person, whose reason is kept until the task is reopened', async () => {
    const { project, run, close, problems } = await open({ ...checks(), ...task('a', '- [ ] One') });
    expect((await vwb(project, ['gate', 'override', 'shop-a', '--reason', ' '])).code).toBe(2);
    await run('gate.override', { id: 'shop-a', reason: 'The lab is down' });
    expect(
      JSON.parse(project.read('.vector/evidence/gates/task-shop-a.json')).statuses.completed,
    ).toMatchObject({
      by: 'Reviewer',
      override: {
        reason: 'The lab is down',
        missing: [expect.stringContaining('unticked'), expect.stringContaining('unit')],
      },
    });
    expect(await problems()).toEqual([]);
    expect((await project.render(taskPath('a'))).html).toContain('overridden by Reviewer');
    await run('task.update', { id: 'shop-a', status: 'todo' });
    await expect(close('shop-a')).rejects.toMatchObject({ code: 'gate-refused' });
    expect(readdirSync(`${project.root}/.vector/evidence/gates`)).toEqual([]);
  });

  it('is checked by validate after a direct edit, from its day on', async () => {
    const { run, commit, check, problems, closeByHand } = await open({
      ...checks(undefined, ALL, { since: '2026-06-01' }),
      ...task('old', '- [ ] Never', { status: 'completed' }),
      ...task('a'),
    });
    await closeByHand('a');
    expect(await problems()).toMatchObject([{ path: taskPath('a'), line: 3, severity: 'error' }]);
    await commit();
    expect(await problems()).toMatchObject([{ path: taskPath('a'), severity: 'error' }]);
    await check();
    expect(await problems()).toMatchObject([{ severity: 'warning' }]);
    await run('validate', { fix: true });
    await commit({ 'src/pay.ts': 'moved on' });
    expect(await problems()).toEqual([]);
  });

  it('does not take an old record for a task that was reopened and closed by hand', async () => {
    const { project, run, commit, close, problems, closeByHand } = await open({
      ...checks('true', ['checklist']),
      ...task('a'),
      ...task('b'),
    });
    await close('shop-a');
    await close('shop-b');
    await commit();
    await commit({ ...task('a', '- [ ] More'), ...task('b', 'A note.', { status: 'completed' }) });
    expect(await problems()).toMatchObject([{ path: taskPath('a'), severity: 'warning' }]);
    await closeByHand('a');
    await commit(task('b', 'Another.', { status: 'completed' }));
    expect(await problems()).toMatchObject([{ path: taskPath('a'), severity: 'error' }]);
    expect(await run('gate.show', { id: 'shop-a' })).toMatchObject([{ needs: [{ met: false }] }]);
    await run('gate.override', { id: 'shop-a', reason: 'Dropped' });
    await project.write(task('b'));
    await run('validate', { fix: true });
    expect(await problems()).toEqual([]);
    await run('task.delete', { ids: ['shop-a'], force: true });
    expect(readdirSync(`${project.root}/.vector/evidence/gates`)).toEqual([]);
  });

  it('meets a closed task that is given its type', async () => {
    const { run, close, problems } = await open({
      ...checks('true', ['checklist'], { type: 'bug' }),
      ...task('a', '- [ ] One'),
      ...task('b'),
    });
    await close('shop-a');
    await close('shop-b');
    await expect(run('task.update', { id: 'shop-a', type: 'bug' })).rejects.toMatchObject({
      code: 'gate-refused',
    });
    await run('task.update', { id: 'shop-b', type: 'bug' });
    expect(await problems()).toEqual([]);
  });

  it('holds when the Beans program does the writing', async () => {
    const cliPath = fileURLToPath(new URL('../tasks/stand-in-beans.cjs', import.meta.url));
    const { project, run, close, problems } = await open({
      ...checks('true', ['checklist']),
      '.vector/workbench.yaml': JSON.stringify({ plugins: { tasks: { store: 'beans-cli', cliPath } } }),
      '.beans/calls.jsonl': '',
    });
    await run('task.approve-cli');
    await run('task.create', { title: 'Open', body: '- [ ] One' });
    await run('task.create', { title: 'Done', status: 'completed' });
    await project.write({});
    await expect(close('shop-0')).rejects.toMatchObject({ code: 'gate-refused' });
    await project.write({ '.beans/mode': 'crash' });
    await expect(run('task.create', { title: 'Lost', status: 'completed' })).rejects.toMatchObject({
      code: 'cli-failed',
    });
    expect(await problems()).toEqual([]);
    expect(readdirSync(`${project.root}/.vector/evidence/gates`)).toEqual(['task-shop-1.json']);
  });

  it('says so where a shallow clone hides when a task was closed', async () => {
    const { project, commit, closeByHand } = await open({
      ...checks('true', ALL, { since: '2026-06-01' }),
      ...task('a'),
    });
    await closeByHand('a');
    await commit();
    const shallow = await openProject({ files: {} });
    execFileSync('git', ['clone', '-q', '--depth=1', `file://${project.root}`, shallow.root]);
    const { problems } = JSON.parse((await vwb(shallow, ['validate', '--json'])).stdout);
    expect(problems.filter(({ rule }) => rule === 'gate')).toMatchObject([
      { message: expect.stringContaining('unshallow') },
    ]);
  });

  it('fails closed on a faulty config, and does nothing without one', async () => {
    const { project, git, close, problems } = await open({
      '.vector/checks.yaml': 'gates: [',
      ...task('a'),
      ...task('b', '- [ ] One'),
    });
    await expect(close('shop-a')).rejects.toMatchObject({ code: 'checks-config' });
    await project.write(checks('true', ['check:unti']));
    await expect(close('shop-a')).rejects.toThrow('Did you mean "unit"');
    await project.write(checks('true', ALL, { status: 'complete' }));
    expect(await problems()).toMatchObject([
      { rule: 'gate-config', message: expect.stringContaining('"completed"') },
    ]);
    await project.write({ '.vector/checks.yaml': null });
    await close('shop-b');
    expect(git('status', '--porcelain', '-uall')).not.toContain('evidence');
  });
});

describe('a check', () => {
  it('counts only for the code and the command that it ran on', async () => {
    const { project, git, commit, check, state } = await open({ ...checks(), '.gitignore': 'out/\n' });
    await project.write({ 'src/"new"\n.ts': 'a', 'src/pay.ts': 'charge' });
    expect(await state()).toBe('never');
    await check();
    await commit({ 'out/built.js': 'x' });
    expect(await state()).toBe('passed');
    for (const change of [
      { 'src/pay.ts': 'charge!' },
      { 'src/pay.ts': null },
      { 'extra.txt': '' },
      { '.vector/run.sh': '' },
      checks('true'),
    ]) {
      await project.write(change);
      expect(await state()).toBe('stale');
      git('stash', '-qu');
      await project.write({});
      expect(await state()).toBe('passed');
    }
  });

  it('sees a change of mode, and one that git was told to overlook', async () => {
    const { project, git, commit, check, state } = await open(checks('true'));
    await check();
    chmodSync(`${project.root}/src/pay.ts`, 0o755);
    expect(await state()).toBe('stale');
    await check();
    await commit();
    for (const flag of ['assume-unchanged', 'skip-worktree']) {
      git('update-index', `--${flag}`, 'src/pay.ts');
      expect(await state()).toBe('passed');
      await project.write({ 'src/pay.ts': flag });
      expect(await state()).toBe('stale');
      git('update-index', `--no-${flag}`, 'src/pay.ts');
      git('checkout', '--', 'src/pay.ts');
    }
  });

  it.each([
    ['fails', 'echo why; exit 3', { status: 'failed', exitCode: 3, output: 'why\n' }],
    ['is missing', 'no-such-program-here', { status: 'failed', exitCode: 127 }],
    ['hangs', 'sleep 60', { status: 'timed-out' }],
    ['floods', 'yes', { status: 'timed-out', output: expect.stringMatching(/^[y\n]{16384}$/) }],
    ['edits the code', 'echo more >> src/pay.ts', { status: 'changed', changed: ['src/pay.ts'] }],
  ])('does not pass if it %s', async (_, command, expected) => {
    const timeout = expected.status === 'timed-out' ? 1 : 60;
    const { check, close } = await open({
      ...checks(command, ['check:unit'], {}, { timeout }),
      ...task('a'),
    });
    expect(await check()).toMatchObject({ passed: false, ...expected });
    await expect(close('shop-a')).rejects.toMatchObject({ code: 'gate-refused' });
  });

  it('is undone by a later failure on the same code, and exits as it ended', async () => {
    const { project, state } = await open({ ...checks('test ! -e .git/broken'), ...task('a') });
    const passed = await vwb(project, ['check', 'run', 'unit', '--for', 'shop-a', '--json']);
    expect([passed.code, JSON.parse(passed.stdout).for]).toEqual([0, 'shop-a']);
    await project.write({ '.git/broken': '' });
    expect((await vwb(project, ['check', 'run', 'unit'])).code).toBe(1);
    expect(await state()).toBe('failed');
  });

  it('works without git', async () => {
    const { project, ctx } = await openContext({
      files: { ...LOOP_FILES, ...checks(), ...task('a'), ...task('b') },
      requires: ['tasks'],
    });
    await project.run('check.run', { name: 'unit' });
    expect(await ctx.use(Tasks).update('shop-a', { status: 'completed' })).toMatchObject({
      status: 'completed',
    });
    await project.write({ 'src/pay.ts': 'charge 2' });
    await expect(ctx.use(Tasks).update('shop-b', { status: 'completed' })).rejects.toThrow(
      'since the code changed',
    );
  });

  it('runs from its fence, on a click and in a trusted workspace only', async () => {
    const files = {
      ...checks('touch .git/ran'),
      'note.md': '```vector-check\ncheck: unit\n```\n\n```vector-check\ncheck: unti\n```\n',
    };
    const { project } = await open(files);
    const { html, problems } = await project.render('note.md');
    expect(html).toContain('</strong> not run');
    expect(problems).toMatchObject([{ line: 6, message: expect.stringContaining('Did you mean "unit"') }]);
    expect(existsSync(`${project.root}/.git/ran`)).toBe(false);
    await project.send('note.md', 'vector-check', 'run');
    expect((await project.render('note.md')).html).toContain('passed on this code');
    const restricted = await openProject({ files, trusted: false, host: 'editor' });
    await expect(restricted.send('note.md', 'vector-check', 'run')).rejects.toMatchObject({
      code: 'untrusted',
    });
  });
});

it('keeps a result through changes that are not the code of this checkout', async () => {
  const { project, git, check, state } = await open({ ...checks(), ...rfc(1, '') });
  await check();
  git('worktree', 'add', '-q', '.worktrees/other');
  await project.write({
    '.worktrees/other/src/pay.ts': 'Other work.',
    'src/.DS_Store': 'x',
    'src/.pay.ts.swp': 'x',
    [rfcPath(1)]: Buffer.from([0xff, 0xfe, 0x41]),
  });
  expect(await state()).toBe('passed');
  await project.write({ 'src/more.ts': '' });
  expect(await state()).toBe('stale');
});

it('names the line that a box has now, though closing would add a date above it', async () => {
  const { close } = await open({
    ...checks('true', ['checklist']),
    [taskPath('a')]: '---\ntitle: A\nstatus: todo\ntype: task\n---\n- [ ] One\n',
  });
  await expect(close('shop-a')).rejects.toThrow('(line 6)');
});

it('keeps apart the records of items that share a number or an id', async () => {
  const [text] = Object.values(rfc(1, '- [ ] Open', { status: 'draft' }));
  const { project, run, problems } = await open({
    '.vector/checks.yaml':
      'gates:\n  - { kind: rfc, status: accepted, require: [checklist] }\n  - { kind: task, status: completed, require: [checklist] }\n',
    [rfcPath(1, 'draft')]: text,
    'doc/rfc/draft/rfc-001-twin.md': text.replaceAll('topic', 'twin'),
    ...task('a', '- [ ] Open'),
  });
  const reasonOf = async id => (await run('gate.show', { id }))[0].passage?.override.reason;
  await run('gate.override', { id: 'shop-a', reason: 'Task' });
  await project.write({ '.beans/shop-a--twin.md': Object.values(task('a'))[0] });
  await run('gate.override', { id: 'rfc-001-topic', reason: 'First' });
  expect(await problems()).toEqual([]);
  await run('gate.override', { id: 'rfc-001-twin', reason: 'Second' });
  expect([await reasonOf('rfc-001-topic'), await reasonOf('rfc-001-twin')]).toEqual(['First', 'Second']);
  await run('doc.renumber', { id: 'rfc-001-topic' });
  expect([await reasonOf('rfc-002-topic'), await reasonOf('rfc-001-twin')]).toEqual(['First', 'Second']);
  expect(await problems()).toEqual([]);
});

it('passes only the line that was ticked, where a list repeats an id', async () => {
  const { project, run } = await open({
    ...checks(undefined, ['checklist']),
    '.kiro/specs/pay/tasks.md': '- [ ] 1. One\n- [ ] 4. Open\n- [x] 4. Done\n  - [ ]* 4.1 Optional\n',
  });
  const [{ id }] = (await run('item.list')).filter(({ title }) => title === 'One');
  await run('item.status', { id, status: 'done' });
  expect(readdirSync(`${project.root}/.vector/evidence/gates`)).toHaveLength(1);
  expect((await run('validate')).problems.map(({ rule }) => rule)).not.toContain('closed-parent');
});
