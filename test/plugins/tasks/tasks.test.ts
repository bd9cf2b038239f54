import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Chat } from '../../../plugins/chat/contract';
import { BoardCards, Tasks } from '../../../plugins/tasks/contract';
import { isOtherTask } from '../../../plugins/tasks/model/cards';
import { boardColumns, TaskOutline } from '../../../plugins/tasks/model/outline';
import { BUILT_IN } from '../../../plugins/tasks/model/vocabulary';
import { agentsYaml, standInAgent, standInRuns } from '../../support/agents';
import { openLoop, rfc, task } from '../../support/loop';
import { vwb } from '../../support/programs';
import { openContext, openProject } from '../../support/project';
import { openTasks, pathOf, taskFiles, taskText, undated } from './support';

const refusal = (promise, code, message = '') =>
  expect(promise).rejects.toMatchObject({ code, message: expect.stringContaining(message) });

describe('files', () => {
  it('keeps unknown keys, comments and the file name', async () => {
    const { project, tracker } = await openTasks({ a: { pr: '12', review: '\n  by: lead  # note' } });
    const before = project.read(pathOf('a'));
    await tracker.update('a', { status: 'completed', title: 'Cap at $10, keep $& and $$' });
    expect(undated(project.read(pathOf('a')))).toBe(
      undated(before)
        .replace('todo', 'completed')
        .replace('Task a', () => 'Cap at $10, keep $& and $$'),
    );
  });

  it('are linked to without their prefix too, unless a file has that name', async () => {
    const files = {
      ...rfc(1, '[[k3x9]] [[task:k3x9]] [[docs]]'),
      ...task('k3x9'),
      ...task('docs'),
      docs: '',
    };
    const { run } = await openLoop(files);
    expect((await run('validate')).problems.filter(({ rule }) => rule === 'broken-link')).toEqual([]);
    expect((await run('links', { id: 'shop-k3x9' })).incoming).toContainEqual(
      expect.objectContaining({ id: 'rfc-001-topic' }),
    );
    expect((await run('links', { id: 'shop-docs' })).incoming).toEqual([]);
  });

  it('loses only the broken tasks, flags their lines and leaves them alone', async () => {
    const { project, ctx, tracker, list } = await openTasks({
      a: { tags: '[@ui]' },
      b: { title: 'api: retry' },
      c: { tags: '{ x: y }' },
      d: { priority: '2', type: 'docs' },
      e: { blocked_by: '[shop-b]' },
    });
    expect(await list()).toEqual(['e', 'd']);
    expect(await list({ ready: true })).toEqual(['d']);
    const errors = (await ctx.catalog.problems('task')).filter(({ severity }) => severity === 'error');
    expect(errors.map(({ path, line }) => [path, line])).toEqual([
      [pathOf('a'), 8],
      [pathOf('b'), 3],
      [pathOf('c'), 8],
    ]);
    expect(project.messages).toContainEqual(expect.stringContaining(`${pathOf('b')}:3`));
    await refusal(tracker.update('b', { status: 'draft' }), 'yaml-syntax', `${pathOf('b')}:3`);
    expect(project.read(pathOf('b'))).toBe(taskText('b', { title: 'api: retry' }));
  });

  it('reads back awkward titles with their full ids', async () => {
    const { project, tracker } = await openTasks(
      {},
      { files: { '.beans.yml': 'beans: { prefix: my-shop- }' } },
    );
    const made = [];
    for (const title of ['api: retry #2', 'no', '???', '修复登录'])
      made.push([(await tracker.create({ title })).id, title]);
    await project.reopen();
    for (const [id, title] of made) {
      expect(id).toMatch(/^my-shop-[0-9a-z]{4}$/);
      expect(await project.run('task.show', { ids: [id] })).toMatchObject({ id, title, type: 'task' });
    }
  });

  it('lists both files of one id, and refuses to update or hand out either', async () => {
    const { tracker, list } = await openTasks({ a: {} }, { files: { '.beans/shop-a--y.md': taskText('a') } });
    expect(await list()).toEqual(['a', 'a']);
    await refusal(
      tracker.update('a', { status: 'draft' }),
      'duplicate-id',
      `${pathOf('a')} and .beans/shop-a--y.md`,
    );
    await refusal(tracker.claim(), 'nothing-ready');
  });

  it('works in a folder with only .beans/, and dates a task by its file', async () => {
    const project = await openProject({
      files: { '.beans/k3x9--a.md': '---\ntitle: A\nstatus: todo\n---\n' },
    });
    await project.run('task.create', { title: 'B' });
    expect(await project.run('task.list')).toMatchObject([
      { id: 'k3x9', created_at: expect.stringMatching(/Z$/) },
      { title: 'B' },
    ]);
    expect(() => project.read('.beans.yml')).toThrow();
  });

  it('sets a project up on first use, and never overwrites its config', async () => {
    const project = await openProject();
    expect(await project.run('task.list')).toEqual([]);
    expect((await project.run('task.create', { title: 'A' })).bean.id).toMatch(/^project-/);
    const config = project.read('.beans.yml');
    expect(config).toContain('    default_type: task\n');
    await project.run('task.init', { prefix: 'other-' });
    expect(project.read('.beans.yml')).toBe(config);
  });

  it('follows a symlinked folder, after approval if it leaves the project', async () => {
    const { project, list, tracker } = await openTasks({ a: {} });
    mkdirSync(`${project.root}/../shared`);
    renameSync(`${project.root}/.beans`, `${project.root}/../shared/tasks`);
    symlinkSync('../shared/tasks', `${project.root}/.beans`);
    await project.write({});
    const { details } = await list().catch(error => error);
    await project.run(details.remedy.action, { ...details.remedy.input, yes: true });
    await tracker.claim();
    expect(await list({ status: ['in-progress'] })).toEqual(['a']);
  });

  it('follows the config, and refuses to guess while it is broken', async () => {
    const { project, tracker, list } = await openTasks(
      { a: {} },
      { files: { 'work/shop-b--x.md': taskText('b') } },
    );
    await project.write({
      '.beans.yml': 'beans: { path: work, prefix: shop-, statuses: [todo, review], types: [chore] }',
    });
    expect(await list()).toEqual(['b']);
    expect(await tracker.create({ title: 'C', status: 'review' })).toMatchObject({ type: 'chore' });
    await refusal(tracker.update('b', { status: 'draft' }), 'invalid-value', 'Use one of: todo, review.');
    await project.write({ '.beans.yml': 'beans: [' });
    await project.reopen();
    await refusal(list(), 'config', '.beans.yml:1');
  });
});

