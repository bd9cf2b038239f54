import { describe, expect, it } from 'vitest';
import { openLoop, rfc, rfcPath, task } from '../../support/loop';

const pathOf = slug => `doc/rfc/accepted/rfc-001-${slug}.md`;
/** A document with the code 1. `description` tells it from its twin after any rename. */
const twin = (slug, body = `The ${slug} takes each payment, in [[src/pay.ts]].`) => ({
  [pathOf(slug)]: String(Object.values(rfc(1, body)))
    .replace(/topic$/gm, slug)
    .replace('A topic.', slug)
    .replace('# Topic 1', '# RFC 001: Topic 1'),
});

async function open(files) {
  const loop = await openLoop(files);
  const descriptionOf = path => /^description: (.*)/m.exec(loop.project.read(path))?.[1];
  const idOf = async name =>
    (await loop.run('item.list', { kind: 'document' })).find(({ path }) => descriptionOf(path) === name).id;
  return {
    ...loop,
    on: async (name, action, input = {}) => loop.run(action, { id: await idOf(name), ...input }),
    flags: async () => (await loop.run('drift.list')).map(({ id, path }) => descriptionOf(path) ?? id).sort(),
  };
}

const RENUMBER = ['doc.renumber'];
const RENAME = ['doc.rename', { slug: 'a-much-longer-name-for-the-same-thing' }];
const DRAFT = ['doc.status', { status: 'draft' }];
const CONFIRM = ['drift.confirm'];

describe.each([
  ['alone', {}],
  ['beside a twin', twin('cache', 'Keep what was read, by [[src/pay.ts]].')],
])('a document %s', (_name, others) => {
  const rest = Object.keys(others).length > 0 ? ['cache'] : [];
  async function openDrifted() {
    const loop = await open({
      ...others,
      ...twin('queue'),
      ...task('rests', 'By [[rfc-001-queue]].'),
      '.vector/memory/cites.md': `---\nfiles: [${pathOf('queue')}]\n---\nA lesson.\n`,
    });
    await loop.commit({
      'src/pay.ts': 'let b;\n',
      [pathOf('queue')]: `${loop.project.read(pathOf('queue'))}\nSo far.\n`,
    });
    return loop;
  }

  it.each([
    [[RENUMBER, RENAME]],
    [[RENAME, DRAFT, RENUMBER, RENUMBER]],
    [[RENUMBER, ['doc.rename', { slug: 'line', title: 'Wait in line' }], DRAFT]],
  ])('keeps its flag, and those that it caused, through %j', async steps => {
    const { on, run, commit, flags } = await openDrifted();
    const expected = [...rest, 'cites', 'queue', 'shop-rests'];
    for (const [action, input] of steps) {
      await on('queue', action, input);
      expect(await flags(), action).toEqual(expected);
    }
    expect(await on('queue', 'drift.list')).toHaveLength(1);
    expect(await run('drift.list', { id: 'shop-rests' })).toHaveLength(1);
    await commit();
    expect(await flags(), 'after the commit').toEqual(expected);
  });

  it.each([
    [[RENAME, CONFIRM, RENUMBER]],
    [[RENUMBER, CONFIRM, RENUMBER, RENAME]],
    [[CONFIRM, RENAME, RENUMBER]],
  ])('keeps confirmations to itself through %j', async steps => {
    const { on, run, commit, flags } = await openDrifted();
    for (const step of steps) {
      await on('queue', ...step);
      if (step === CONFIRM) for (const id of ['cites', 'shop-rests']) await run('drift.confirm', { id });
    }
    expect(await flags()).toEqual(rest);
    await commit();
    expect(await flags(), 'after the commit').toEqual(rest);
  });
});

it('tells apart what a task has seen of two documents with one code', async () => {
  const { project, on, run, commit, flags } = await open({
    ...twin('cache', 'Keep it.'),
    ...twin('queue', 'Wait for it.'),
    ...task('rests', 'By [[rfc-001-cache]] and [[rfc-001-queue]].'),
  });
  const edit = slug => ({ [pathOf(slug)]: `${project.read(pathOf(slug))}\nMore.\n` });
  await commit({ ...edit('cache'), ...edit('queue') });
  expect((await run('drift.list'))[0].because).toHaveLength(2);
  await run('drift.confirm', { id: 'shop-rests' });
  expect(await flags()).toEqual([]);
  await on('queue', 'doc.renumber');
  await commit();
  expect(await flags()).toEqual([]);
  await commit(edit('cache'));
  expect((await run('drift.list'))[0].because).toMatchObject([{ path: pathOf('cache') }]);
});

