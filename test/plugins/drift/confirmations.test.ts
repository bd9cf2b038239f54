import { expect, it } from 'vitest';
import { openLoop, rfc, rfcPath } from '../../support/loop';

const OTHER = 'doc/rfc/accepted/rfc-001-other.md';
const other = { [OTHER]: rfc(1, 'Also [[src/pay.ts]].')[rfcPath(1)].replace(/topic$/gm, 'other') };

async function open() {
  const loop = await openLoop(rfc(1, '[[src/pay.ts]]'));
  return {
    ...loop,
    change: text => loop.commit({ 'src/pay.ts': text }),
    flagged: async () => (await loop.run('drift.list')).map(({ id }) => id),
  };
}

it.each([false, true])(
  'passes nothing of a deleted document to a new one with its number (confirmed: %s)',
  async isConfirmed => {
    const { project, run, commit, change, flagged } = await open();
    await change('two');
    if (isConfirmed) await run('drift.confirm', { id: 'rfc-1' });
    await commit();
    await commit({ [rfcPath(1)]: null });
    await change('three');
    await project.write(other);
    expect(await flagged()).toEqual([]);
    await commit();
    expect(await flagged()).toEqual([]);
    await change('two');
    expect(await flagged()).toEqual(['rfc-001-other']);
    await run('drift.confirm', { id: 'rfc-1' });
    expect(await flagged()).toEqual([]);
  },
);

it('confirms only one of two documents with one number, also once it is renumbered', async () => {
  const { run, commit, change, flagged } = await open();
  await commit(other);
  await change('two');
  await run('drift.confirm', { id: OTHER });
  expect(await flagged()).toEqual(['rfc-001-topic']);
  await commit();
  await run('doc.renumber', { id: OTHER });
  await commit();
  expect(await flagged()).toEqual(['rfc-001-topic']);
  await run('drift.confirm', { id: 'rfc-1' });
  expect(await flagged()).toEqual([]);
});

it('keeps a confirmation through renames, committed or not', async () => {
  const { run, commit, change, flagged } = await open();
  await change('two');
  await run('doc.rename', { id: 'rfc-1', slug: 'a' });
  await run('drift.confirm', { id: 'rfc-1' });
  for (const slug of ['b', 'c']) {
    await run('doc.rename', { id: 'rfc-1', slug });
    expect(await flagged()).toEqual([]);
    await commit();
    expect(await flagged()).toEqual([]);
  }
  await change('three');
  await run('drift.confirm', { id: 'rfc-1' });
  await run('doc.rename', { id: 'rfc-1', slug: 'd' });
  expect(await flagged()).toEqual([]);
  await commit();
  expect(await flagged()).toEqual([]);
});