describe('changes', () => {
  it('honours if-match, also for a file that Beans would write differently', async () => {
    const { project, tracker } = await openTasks({ a: { pr: '1' } });
    await project.write({ '.beans.yml': 'beans: { prefix: shop-, require_if_match: true }' });
    const [{ etag }] = await project.run('task.list');
    await refusal(project.run('task.update', { id: 'a', status: 'draft' }), 'conflict', 'requires if-match');
    const { bean } = await project.run('task.update', { id: 'a', status: 'draft', ifMatch: etag });
    await refusal(
      tracker.update('a', { status: 'todo', ifMatch: etag }),
      'conflict',
      `current is ${bean.etag}`,
    );
  });

  it('replaces text that occurs once, then appends', async () => {
    const { tracker } = await openTasks({ a: { body: 'one two two\n' } });
    await refusal(
      tracker.update('a', { bodyReplace: [{ old: 'two', new: '' }] }),
      'invalid-value',
      '2 times',
    );
    const { body } = await tracker.update('a', {
      bodyReplace: [{ old: 'one', new: '$&' }],
      bodyAppend: 'one',
    });
    expect(body).toBe('\n$& two two\n\none');
  });

  it('keeps the hierarchy, when a type changes too', async () => {
    const { tracker } = await openTasks({
      m: { type: 'milestone' },
      e: { type: 'epic' },
      t: { parent: 'shop-e' },
    });
    await refusal(tracker.update('m', { parent: 'e' }), 'invalid-parent', 'cannot have a parent');
    await refusal(tracker.create({ title: 'x', parent: 't' }), 'invalid-parent', 'milestone, epic, feature');
    await refusal(tracker.update('e', { type: 'bug' }), 'invalid-parent', 'shop-t');
    await refusal(tracker.update('t', { parent: 'gone' }), 'not-found');
    expect(await tracker.update('e', { parent: 'm' })).toMatchObject({ parent: 'shop-m' });
  });

  it('refuses cycles across all kinds of link', async () => {
    const { tracker } = await openTasks({
      e: { type: 'epic' },
      a: { blocking: '[shop-b]', parent: 'shop-e' },
      b: {},
      c: { blocked_by: '[shop-b]' },
      d: { parent: 'shop-e' },
    });
    await refusal(tracker.update('c', { addBlocking: ['a'] }), 'cycle', 'shop-a → shop-c → shop-b → shop-a');
    await refusal(tracker.update('a', { addBlockedBy: ['a'] }), 'cycle');
    await refusal(tracker.update('e', { addBlockedBy: ['c'] }), 'cycle');
    await refusal(tracker.update('d', { addBlockedBy: ['e'] }), 'cycle');
    await refusal(tracker.create({ title: 'x', blocking: ['a'], blockedBy: ['c'] }), 'cycle');
    expect(await tracker.update('d', { addBlockedBy: ['a'] })).toMatchObject({ blockedBy: ['shop-a'] });
  });

  it('removes a blocking link from whichever file holds it', async () => {
    const { tracker, list } = await openTasks({ a: { blocking: '[shop-b]' }, b: { blocked_by: '[a]' } });
    await tracker.update('b', { removeBlockedBy: ['a'], addBlocking: ['a'] });
    expect([(await tracker.get('a')).blocking, (await tracker.get('b')).blockedBy]).toEqual([[], []]);
    expect(await list({ isBlocked: true })).toEqual(['a']);
  });

  it('deletes only drafts and scrapped tasks unless forced, and cleans up links', async () => {
    const { project, list } = await openTasks({
      e: { type: 'epic' },
      d: { status: 'draft' },
      t: { parent: 'shop-e', blocked_by: '[shop-d]' },
    });
    await refusal(project.run('task.delete', { ids: ['d', 'e'] }), 'not-deletable', 'shop-e is todo');
    expect(await list()).toHaveLength(3);
    await project.run('task.delete', { ids: ['d'] });
    await project.run('task.delete', { ids: ['e'], force: true });
    expect(project.read(pathOf('t'))).toBe(taskText('t'));
  });

  it('archives closed tasks unchanged, and still finds them', async () => {
    const { project, tracker, names } = await openTasks({ a: { status: 'completed' }, b: {} });
    await refusal(project.run('task.archive', { ids: ['b'] }), 'not-closed');
    expect(await project.run('task.archive')).toMatchObject({ count: 1 });
    expect(names()).toEqual(['archive', 'shop-b--x.md']);
    expect(project.read('.beans/archive/shop-a--x.md')).toBe(taskText('a', { status: 'completed' }));
    expect((await tracker.reopen('a')).path).toBe('.beans/archive/shop-a--x.md');
  });
});

