import { expect, it } from 'vitest';
import { LOOP_FILES, rfc, rfcPath } from '../../support/loop';
import { vwb } from '../../support/programs';
import { openRuns } from './support';

const DONE = '.beans/shop-b2--done.md';

it("follows moves in a run's review, and tells its agent the paths that its worktree has", async () => {
  const { work, send, ok, commit, turns } = await openRuns({
    ...LOOP_FILES,
    ...rfc(1, 'Money is in cents.'),
    [DONE]: '---\ntitle: Done\nstatus: completed\ntype: task\n---\n',
  });
  const { id } = await work('echo eight >> tax.txt', 'shop-a1');
  const body = (rfcFile, rfcId, task) => `[a](${rfcFile}#topic-1) [[${rfcId}]] [[/${task}]] \`[[${DONE}]]\``;
  const written = body(rfcPath(1), 'rfc-001-topic', DONE);
  await ok('review', 'comment', id, 'tax.txt:8', written);

  await ok('review', 'comment', id, `${rfcPath(1)}:3`, 'Is this the type?');

  await ok('doc', 'status', 'rfc-1', 'draft');
  await ok('doc', 'renumber', 'rfc-001-topic');
  await ok('doc', 'rename', 'rfc-2', 'cents');
  await ok('task', 'archive');
  const moved = body('doc/rfc/draft/rfc-002-cents.md', 'rfc-002-cents', '.beans/archive/shop-b2--done.md');
  async function expectFollowed() {
    expect((await ok('review', 'show', id)).threads[0].comments[0].body).toBe(moved);
    expect((await ok('links', `${id}/1`)).outgoing.map(link => link.id)).toEqual(
      expect.arrayContaining(['rfc-002-cents', 'shop-b2']),
    );
    expect(JSON.stringify(await ok('context', 'rfc-2'))).toContain('Is this the type?');
  }
  await expectFollowed();
  commit({});
  await expectFollowed();
  expect((await ok('memory', 'from', `${id}/1`)).content).toContain('(/doc/rfc/draft/rfc-002-cents.md#');

  await send(id);
  expect(turns().at(-1).prompt).toContain(written);
});

it('follows a move in a comment that has only HTML', async () => {
  const { work, ok } = await openRuns({ ...LOOP_FILES, ...rfc(1, 'Money is in cents.') });
  const { id } = await work('echo eight >> tax.txt', 'shop-a1');
  await ok('review', 'comment', id, 'tax.txt:8', `<a href="${rfcPath(1)}">why</a>`);
  await ok('doc', 'rename', 'rfc-1', 'cents');
  expect((await ok('review', 'show', id)).threads[0].comments[0].body).toBe(
    '<a href="doc/rfc/accepted/rfc-001-cents.md">why</a>',
  );
});

it("lists a thread's links without a place, since no file of the project holds it", async () => {
  const { project, work, ok } = await openRuns({ ...LOOP_FILES, ...rfc(1, '') });
  const { id } = await work('echo eight >> tax.txt', 'shop-a1');
  await ok('review', 'comment', id, '.', 'See [[rfc-1]].');
  expect((await vwb(project, ['links', `${id}/1`])).stdout).toMatch(/^ +rfc-001-topic *$/m);
});
