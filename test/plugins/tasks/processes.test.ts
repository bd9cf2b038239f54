import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { appendToLog } from '../../../src/api/log-file';
import { connectMcp, programPath, vwb } from '../../support/programs';
import { openTasks, pathOf, taskText } from './support';

const TWENTY = Array.from({ length: 20 }, (_, index) => `n${index}`);

function addWorktree({ root }) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: root,
      stdio: 'pipe',
    });
  git('init');
  git('add', '.');
  git('commit', '-m', 'Add tasks');
  git('worktree', 'add', '../second');
  return { cwd: `${root}/../second`, remove: () => git('worktree', 'remove', '--force', '../second') };
}

describe('many at once', () => {
  it('gives twenty claimers in two worktrees twenty different tasks', async () => {
    const { project } = await openTasks(Object.fromEntries(TWENTY.map(name => [name, {}])));
    const folders = [project.root, addWorktree(project).cwd];
    const runs = await Promise.all(
      TWENTY.map((_, index) => vwb(project, ['task', 'claim', '--json'], { cwd: folders[index % 2] })),
    );
    expect(runs.map(({ json }) => json.bean?.id).sort()).toEqual(TWENTY.map(name => `shop-${name}`).sort());
    expect(await vwb(project, ['task', 'claim', '--json'])).toMatchObject({
      code: 1,
      json: { error: { code: 'nothing-ready' } },
    });
  });

  it('holds a claim while the other worktree shows it, and no longer', async () => {
    const { project, tracker } = await openTasks({ a: {}, b: {} });
    const second = addWorktree(project);
    const there = (...args) => vwb(project, ['task', ...args], { cwd: second.cwd });
    await Promise.all([there('claim', 'a'), there('claim', 'b')]);
    await expect(tracker.claim({ id: 'a' })).rejects.toThrow(/claimed in the worktree .*second/);
    await Promise.all([there('update', 'a', '-s', 'todo'), there('update', 'b', '-s', 'completed')]);
    await there('archive');
    expect((await tracker.claim()).id).toBe('shop-a');
    await expect(tracker.claim()).rejects.toThrow('No task is ready');
    second.remove();
    expect((await tracker.claim()).id).toBe('shop-b');
  });

  it('hands out children before their epic, and nothing that is in review', async () => {
    const { tracker } = await openTasks({
      e: { type: 'epic' },
      a: { parent: 'shop-e' },
      r: { status: 'review' },
    });
    expect([(await tracker.claim()).id, (await tracker.claim()).id]).toEqual(['shop-a', 'shop-e']);
    await expect(tracker.claim()).rejects.toThrow('No task is ready');
  });

  it('keeps the tag of each of twenty writers', async () => {
    const { project, tracker } = await openTasks({ a: {} });
    const runs = await Promise.all(TWENTY.map(tag => vwb(project, ['task', 'update', 'a', '--tag', tag])));
    expect(runs.map(({ code }) => code)).toEqual(TWENTY.map(() => 0));
    expect((await tracker.get('a')).tags.sort()).toEqual(TWENTY.toSorted());
  });

  it.each(['.tmp', '.md'])('survives a writer killed as its %s appears', async suffix => {
    const body = 'line\n'.repeat(400_000);
    const { project, tracker } = await openTasks({ a: { body } });
    const writer = spawn(process.execPath, [programPath(), 'task', 'claim', 'a'], {
      cwd: project.root,
      env: { ...process.env, ...project.env },
    });
    const watcher = watch(
      `${project.root}/.beans`,
      (_event, name) => name?.endsWith(suffix) && writer.kill('SIGKILL'),
    );
    await once(writer, 'exit');
    watcher.close();
    expect(project.read(pathOf('a')).endsWith(`---\n\n${body}`)).toBe(true);
    expect(await tracker.claim({ id: 'a', force: true })).toMatchObject({ status: 'in-progress' });
  });
});

describe('the command line', () => {
  it('takes the flags of Beans and prints its JSON', async () => {
    const { project } = await openTasks({ e: { type: 'epic' } });
    const task = (args, stdin = '') => vwb(project, ['task', ...args], { stdin });
    const { json } = await task(
      ['new', 'Fix cart', '-t', 'bug', '-p', 'high', '--tag', 'a,b', '--parent', 'e', '-d', '-', '--json'],
      'raw\\n',
    );
    const { id } = json.bean;
    expect(json.bean).toEqual({
      ...{
        id,
        slug: 'fix-cart',
        path: `${id}--fix-cart.md`,
        title: 'Fix cart',
        status: 'todo',
        type: 'bug',
        priority: 'high',
      },
      ...{ tags: ['a,b'], parent: 'shop-e', body: '\nraw\\n', etag: expect.stringMatching(/^[0-9a-f]{16}$/) },
      ...{ created_at: json.bean.updated_at, updated_at: expect.stringMatching(/^[\d-]+T[\d:]+Z$/) },
    });
    await task(['update', id, '-p', '', '--remove-parent', '--body-append', '- a\\n- b']);
    const [raw, none, quiet, invalid, idle, roadmap] = await Promise.all([
      task(['show', id, '--raw']),
      task(['list', '--no-status', 'todo', '--json']),
      task(['ls', '--no-parent', '--no-type', 'epic', '-q']),
      task(['update', id, '-s', 'done']),
      task(['update', id]),
      task(['roadmap']),
    ]);
    expect(raw.stdout).toMatch(/type: bug\ntags:[^]*Z\n---\n\nraw\\n\n\n- a\n- b\n$/);
    expect([none.json, quiet.stdout, idle.code]).toEqual([[], `${id}\n`, 2]);
    expect(invalid).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('in-progress, todo, draft, completed, scrapped'),
    });
    expect(roadmap.stdout).toContain(`- [ ] bug: Fix cart ([${id}](.beans/${id}--fix-cart.md))`);
  });
});

