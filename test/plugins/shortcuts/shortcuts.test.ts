import { describe, expect, it } from 'vitest';
import { agentsYaml, standInRuns } from '../../support/agents';
import { LOOP_FILES, openLoop, review, rfc, rfcPath, task } from '../../support/loop';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';

async function open(files, options = {}) {
  const project = await openProject({ files: { ...LOOP_FILES, ...files }, ...options });
  const run = (action, input?) => project.run(action, input);
  const linksOf = async id => (await run('links', { id })).outgoing.map(link => link.id);
  return { project, run, linksOf };
}

describe('short cuts', () => {
  it('make a task of a section, whose links still lead where they did', async () => {
    const section =
      '- [ ] Change [pay](../../../src/pay.ts), as in [[#rest]]\n\n### Detail\n\n`[a](b)` costs $& more';
    const { run, linksOf } = await open(rfc(1, `## 2. Roll out\n\n${section}\n\n## Rest\n\nOther.`));
    const { bean: made } = await run('task.from', { source: 'rfc-1#2-roll-out' });
    expect(made).toMatchObject({ title: 'Roll out', status: 'todo' });
    expect(made.body).toMatch(/^\s*From \[\[rfc-001-topic#2-roll-out\]\][^]*`\[a\]\(b\)` costs \$& more\s*$/);
    expect(await linksOf(made.id)).toEqual(['rfc-001-topic', 'src/pay.ts', 'rfc-001-topic']);
    await expect(run('task.from', { source: 'rfc-1#rests' })).rejects.toThrow('Did you mean "rest"');
  });

  it('keep links by reference, and wikilinks to files beside the document', async () => {
    const definitions = '[Pay]: ../../../src/pay.ts\n[unused]: ../../../src';
    const { run, linksOf } = await open({
      ...rfc(1, `## Roll out\n\n[it][pay] [[flow.png]] [[src/pay.ts]]\n\n## Rest\n\n${definitions}`),
      'doc/rfc/accepted/flow.png': '',
    });
    const { bean: made } = await run('task.from', { source: 'rfc-1#roll-out' });
    expect(await linksOf(made.id)).toEqual([
      'rfc-001-topic',
      'src/pay.ts',
      'doc/rfc/accepted/flow.png',
      'src/pay.ts',
    ]);
    expect(made.body).not.toContain('unused');
  });

  it("open the task that a heading's button makes", async () => {
    const opened = [];
    const ui = { input: async (_question, title) => title, openPage: async path => void opened.push(path) };
    const { project } = await open(rfc(1, '## Rollout\n\nSlowly.'), { host: 'editor', ui });
    const { html } = await project.render(rfcPath(1));
    const nth = html.split('data-language="heading-a-task"').length - 2;
    await project.send(rfcPath(1), 'heading-a-task', 'task', { nth });
    expect(opened.map(path => project.read(path))).toEqual([expect.stringContaining('title: Rollout')]);
  });

  it('make a task or a memory of a thread', async () => {
    const { run, linksOf } = await open(review('work', { body: 'Round half up.', filePath: 'src/pay.ts' }));
    const { bean: made } = await run('task.from', { source: 'work_main/t1' });
    expect([made.title, await linksOf(made.id)]).toEqual(['Round half up.', ['work_main/t1', 'src/pay.ts']]);
    const memory = await run('memory.from', { thread: 'work_main/t1' });
    expect(memory).toMatchObject({ content: 'Round half up.', files: ['src/pay.ts'] });
    expect(await linksOf(memory.id)).toContain('work_main/t1');
  });

  it("keep a thread's links in a task and a memory", async () => {
    const body = '[a](src/pay.ts#L1) ![b](<../../../a b.png>) [[./src/pay.ts]] [[rfc-1]] `[c](src/pay.ts)`';
    const copy = '[a](/src/pay.ts#L1) ![b](</a b.png>) [[/src/pay.ts]] [[rfc-1]] `[c](src/pay.ts)`';
    const { run } = await open({ ...review('work', { body }), ...rfc(1, ''), 'a b.png': '' });
    expect((await run('task.from', { source: 'work_main/1' })).bean.body).toContain(copy);
    expect((await run('memory.from', { thread: 'work_main/1' })).content).toBe(copy);
    const lesson = 'See [it](src/pay.ts).';
    expect((await run('memory.from', { thread: 'work_main/1', lesson })).content).toContain('(/src/pay.ts)');
    expect((await run('validate')).problems.filter(({ rule }) => rule.includes('link'))).toEqual([]);
  });

  it("keep a section's links that span lines or stand in HTML, and leave its indented code", async () => {
    const section = folder =>
      `[two\nlines](${folder}flow.png) <img src="${folder}flow.png"> [new](${folder}new%20one.ts)\n\n    [code](flow.png)`;
    const { run } = await open({ ...rfc(1, `## Plan\n\n${section('')}`), 'doc/rfc/accepted/flow.png': '' });
    expect((await run('task.from', { source: 'rfc-1#plan' })).bean.body).toContain(
      section('/doc/rfc/accepted/'),
    );
  });

  it("name a thread's file as it is called now", async () => {
    const { run } = await openLoop({
      ...rfc(1, ''),
      ...review('work', { body: 'Why?', filePath: rfcPath(1) }),
    });
    await run('doc.status', { id: 'rfc-1', status: 'draft' });
    const path = rfcPath(1, 'draft');
    expect((await run('task.from', { source: 'work_main/1' })).bean.body).toContain(`[[/${path}]]`);
    expect((await run('memory.from', { thread: 'work_main/1' })).files).toEqual([path]);
  });

  it("remember a thread's answer", async () => {
    const [[path, text]] = Object.entries(review('work', { body: 'Why half up?' }));
    const file = JSON.parse(text);
    const [question] = file.threads[0].comments;
    file.threads[0].comments.push(
      { ...question, id: 'a', author: 'Agent', body: 'The ledger rounds half up.' },
      { ...question, id: 'b', body: 'Thanks.' },
    );
    const { run } = await open({ [path]: JSON.stringify(file) });
    expect((await run('memory.from', { thread: 'work_main/1' })).content).toBe(
      'The ledger rounds half up.\n\nIn answer to: Why half up?',
    );
  });

  it('take a thread by the number that its review shows', async () => {
    const { run } = await open(review('work', { body: 'First.' }, { body: 'Second.' }));
    expect((await run('task.from', { source: 'work_main/2' })).bean.title).toBe('Second.');
    expect((await run('memory.from', { thread: 'work_main/#01' })).content).toBe('First.');
    await expect(run('task.from', { source: 'work_main/3' })).rejects.toMatchObject({ code: 'not-found' });
  });

  it("keep a thread's link marks out of the task's title", async () => {
    const { run } = await open(review('work', { body: 'Does [[rfc-1]] allow [[src/pay.ts|this]]?' }));
    expect((await run('task.from', { source: 'work_main/t1' })).bean).toMatchObject({
      title: 'Does rfc-1 allow this?',
    });
  });

  it("give a step's agent the decisions behind its task", async () => {
    const { project, run } = await open({
      '.vector/agents.yaml': agentsYaml(),
      ...rfc(1, 'All money is in cents.'),
      ...task('epic', 'By [[rfc-1]].', { type: 'epic' }),
      ...task('a', 'Round it.', { more: 'parent: shop-epic\n' }),
    });
    const { path } = await run('workflow.from', { epic: 'epic' });
    expect((await vwb(project, ['workflow', 'run', path, '--agent', 'robo'])).code).toBe(0);
    expect(standInRuns(project.root)[0].prompt).toMatch(/All money is in cents.*Round it/s);
  });

  it('make a workflow of an epic, ordered by blockers at every level', async () => {
    const child = (id, parent, more = '', options = {}) =>
      task(id, '', { more: `parent: shop-${parent}\n${more}`, ...options });
    const { project, run, linksOf } = await open({
      ...task('epic', '', { type: 'epic' }),
      ...task('else'),
      ...child('a', 'epic', 'blocking: [shop-part]\n'),
      ...child('part', 'epic', '', { type: 'feature' }),
      ...child('b', 'part', 'blocked_by: [shop-done]\n'),
      ...child('c', 'epic', 'blocked_by: [shop-part, shop-else]\n'),
      ...child('done', 'epic', '', { status: 'completed' }),
    });
    const { path, outside } = await run('workflow.from', { epic: 'epic' });
    const steps = JSON.parse(project.read(path)).tasks.map(({ trackerTask, dependencies, approval }) => [
      trackerTask,
      dependencies,
      approval,
    ]);
    expect(steps.sort()).toEqual([
      ['shop-a', [], undefined],
      ['shop-b', ['shop-a'], undefined],
      ['shop-c', ['shop-b'], true],
    ]);
    expect(outside).toEqual(['shop-else']);
    expect(await linksOf(path)).toEqual(expect.arrayContaining(['shop-epic', 'shop-a']));
    await expect(run('workflow.from', { epic: 'shop-a' })).rejects.toMatchObject({ code: 'no-tasks' });
  });
});
