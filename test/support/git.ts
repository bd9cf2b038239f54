import { execFileSync } from 'node:child_process';
import { writeFiles } from '../../src/testing/fixtures';

/** A real repository in `root`, on `main`. `commit` first writes the files that it is given. */
export function repositoryIn(root: string) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' };
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  git('init', '-q', '-b', 'main');
  git('config', 'user.name', 'Reviewer');
  git('config', 'user.email', 'reviewer@example.org');
  return {
    git,
    commit(files) {
      writeFiles(root, files);
      git('add', '-A', '--', ...Object.keys(files));
      git('commit', '-q', '-m', 'Change');
    },
  };
}
