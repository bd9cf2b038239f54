// Programs rely on each line of results.txt. `npm run reference` runs this with VWB_PIN, which adds new lines and removes none.
import { from, lastValueFrom, mergeMap } from 'rxjs';
import { expect, it } from 'vitest';
import { readSurface } from '../../scripts/build/surface.mjs';
import { pin, pinnedFacts } from '../../scripts/pin-surface.mjs';
import { vwb } from '../support/programs';
import { openProject } from '../support/project';
import { COMMAND_TOURS } from './results/commands';
import { Recorder } from './results/recorder';
import { TOOL_TOURS } from './results/tools';

const { cli, tools } = readSurface();
const COMMANDS = [
  ...cli.map(({ name }) => name),
  'action run',
]; /** More would starve the tests that run beside this one. */
const TOURS_AT_ONCE = 3;

/** Vector's tools have always given absolute paths, and an approved folder and a task's worktree lie outside. */
const ABSOLUTE = [
  'tool create_doc_prompt',
  'tool create_project',
  'tool find_doc',
  'tool patch_doc',
  'tool replace_doc',
  'tool update_project',
  'tool validate',
  'tool validate_fix',
  'tool workflow_status',
  'vwb folder approve',
  'vwb run answer',
  'vwb run clean',
  'vwb run list',
  'vwb run restore',
  'vwb run send',
  'vwb run show',
  'vwb run start',
  'vwb run stop',
  'vwb run wait',
  'vwb status',
  'vwb workflow resume',
  'vwb workflow run',
  'vwb workflow status',
];

it('keeps every result in results.txt, and has one for each command and tool', async () => {
  const recorder = new Recorder(COMMANDS);
  const tours = from([...COMMAND_TOURS, ...TOOL_TOURS]);
  await lastValueFrom(tours.pipe(mergeMap(tour => tour(recorder), TOURS_AT_ONCE)));
  const present = [...recorder.facts];
  if (process.env.VWB_PIN) pin('results.txt', present);
  const pinned = pinnedFacts('results.txt');

  const subjects = [...COMMANDS.map(name => `vwb ${name}`), ...tools.map(({ name }) => `tool ${name}`)];
  const lacking = (all, some) => all.filter(one => !some.includes(one));
  expect.soft(lacking(subjects, [...recorder.answered]), 'Add a step to results/ for these.').toEqual([]);
  expect.soft(lacking(pinned, present), 'These would break programs.').toEqual([]);
  expect.soft(lacking(present, pinned), 'Run "npm run reference" to pin these.').toEqual([]);
  expect.soft([...recorder.absolute].sort(), 'Paths are relative to the project.').toEqual(ABSOLUTE);
}, 300_000);

it('knows every command that --help lists', async () => {
  const { stdout } = await vwb(await openProject(), ['--help']);
  const listed = stdout.split('Commands:')[1].match(/(?<=^ {2})[a-z-]+/gm);
  expect(listed.filter(word => word !== 'help').sort()).toEqual(
    [...new Set(COMMANDS.map(name => name.split(' ')[0]))].sort(),
  );
});
