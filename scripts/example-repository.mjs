import { spawnSync } from 'node:child_process';

/** Reviews and drift need history. Leaves a copy of examples/ on a branch for work. Without git it does nothing. */
export function startRepository(folder) {
  const git = (...args) => spawnSync('git', args, { cwd: folder }).status === 0;
  const steps = [
    ['init', '-q', '-b', 'main'],
    ['config', 'user.name', 'You'],
    ['config', 'user.email', 'you@example.org'],
    ['config', 'commit.gpgsign', 'false'],
    ['add', '-A'],
    ['commit', '-q', '-m', 'Start the toolshed'],
    ['checkout', '-q', '-b', 'next'],
  ];
  return steps.every(args => git(...args));
}