it("gives a twin that is not committed nothing of the other's past", async () => {
  const { project, commit, flags } = await open(twin('cache'));
  await commit({ 'src/pay.ts': 'let b;\n' });
  await project.write(twin('queue'));
  expect(await flags()).toEqual(['cache']);
});

it('gives a new document nothing of one from the same template that went at the same time', async () => {
  const { project, commit, flags } = await open(rfc(1, '[[src/pay.ts]]'));
  await commit({ 'src/pay.ts': 'let b;\n' });
  const text = rfc(2, '[[src/pay.ts]]')[rfcPath(2)].replace('2026-01-01', '2026-02-02');
  await project.write({ [rfcPath(1)]: null, [rfcPath(2)]: text });
  expect(await flags()).toEqual([]);
  await commit();
  expect(await flags()).toEqual([]);
});

it('tells a renamed and extended document from a new one that is more like its old text', async () => {
  const outline = 'State the problem, the options and the choice for [[src/pay.ts]].';
  const { project, on, commit, flags } = await open(twin('queue', outline));
  await commit({ 'src/pay.ts': 'let b;\n' });
  await project.write({
    ...twin('queue', `${outline} We wait, since the gateway takes one at a time.`),
    ...rfc(2, `${outline} Soon.`),
  });
  await on('queue', 'doc.rename', { slug: 'line' });
  expect(await flags()).toEqual(['queue']);
  await commit();
  expect(await flags()).toEqual(['queue']);
});

it.each(['cache', 'queue'])('keeps the flags when a merge commit renumbers the twin "%s"', async name => {
  const { project, git, on, commit, flags } = await open({});
  git('checkout', '-q', '-b', 'other');
  await commit(twin('queue'));
  await commit({ 'src/pay.ts': 'let b;\n' });
  git('checkout', '-q', 'main');
  await commit(twin('cache', 'Keep what was read, by [[src/pay.ts]].'));
  git('merge', '-q', '--no-commit', 'other');
  await project.workbench.refresh();
  await on(name, 'doc.renumber');
  await commit();
  expect(await flags()).toEqual(['cache', 'queue']);
});

it('does not merge the confirmations that two clones made of their own twins', async () => {
  const { project, git, on, run, commit, flags } = await open({ 'src/tax.ts': '' });
  git('checkout', '-q', '-b', 'other');
  await commit(twin('queue', 'Wait for [[src/tax.ts]].'));
  await commit({ 'src/tax.ts': 'let b;\n' });
  await on('queue', 'drift.confirm');
  await commit();
  git('checkout', '-q', 'main');
  await commit(twin('cache', 'Keep [[src/pay.ts]] and [[src/tax.ts]].'));
  await commit({ 'src/pay.ts': 'let b;\n' });
  await on('cache', 'drift.confirm');
  await commit();
  expect(() => git('merge', '-q', 'other')).toThrow();
  await project.workbench.refresh();
  await run('resolve');
  await commit();
  expect(await flags()).toContain('cache');
});

it('counts a citation in HTML from the commit that made it, through a move', async () => {
  const sample = 'doc/rfc/accepted/sample.ts';
  const { on, commit, flags } = await open({ ...twin('queue', 'To come.'), [sample]: 'let a;\n' });
  await commit({ [sample]: 'let b;\n' });
  await commit(twin('queue', 'As in <a href="sample.ts">this</a>.'));
  expect(await flags()).toEqual([]);
  await commit({ [sample]: 'let c;\n' });
  expect(await flags()).toEqual(['queue']);
  await on('queue', 'doc.status', { status: 'draft' });
  await commit();
  expect(await flags()).toEqual(['queue']);
});

it('keeps a flag with a renumbered document whose twin takes its id', async () => {
  const { on, commit, flags } = await open(twin('queue'));
  await commit({ 'src/pay.ts': 'let b;\n' });
  await commit(twin('cache', 'Keep what was read, by [[src/pay.ts]].'));
  await on('queue', 'doc.status', { status: 'draft' });
  await commit();
  await on('queue', 'doc.renumber');
  await on('cache', 'doc.rename', { slug: 'queue' });
  await on('queue', 'doc.status', { status: 'accepted' });
  expect(await flags()).toEqual(['queue']);
  await commit();
  expect(await flags()).toEqual(['queue']);
});
