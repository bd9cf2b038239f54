// A merge completes its task in another process, and often in the background.
import { expect, it } from 'vitest';
import { vwb } from '../../support/programs';
import { CHECKED, openWork, pathOf } from './work-support';

const CHECKS = '.vector/checks.yaml';
const UNAPPLIED = 'shop-a is completed, but a gate could not be applied.';
const MISNAMED = { '.vector/checks.yml': CHECKED[CHECKS] };
const IDLE = {
  ...CHECKED,
  [CHECKS]: `${CHECKED[CHECKS]}  - { kind: ticket, status: completed, require: [checklist] }\n`,
};

it.each([
  ['in a misnamed file', MISNAMED],
  ['on an unknown kind', IDLE],
])('tells whoever merges a run of a gate %s', async (_, files) => {
  const { project, ok, wait } = await openWork({ a: {} }, files);
  const [{ id }] = await ok('run', 'start', 'shop-a');
  await wait(id);
  const { code, stderr } = await vwb(project, ['run', 'merge', id]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`warning: ${UNAPPLIED}`)]);
  expect((await ok('run', 'show', id)).warnings).toEqual([expect.stringContaining(UNAPPLIED)]);
});

it.each([
  ['in a misnamed file', MISNAMED, /No gate was applied to shop-a\. .*checks\.yml/],
  ['on an unknown kind', IDLE, /no "ticket"/],
])('warns of a gate %s though the agent completed the task itself', async (_, files, warning) => {
  const does = `sed s/todo/completed/ ${pathOf('a')} > a.txt && cp a.txt ${pathOf('a')}`;
  const { ok } = await openWork({ a: { does } }, files);
  const { tasks } = await ok('work', 'shop-epic');
  expect(tasks).toMatchObject([{ status: 'merged', warnings: [expect.stringMatching(warning)] }]);
});

it('tells whoever follows the work, and again whoever merges it', async () => {
  const { project, ok } = await openWork({ a: {} }, IDLE);
  const { stdout, stderr } = await vwb(project, ['work', 'shop-epic']);
  expect(stderr).toContain(UNAPPLIED);
  expect(stdout).toContain(UNAPPLIED);
  const [{ id }] = (await ok('status')).needsYou;
  const merge = await vwb(project, ['run', 'merge', id]);
  expect(merge.stderr).toContain(`warning: ${UNAPPLIED}`);
  expect(merge.stderr).toContain('warning: shop-epic is completed, but a gate');
});

it('has no warning where every gate applies', async () => {
  const { ok } = await openWork({ a: {} }, CHECKED);
  const { run, tasks } = await ok('work', 'shop-epic');
  expect(tasks).toMatchObject([{ status: 'merged' }]);
  expect([tasks[0].warnings, (await ok('run', 'merge', run)).warnings]).toEqual([undefined, undefined]);
});