describe('reading', () => {
  it('knows what is blocked and what is ready', async () => {
    const { list } = await openTasks({
      draft: { status: 'draft', blocking: '[shop-epic]' },
      epic: { type: 'epic' },
      child: { parent: 'shop-epic' },
      done: { status: 'completed', type: 'epic' },
      left: { parent: 'shop-done' },
      free: { blocked_by: '[shop-done, shop-gone]' },
      odd: { status: 'review' },
    });
    expect(await list({ isBlocked: true })).toEqual(['epic', 'child']);
    expect(await list({ ready: true })).toEqual(['free', 'odd']);
    await refusal(list({ status: ['tod'] }), 'invalid-value', 'Did you mean "todo"?');
  });

  it('sorts by status, order, priority, type and title', async () => {
    const { list, tracker } = await openTasks({
      a: {},
      b: { type: 'bug' },
      c: { priority: 'high' },
      d: { order: 'V' },
      e: { status: 'in-progress', created_at: '2026-03-02T00:00:00Z' },
    });
    expect(await list()).toEqual(['e', 'd', 'c', 'b', 'a']);
    expect(await list({ sort: 'created' })).toEqual(['e', 'a', 'b', 'c', 'd']);
    await tracker.place('a', 'shop-b');
    expect(await list()).toEqual(['e', 'd', 'c', 'a', 'b']);
  });

  it('understands the query strings of Beans', async () => {
    const { list } = await openTasks({
      a: { title: 'Empty cart' },
      b: { body: 'The cart is empty. (c++)' },
      c: { title: 'Cartoon 修复登录' },
    });
    const expected = {
      CART: 'ab',
      'car*': 'abc',
      'cert~': 'ab',
      '"empty cart"': 'a',
      'title:cart': 'a',
      '+cart -title:empty': 'b',
      'cartoon AND is': 'bc',
      登录: 'c',
      'shop-c': 'c',
      '(c++': 'b',
      '[': '',
    };
    for (const [search, ids] of Object.entries(expected))
      expect((await list({ search, sort: 'id' })).join(''), search).toBe(ids);
  });

  it('groups a roadmap by milestone and epic', async () => {
    const { project } = await openTasks({
      m: { type: 'milestone' },
      e: { type: 'epic', parent: 'shop-m' },
      a: { parent: 'shop-e' },
      b: { parent: 'shop-e', status: 'completed' },
      c: {},
    });
    expect(await project.run('task.roadmap')).toMatchObject({
      milestones: [
        { milestone: { id: 'shop-m' }, epics: [{ epic: { id: 'shop-e' }, items: [{ id: 'shop-a' }] }] },
      ],
      unscheduled: { other: [{ id: 'shop-c' }] },
    });
  });

  it('validates links, cycles and ids, and still shows tasks in a loop', async () => {
    const { project, tracker } = await openTasks(
      {
        a: { blocked_by: '[shop-gone]' },
        b: { type: 'epic', parent: 'shop-c' },
        c: { type: 'epic', parent: 'shop-b' },
        d: {},
      },
      { files: { '.beans/archive/shop-d--x.md': taskText('d') } },
    );
    const { problems } = await project.run('validate');
    expect(
      problems
        .filter(({ severity }) => severity === 'error')
        .map(({ rule, line }) => `${rule}:${line}`)
        .sort(),
    ).toEqual(['task-cycle:8', 'task-dangling-link:8', 'task-id-clash:1', 'task-id-clash:1']);
    const graph = await tracker.relations();
    expect(new TaskOutline(graph.tasks, graph).childrenOf()).toHaveLength(5);
  });

  it('orders the board from the start of the work to its end', () => {
    expect(boardColumns(BUILT_IN.status, [{ status: 'review' }]).join()).toBe(
      'draft,todo,in-progress,review,completed,scrapped',
    );
    expect(boardColumns(['backlog', 'todo', 'completed', 'qa'], []).join()).toBe('backlog,todo,qa,completed');
  });
});

