import { join } from 'node:path';
import { openRuns } from '../../plugins/runs/support';
import { openLoop, review, rfc, task, taskPath } from '../../support/loop';
import type { Recorder } from './recorder';

async function report(recorder: Recorder) {
  const { project, git, commit, run } = await openLoop({
    '.vector/checks.yaml': 'gates: [{ kind: task, status: completed, require: [checklist] }]',
    ...rfc(1, 'See [[src/pay.ts]].'),
    ...task('a', '- [ ] Open'),
  });
  const vwb = recorder.commandLine(project);
  git('checkout', '-q', '-b', 'work');
  await run('gate.override', { id: 'shop-a', reason: 'Urgent' });
  await commit({
    'src/pay.ts': 'export const rate = 2;\n',
    ...rfc(2, '[[nothing]]'),
    ...review('work', { body: 'Why?', filePath: 'src/pay.ts' }),
  });
  await vwb`report --base main`;
  await vwb`report --base main --strict --format sarif`;
  await vwb`report --base nothing`;
  await vwb`doc renumber rfc-002-topic`;
}

async function resolve(recorder: Recorder) {
  const { project, git, commit } = await openLoop({ ...task('a'), ...task('b') });
  const vwb = recorder.commandLine(project);
  git('checkout', '-q', '-b', 'work');
  await commit({ ...task('a', '', { more: 'tags: [x]\n' }), ...task('b', '', { status: 'completed' }) });
  git('checkout', '-q', 'main');
  await commit({ ...task('a', '', { more: 'tags: [y]\n' }), ...task('b', '', { status: 'scrapped' }) });
  try {
    git('merge', 'work');
  } catch {
    await vwb`resolve --install`;
  }
  const path = taskPath('a');
  await vwb`merge-driver ${path} ${path} ${path} ${path}`;
}

async function push(recorder: Recorder) {
  const { project, git, work } = await openRuns();
  const vwb = recorder.commandLine(project);
  const { id } = await work('echo new > made.txt');
  await vwb`run push nothing`;
  git('init', '-q', '--bare', join(project.root, '../remote.git'));
  git('remote', 'add', 'origin', join(project.root, '../remote.git'));
  await vwb`run push ${id}`;
}

export const TEAM_TOURS = [report, resolve, push];
