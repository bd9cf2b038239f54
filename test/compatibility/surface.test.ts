import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { pinnedFacts, surfaceFacts } from '../../scripts/pin-surface.mjs';
import { referenceText } from '../../scripts/reference.mjs';
import { readSurface } from '../../scripts/build/surface.mjs';
import { connectMcp, vwb } from '../support/programs';
import { openProject, repository } from '../support/project';

it('keeps every promise in surface.txt, and makes none that is not there', async () => {
  const [pinned, present] = [pinnedFacts('surface.txt'), await surfaceFacts()];
  expect(
    pinned.filter(fact => !present.includes(fact)),
    'These would break programs.',
  ).toEqual([]);
  expect(
    present.filter(fact => !pinned.includes(fact)),
    'Run "npm run reference" to pin these.',
  ).toEqual([]);
});

it('has a reference that is up to date', () => {
  expect(readFileSync(`${repository}docs/reference.md`, 'utf8'), 'Run "npm run reference".').toBe(
    referenceText(),
  );
});

it('offers in the real programs what the manifests declare', async () => {
  const project = await openProject();
  const { tools, cli } = readSurface();
  expect((await (await connectMcp(project, ['--allow-run'])).tools()).sort()).toEqual(
    tools.map(({ name }) => name),
  );
  const { stdout } = await vwb(project, ['task', 'update', '--help']);
  for (const flag of cli.find(({ name }) => name === 'task update').flags) expect(stdout).toContain(flag);
});