describe('ordinary mistakes', () => {
  it('shows how to quote a title, and reads a folded one as one line', async () => {
    const { tracker } = await openTasks({
      a: { title: 'api: retry' },
      b: { title: '[WIP] Cart' },
      c: { title: '>\n  A long\n  title' },
    });
    await refusal(tracker.get('a'), 'yaml-syntax', "needs quotes: 'api: retry'");
    await refusal(tracker.get('b'), 'yaml-syntax', "needs quotes: '[WIP] Cart'");
    expect((await tracker.get('c')).title).toBe('A long title');
  });

  it('refuses a mistyped id, but finds and removes dangling links', async () => {
    const { tracker, list } = await openTasks({ a: { parent: 'gone', blocked_by: '[lost]' } });
    await refusal(list({ parent: 'nope' }), 'not-found', 'nope');
    await refusal(tracker.update('a', { removeBlockedBy: ['nope'] }), 'not-found', 'nope');
    expect(await list({ parent: 'gone' })).toEqual(['a']);
    expect((await tracker.update('a', { removeBlockedBy: ['lost'] })).blockedBy).toEqual([]);
  });

  it('blames the config for a value that nobody typed', async () => {
    const files = { '.beans.yml': 'beans:\n  statuses: [open, done]\n  default_status: todo\n' };
    const { tracker } = await openTasks({}, { files });
    await refusal(tracker.create({ title: 'A' }), 'invalid-value', 'default_status in .beans.yml');
    await refusal(tracker.claim(), 'config', 'Add it to "statuses"');
  });
});

