import { expect, it } from 'vitest';
import { openLoop, rfc, rfcPath } from '../../support/loop';

it("does not pass a deleted document's override to a new one with its number", async () => {
  const { project, run, commit } = await openLoop({
    '.vector/checks.yaml': 'gates:\n  - { kind: rfc, status: accepted, require: [checklist] }\n',
    ...rfc(1, '- [ ] One', { status: 'draft' }),
  });
  const passage = async () => (await run('gate.show', { id: 'rfc-1' }))[0].passage;
  await run('gate.override', { id: 'rfc-1', reason: 'In a hurry.' });
  await commit();
  const { path } = await run('doc.rename', { id: 'rfc-1', slug: 'renamed' });
  await commit();
  expect(await passage()).toMatchObject({ override: { reason: 'In a hurry.' } });

  await commit({ [path]: null });
  const text = rfc(1, '- [ ] Two')[rfcPath(1)].replace(/topic$/gm, 'other');
  await project.write({ 'doc/rfc/accepted/rfc-001-other.md': text });
  expect(await passage()).toBeUndefined();
  await commit();
  expect(await passage()).toBeUndefined();
  expect((await run('validate')).problems.filter(({ rule }) => rule === 'gate')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('without passing its gate') },
  ]);
});