describe('the MCP tools', () => {
  async function connect(...args) {
    const opened = await openTasks(...args);
    const mcp = await connectMcp(opened.project);
    const call = async (name, input) => {
      const { text, isError } = await mcp.call(name, input);
      return isError ? text : JSON.parse(text);
    };
    return { ...opened, call };
  }

  it('cover the life of a task', async () => {
    const { call, project } = await connect({ e: { type: 'epic' } });
    const description = '- [ ] one\n- [ ] two\n\n```\n- [ ] code\n```';
    const made = await call('beans_bulk_create', {
      parent: 'e',
      beans: [{ title: 'A', description }, { title: 'B', type: 'nope' }, {}],
    });
    expect(made).toMatchObject({ requestedCount: 3, successCount: 1, failedCount: 2 });
    const beanId = made.results[0].bean.id;
    expect((await call('task_claim', {})).bean).toMatchObject({
      id: beanId,
      parentId: 'shop-e',
      status: 'in-progress',
    });
    expect(await call('beans_complete_tasks', { beanId, items: ['two'] })).toMatchObject({
      total: 2,
      ticked: 1,
    });
    expect((await call('beans_complete_tasks', { beanId })).bean.body).toBe(
      '\n- [x] one\n- [x] two\n\n```\n- [ ] code\n```',
    );
    await call('beans_edit', { beanId, status: 'completed', clearParent: true });
    expect(await call('beans_archive', {})).toEqual({ count: 1, beanIds: [beanId] });
    expect(await call('beans_reopen', { beanId, requiredCurrentStatus: 'scrapped' })).toContain(
      'is completed, not scrapped',
    );
    await call('beans_reopen', { beanId, requiredCurrentStatus: 'completed' });
    expect(await call('beans_delete', { beanId })).toContain('unless forced');
    await call('beans_bulk_update', { beans: [{ beanId, status: 'draft' }] });
    expect(await call('beans_delete', { beanIds: [beanId] })).toMatchObject({ deleted: true });

    await project.write({ [pathOf('z')]: taskText('z', { title: 'Written outside' }) });
    expect(await call('beans_query', { operation: 'search', search: 'outs' })).toMatchObject({
      count: 1,
      beans: [{ id: 'shop-z' }],
    });
    expect(await call('beans_query', { limit: 1, statuses: null })).toMatchObject({
      count: 2,
      nextOffset: 1,
    });
    expect((await call('beans_view', { beanIds: ['e', 'z'] })).count).toBe(2);
    expect((await call('beans_query', { operation: 'open_config' })).content).toContain('prefix: shop-');
    expect(
      (await call('beans_query', { operation: 'llm_context', writeToWorkspaceInstructions: true })).changed,
    ).toHaveLength(2);
  });

  it('tell, as the command does, what holds a task up from other files', async () => {
    const { call, project } = await connect({
      e: { type: 'epic', status: 'scrapped' },
      a: { parent: 'shop-e' },
      b: { blocking: '[shop-a]' },
    });
    expect((await call('beans_view', { beanIds: ['a', 'e'] })).beans).toMatchObject([
      { openBlockers: ['shop-b'], implicitStatus: 'scrapped', implicitStatusFrom: 'shop-e' },
      { children: ['shop-a'] },
    ]);
    expect((await vwb(project, ['task', 'show', 'a', 'e'])).stdout).toMatch(
      /inherits +scrapped from shop-e\nwaits for +shop-b[^]*children +shop-a/,
    );
  });

  it('touch no more than was named', async () => {
    const { call } = await connect({ a: { status: 'completed', body: '- [ ] Test\n- [ ] Test again\n' } });
    expect(await call('beans_archive', { beanId: '' })).toContain('There is no task');
    expect(await call('beans_complete_tasks', { beanId: 'a', items: [''] })).toContain('No checklist item');
    expect((await call('beans_complete_tasks', { beanId: 'a', items: ['Test'] })).bean.body).toBe(
      '\n- [x] Test\n- [ ] Test again',
    );
  });

  it('let an agent mend a file, only in the task folder, and read the log', async () => {
    const { call, ctx } = await connect({ a: { title: 'api: retry' } }, { files: { 'README.md': 'Mine' } });
    const file = input => call('beans_bean_file', { path: 'shop-a--x.md', ...input });
    expect((await call('beans_query', {})).warnings).toEqual([expect.stringContaining(':3:')]);
    const { content } = await file({ operation: 'read' });
    expect(await file({ operation: 'edit', content })).toContain('Invalid YAML');
    await file({ operation: 'edit', content: content.replace('api: retry', 'Retry') });
    expect((await call('beans_view', { beanId: 'a' })).bean.title).toBe('Retry');
    expect(await file({ operation: 'create', content: taskText('a') })).toContain('already exists');
    expect(await file({ operation: 'delete' })).toContain('unless forced');
    expect(await file({ operation: 'read', path: '../README.md' })).toContain('inside .beans');
    for (const message of ['first', 'second']) appendToLog(ctx.project, 'info', message);
    expect((await call('beans_output', { lines: 1 })).content).toMatch(/^\S+ \[info\] second$/);
  });
});