describe('the page of a task', () => {
  it('shows relations and links, with titles as text', async () => {
    const { project, ctx } = await openTasks({
      a: { blocked_by: '[shop-b]', body: 'See [[shop-b]].' },
      b: { title: '<b>Bold</b>' },
    });
    const { html } = await project.render(pathOf('a'));
    expect(html).toContain('Blocked by shop-b');
    expect(html).toContain('&lt;b&gt;Bold');
    expect(html).not.toContain('broken-link');
    const [item] = await ctx.catalog.find('shop-b');
    expect((await ctx.catalog.linksTo(item)).map(({ line }) => line)).toEqual([8, 11]);
  });

  it('can be linked to and queried from a document', async () => {
    const notes = 'See [[shop-b]].\n\n```vector-query\nkind: task\ntype: bug\n```\n';
    const { project } = await openTasks(
      { a: { type: 'bug' }, b: {}, c: {} },
      { files: { 'notes.md': notes } },
    );
    const { stdout } = await vwb(project, ['render', 'notes.md']);
    expect(stdout).toMatch(/<a [^>]*shop-b[^]*Task a/);
    expect(stdout).not.toMatch(/Task c|broken/);
  });

  it('changes the status from its button', async () => {
    const { project, list } = await openTasks({ a: {} }, { ui: { pick: async () => 'draft' } });
    await project.send(pathOf('a'), 'task-details', 'status');
    expect(await list({ status: ['draft'] })).toEqual(['a']);
  });
});

describe('tasks of other tools', () => {
  const files = {
    ...taskFiles({ a: {} }),
    '.kiro/specs/login/requirements.md': '# Requirements\n',
    '.kiro/specs/login/tasks.md':
      '- [ ] 1. Build the form\n  - [ ] 1.1 Add a field\n- [x] 2. Draw the form\n',
    'backlog/config.yml': 'project_name: Shop\n',
    'backlog/tasks/task-1 - Ship.md': '---\nid: task-1\ntitle: Ship it\nstatus: In Progress\n---\n',
  };
  const open = () => openContext({ requires: ['tasks', 'chat'], files });

  it('are on the board, and the summary and the search agree with it', async () => {
    const { ctx } = await open();
    const cards = await ctx.use(BoardCards)();
    const titles = status => cards.get(status).map(({ title }) => title);
    expect(['todo', 'in-progress', 'completed'].map(titles)).toEqual([
      ['Task a', 'Build the form', 'Add a field'],
      ['Ship it'],
      ['Draw the form'],
    ]);
    const chat = ctx.use(Chat);
    expect((await chat.answer('summary', '')).text).toBe('5 tasks: 1 in-progress, 3 todo, 1 completed.');
    expect((await chat.answer('search', 'form')).text).toBe('2 tasks with "form".');
  });

  it('nest in the tree, though they share a file', async () => {
    const { ctx } = await open();
    const others = (await ctx.catalog.list()).filter(isOtherTask);
    const outline = new TaskOutline([], await ctx.use(Tasks).relations(), others, await ctx.catalog.graph());
    const below = row => outline.childrenOf(row).map(child => outline.others.get(child).title);
    expect(below().sort()).toEqual(['Build the form', 'Draw the form', 'Ship it']);
    expect(below(others.find(({ title }) => title === 'Build the form').key)).toEqual(['Add a field']);
  });
});

describe('starting an agent', () => {
  it('claims the task and hands it over', async () => {
    const files = { '.vector/agents.yaml': agentsYaml({ robo: standInAgent() }) };
    const { project, tracker } = await openTasks({ a: { body: 'Keep #{task-id} as typed.' } }, { files });
    expect(await vwb(project, ['task', 'start', '--json'])).toMatchObject({ code: 0, json: { exitCode: 0 } });
    expect((await tracker.get('a')).status).toBe('in-progress');
    expect(standInRuns(project.root)[0].instruction).toMatch(
      /Work on task shop-a[^]*Keep #\{task-id\} as typed/,
    );
  });

  it('gives the task back if no agent starts', async () => {
    const { project, tracker } = await openTasks({ a: {} });
    await expect(project.run('task.start', { id: 'a' })).rejects.toThrow(/agents\.yaml/);
    expect((await tracker.get('a')).status).toBe('todo');
  });
});
