import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openLoop, rfc, rfcPath, task, taskPath } from '../../support/loop';

const memory = (name, files) => ({
  [`.vector/memory/${name}.md`]: `---\nfiles: [${files}]\n---\nA lesson.\n`,
});
const withCrlf = files =>
  Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);

const FILES = {
  ...rfc(1, '[[./sample.ts]] [p](../../../src/pay.ts)', { more: 'updated: 2026-01-01\n' }),
  ...Object.fromEntries(
    withCrlf(
      rfc(
        2,
        `After rfc-001-topic. [[rfc-001-topic.md]] [s](sample.ts) ![](<a b.png>) [t](/${taskPath('done')})`,
      ),
    ),
  ),
  ...rfc(3, '[[README.md]]'),
  ...task('changed', `By [one](../${rfcPath(1)}).`),
  ...task('calm', 'By [[rfc-002-topic]].'),
  ...task('done', '', { status: 'completed' }),
  ...memory('moved', 'src/old.ts'),
  ...memory('folder', 'lib'),
  ...memory('changed', rfcPath(1)),
  ...memory('calm', `guide.mdx, ${rfcPath(2)}, ${taskPath('done')}`),
  'README.md': `[one](${rfcPath(1)}) [[rfc-002-topic]]\n`,
  'doc/rfc/accepted/sample.ts': 'let a;\n',
  'doc/rfc/accepted/a b.png': '',
  'guide.mdx': `[one](${rfcPath(1)})\n`,
  'src/old.ts': 'export const old = 1;\n',
  'lib/tax.ts': 'export const tax = 1;\n',
};

it('neither raises nor clears a flag by any sequence of our own edits', async () => {
  const id = fc.constantFrom('rfc-1', 'rfc-2');
  const step = fc.oneof(
    fc.tuple(fc.constant('item.status'), fc.record({ id, status: fc.constantFrom('draft', 'accepted') })),
    fc.tuple(fc.constant('doc.rename'), fc.record({ id, slug: fc.constantFrom('topic', 'other') })),
    fc.constantFrom(['task.archive', {}], ['validate', { fix: true }]),
  );
  const steps = fc.array(fc.tuple(step, fc.boolean()), { minLength: 4, maxLength: 6 });
  const property = fc.asyncProperty(steps, async sequence => {
    const { project, git, commit, run } = await openLoop(FILES);
    git('mv', 'src/old.ts', 'src/new.ts');
    git('mv', 'lib', 'shared');
    await commit({
      'doc/rfc/accepted/sample.ts': 'let b;\n',
      [rfcPath(1)]: `${project.read(rfcPath(1))}\nA second thought.\n`,
    });
    const flags = async () =>
      (await run('drift.list')).map(
        ({ id, because }) => `${id.replace(/(\d)-.*/, '$1')} ${because.map(({ change }) => change)}`,
      );
    const expected = [
      'rfc-001 modified',
      'rfc-002 modified',
      'changed modified',
      'folder renamed',
      'moved renamed',
      'shop-changed modified',
    ];
    expect(await flags()).toEqual(expected);
    for (const [[action, input], isCommitted] of [...sequence, [['validate', { fix: true }], true]]) {
      await run(action, input);
      if (isCommitted) await commit();
      expect(await flags(), action).toEqual(expected);
    }
    expect(project.read('.vector/memory/moved.md')).toContain('src/new.ts');
    for (const { path } of await run('drift.list')) await run('drift.confirm', { id: path });
    await run('item.status', { id: 'rfc-1', status: 'draft' });
    await commit();
    expect(await flags()).toEqual([]);
  });
  await fc.assert(property, { seed: 7, numRuns: 4, endOnFailure: true });
}, 120_000);

const QUEUE = 'doc/rfc/accepted/rfc-001-queue.md';

/** Two documents with one code. The later one has drifted, and has changed under the items that rest on it. */
async function openClash() {
  const loop = await openLoop(rfc(1, ''));
  const original = rfc(1, '[[src/pay.ts]]')[rfcPath(1)];
  const text = original.replace(/(-|slug: )topic/g, '$1queue').replace('# Topic 1', '# RFC 001: Queue');
  await loop.commit({
    [QUEUE]: text,
    ...rfc(2, 'After [[rfc-001-queue]].'),
    ...task('changed', 'By [[rfc-001-queue]].'),
    ...task('calm', 'By [[rfc-001-topic]] and [[rfc-002-topic]].'),
    ...memory('changed', QUEUE),
  });
  await loop.commit({ 'src/pay.ts': 'let b;\n', [QUEUE]: `${text}\nA second thought.\n` });
  await loop.commit({ ...task('later', 'By [[rfc-001-queue]].'), ...memory('later', QUEUE) });
  const flags = async () => (await loop.run('drift.list')).map(({ id }) => id.replace(/^rfc.*/, 'rfc'));
  return { ...loop, flags };
}

it.each([
  ['doc.renumber', {}],
  ['doc.rename', { slug: 'line' }],
])('keeps flags and confirmations through %s under a shared code', async (action, input) => {
  for (const isConfirmed of [false, true]) {
    const { run, commit, flags } = await openClash();
    const drifted = ['rfc', 'changed', 'shop-changed'];
    expect(await flags()).toEqual(drifted);
    if (isConfirmed) for (const { path } of await run('drift.list')) await run('drift.confirm', { id: path });
    await run(action, { id: 'rfc-001-queue', ...input });
    expect(await flags(), 'before the commit').toEqual(isConfirmed ? [] : drifted);
    await commit();
    expect(await flags(), 'after the commit').toEqual(isConfirmed ? [] : drifted);
  }
});
