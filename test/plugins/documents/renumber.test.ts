import { expect, it } from 'vitest';
import { REVIEW, openLoop, review, task, taskPath } from '../../support/loop';
import { CONFIG, TYPES, doc } from './vault';

const [CACHE, QUEUE] = ['cache', 'queue'].map(slug => `doc/rfc/draft/rfc-0002-${slug}.md`);

/** Two branches that each made `rfc-0002`, and a task that links to it. */
async function openClash(join: 'merge' | 'rebase') {
  const loop = await openLoop({ [TYPES]: CONFIG, ...doc('doc/rfc/draft/rfc-0001-first.md') });
  const { git, commit } = loop;
  git('checkout', '-q', '-b', 'work');
  await commit({
    ...doc(QUEUE, { fields: 'aliases: ["RFC 0002: Queue"]\n', body: '# RFC 0002: Queue\n' }),
    ...task(
      'q',
      `[[rfc-2]] [[rfc-0002-queue#top|it]] [file](../${QUEUE})\n\n\`\`\`vector-open-doc\ndoc: rfc-0002\n\`\`\``,
    ),
    ...review('work', { body: 'See\n[[rfc-0002-queue]].' }),
  });
  git('checkout', '-q', 'main');
  await commit({ ...doc(CACHE), ...task('c', '[[rfc-2]] [[rfc-0002-cache]]') });
  if (join === 'merge') git('merge', '-q', '--no-edit', 'work');
  else git('rebase', '-q', 'main', 'work');
  await commit(task('late', '[[rfc-2]]'));
  return loop;
}

it('finds each document by its full id, and never guesses from a shared code', async () => {
  const { run } = await openClash('merge');
  for (const action of ['doc.show', 'item.show']) {
    expect((await run(action, { id: 'rfc-0002-cache' })).path).toBe(CACHE);
    expect((await run(action, { id: 'rfc-0002-queue' })).path).toBe(QUEUE);
  }
  const calls = [
    ['doc.show', { id: 'rfc-2' }],
    ['item.show', { id: 'rfc-0002' }],
    ['item.status', { id: 'rfc-2', status: 'accepted' }],
    ['doc.find', { doc_type: 'rfc', code: 2 }],
    ['doc.renumber', { id: 'rfc-2' }],
    ['agent.prompt', { prompt: 'rfc-2' }],
  ];
  for (const [action, input] of calls)
    await expect(run(action, input), action).rejects.toMatchObject({
      code: 'ambiguous',
      message: expect.stringMatching(/rfc-0002-cache.*rfc-0002-queue/),
    });
  const { problems } = await run('validate');
  expect(problems.filter(({ rule }) => rule === 'ambiguous-link').map(({ path }) => path)).toEqual(
    ['c', 'late', 'q'].map(taskPath),
  );
});

it.each(['merge', 'rebase'])('moves one with the links that meant it, after a %s', async join => {
  const { run, project } = await openClash(join);
  const path = 'doc/rfc/draft/rfc-0003-queue.md';
  const result = await run('doc.renumber', { id: 'rfc-0002-queue' });
  expect(result).toMatchObject({ id: 'rfc-0003-queue', path, unsure: [`${taskPath('late')}:9`] });
  expect(result.content).not.toContain('0002');
  expect(project.read(taskPath('q'))).toContain(
    `[[rfc-0003]] [[rfc-0003-queue#top|it]] [file](../${path})\n\n\`\`\`vector-open-doc\ndoc: rfc-0003\n`,
  );
  expect(project.read(REVIEW)).toContain('[[rfc-0003-queue]]');
  expect(project.read(taskPath('c'))).toContain('[[rfc-2]] [[rfc-0002-cache]]');
  expect((await run('doc.show', { id: 'rfc-2' })).path).toBe(CACHE);
});

it("leaves the other document its gate's record", async () => {
  const { run, commit } = await openClash('merge');
  await commit({ '.vector/checks.yaml': 'gates: [{ kind: rfc, status: accepted, require: [checklist] }]' });
  await run('doc.status', { id: 'rfc-0002-cache', status: 'accepted' });
  await run('doc.renumber', { id: 'rfc-0002-queue' });
  expect(await run('gate.show', { id: 'rfc-2' })).toMatchObject([{ passage: { by: 'Reviewer' } }]);
});

it('tells an agent of an ambiguous link, and never of a change to the other document', async () => {
  const { run, commit, project } = await openClash('merge');
  const drifted = async () => (await run('drift.list')).map(({ id }) => id);
  expect((await run('context.get', { target: 'shop-late' })).text).toContain(
    'In shop-late, "rfc-2" could mean rfc-0002-cache or rfc-0002-queue.',
  );
  expect(await drifted()).toEqual([]);
  await commit({ [QUEUE]: `${project.read(QUEUE)}Use two queues.\n` });
  expect(await drifted()).toEqual(['shop-q']);
  await run('doc.renumber', { id: 'rfc-0002-queue' });
  await commit();
  expect(await drifted()).not.toContain('shop-c');
});

it('never takes the former id for the document that kept the code', async () => {
  const { run, commit } = await openClash('merge');
  await run('doc.renumber', { id: 'rfc-0002-queue' });
  await commit(task('unmerged', '[[rfc-0002-queue]] [[rfc-0002-old-slug]]'));
  for (const action of ['doc.show', 'item.show'])
    await expect(run(action, { id: 'rfc-0002-queue' }), action).rejects.toMatchObject({
      code: 'ambiguous',
      message: expect.stringMatching(/rfc-0002-cache.*rfc-0003-queue/),
    });
  expect((await run('context.get', { target: 'shop-unmerged' })).text).toContain(
    '"rfc-0002-queue" could mean rfc-0002-cache or rfc-0003-queue.',
  );
  const { problems } = await run('validate');
  expect(problems.filter(({ path }) => path === taskPath('unmerged'))).toMatchObject([
    { message: expect.stringContaining('"rfc-0002-queue" could mean rfc-0002-cache or rfc-0003-queue') },
  ]);
});

it('keeps links by id in comments and workflows, when another document has the former slug', async () => {
  const files = id => ({
    ...review('rfc-0002-cache', { body: `See\n[[${id}]].`, tasks: [`document:${id}`] }),
    'ship.mimir-workflow': JSON.stringify({ name: 'Ship', tasks: [{ id: 'a', promptId: id }] }),
  });
  const { project, run } = await openLoop({ [TYPES]: CONFIG, ...doc(CACHE), ...files('rfc-0002-cache') });
  const expectLinksTo = id => {
    for (const [path, text] of Object.entries(files(id))) expect(project.read(path)).toBe(text);
  };
  await run('doc.rename', { id: 'rfc-2', slug: 'store' });
  await run('doc.create', { type: 'rfc', title: 'Cache' });
  expectLinksTo('rfc-0002-store');
  await run('doc.renumber', { id: 'rfc-0002-store' });
  expectLinksTo('rfc-0004-store');
});

it('takes the threads on a document along to its new code', async () => {
  const { run, commit } = await openClash('merge');
  await commit({
    '.vector/checks.yaml': 'gates: [{ kind: rfc, status: accepted, require: [threads-resolved] }]\n',
    ...review('work', { body: 'Why?', filePath: QUEUE }),
  });
  await run('doc.renumber', { id: 'rfc-0002-queue' });
  const isClear = async id => (await run('gate.show', { id }))[0].needs[0].met;
  expect([await isClear('rfc-2'), await isClear('rfc-3')]).toEqual([true, false]);
});
