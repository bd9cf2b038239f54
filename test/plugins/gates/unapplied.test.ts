import { expect, it } from 'vitest';
import { openLoop, rfc, task } from '../../support/loop';

const CHECKS = '.vector/checks.yaml';
const gated = gate => `gates:\n  - { ${gate}, require: [checklist] }\n`;

async function open(files) {
  const { project, run } = await openLoop({
    ...task('a', '- [ ] One'),
    ...rfc(1, '', { status: 'draft' }),
    ...files,
  });
  /** What the person is told as the item takes the status. */
  async function warningsOf(id, status) {
    const before = project.messages.length;
    await run('item.status', { id, status });
    return project.messages.slice(before);
  }
  return { project, warningsOf };
}

it.each([
  ['kind: ticket, status: completed', CHECKS, /checks\.yaml:2: .*no "ticket"/],
  ['kind: task, status: finito', CHECKS, /checks\.yaml:2: .*"finito" is not one of/],
  ['kind: task, type: defect, status: completed', CHECKS, /no "defect"/],
  ['kind: task, type: "", status: completed', CHECKS, /no "" has/],
  ['kind: task, status: completed', '.vector/checks.yml', /checks\.yml:1: .*Rename it/],
  ['kind: task, status: completed', '.vector/gates.yaml', /gates\.yaml:1: .*Rename it/],
])('tells whoever completes a task that "%s" in %s was not applied', async (gate, path, reason) => {
  const { warningsOf } = await open({ [path]: gated(gate) });
  expect(await warningsOf('shop-a', 'in-progress')).toEqual([]);
  const warnings = await warningsOf('shop-a', 'completed');
  expect(warnings).toEqual([expect.stringMatching(reason)]);
  expect(warnings[0]).toContain('shop-a is completed, but a gate could not be applied.');
});

it('warns at the status that the gate names, though it finishes nothing', async () => {
  const { warningsOf } = await open({ [CHECKS]: gated('kind: ticket, status: In Progress') });
  expect(await warningsOf('shop-a', 'in-progress')).toEqual([expect.stringContaining('no "ticket"')]);
});

it('lets work go on while the plugin of a gated kind is off', async () => {
  const { project, warningsOf } = await open({
    [CHECKS]: gated('kind: kiro-task, status: done'),
    '.vector/workbench.yaml': 'plugins: { kiro: false }\n',
  });
  expect(await warningsOf('shop-a', 'done')).toEqual([expect.stringContaining('no "kiro-task"')]);
  expect(await project.run('item.show', { id: 'shop-a' })).toMatchObject({ status: 'completed' });
});

it.each([
  'kind: rfc, status: accepted',
  'kind: rfc, status: finito',
  'kind: kiro-task, status: done',
  'kind: task, type: spike, status: completed',
])('says nothing of "%s", which is meant for other items', async gate => {
  const { warningsOf } = await open({ [CHECKS]: gated(gate), ...task('b', '', { type: 'spike' }) });
  expect(await warningsOf('shop-a', 'done')).toEqual([]);
});

it('warns of a decision that passes only the last good gates of a broken file', async () => {
  const { project, warningsOf } = await open({ [CHECKS]: gated('kind: task, status: completed') });
  await warningsOf('shop-a', 'in-progress');
  await project.write({ [CHECKS]: gated('kind: rfc, status: [accepted') });
  expect(await warningsOf('rfc-1', 'accepted')).toEqual([
    expect.stringMatching(/could not be applied.*checks\.yaml:2/),
  ]);
});
