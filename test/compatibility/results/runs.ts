import { writeFiles } from '../../../src/testing/fixtures';
import { openRuns } from '../../plugins/runs/support';
import { openWork } from '../../plugins/runs/work-support';
import type { Recorder } from './recorder';

export async function runs(recorder: Recorder) {
  const { project } = await openRuns();
  const vwb = recorder.commandLine(project);
  await vwb`status`;
  const [{ id, worktree }] =
    await vwb`run start shop-a1 --agent talker --message ${'ask: touch made; until [ -e ../go ]; do sleep 0.1; done'}`;
  await vwb`run wait ${id}`;
  await vwb`run list`;
  await vwb`run answer ${id} allow`;
  writeFiles(worktree, { '../go': '' });
  await vwb`run wait ${id} --timeout 90`;
  await vwb`run show ${id}`;
  await vwb`run diff ${id}`;
  await vwb`run log ${id}`;
  await vwb`run send ${id} ${'do: sleep 600'}`;
  await vwb`run stop ${id}`;
  await vwb`run discard ${id}`;
  await vwb`run merge ${id}`;
  await vwb`run restore ${id}`;
  await vwb`run merge ${id}`;
  await vwb`run clean`;
}

export async function work(recorder: Recorder) {
  const { project } = await openWork({ a: { does: 'touch a' }, b: { does: 'exit 1' }, c: { after: ['b'] } });
  const vwb = recorder.commandLine(project);
  await vwb`work shop-epic --dry-run`;
  await vwb`work shop-epic --jobs 2 --attempts 1 --agent robo --max-runs 5 --max-minutes 5`;
  await vwb`status`;
}
