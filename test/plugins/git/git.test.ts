import { expect, it } from 'vitest';
import { Git } from '../../../plugins/git/contract';
import { repositoryIn } from '../../support/git';
import { openContext } from '../../support/project';

it('lists local and remote branches with their worktrees', async () => {
  const { project, ctx } = await openContext({ requires: ['git'] });
  const { git, commit } = repositoryIn(project.root);
  commit({ a: '' });
  git('init', '-q', '--bare', '../remote');
  git('remote', 'add', 'origin', '../remote');
  git('push', '-q', 'origin', 'main:trunk');
  git('remote', 'set-head', 'origin', 'trunk');
  git('worktree', 'add', '-q', '../other', '-b', 'topic');
  expect(await ctx.use(Git).branches()).toMatchObject([
    { name: 'main', isCurrent: true, worktree: project.root },
    { name: 'topic', isCurrent: false, worktree: project.root.replace(/project$/, 'other') },
    { name: 'origin/trunk', isRemote: true, worktree: undefined },
  ]);
  expect(await ctx.use(Git).defaultBranch()).toBe('origin/trunk');
});

it('gives paths relative to a project inside a larger repository', async () => {
  const { project, ctx } = await openContext({ requires: ['git'] });
  const { git, commit } = repositoryIn(`${project.root}/..`);
  commit({ 'project/a.txt': 'one', 'beside.txt': 'one' });
  await project.write({ 'a.txt': 'two', '../beside.txt': 'two' });
  expect(await ctx.use(Git).changes('HEAD')).toMatchObject([{ path: 'a.txt', status: 'modified' }]);
  expect(String(await ctx.use(Git).show(git('rev-parse', 'HEAD'), 'a.txt'))).toBe('one');
});

it('does not run in an untrusted workspace', async () => {
  const { ctx } = await openContext({ requires: ['git'], trusted: false });
  await expect(ctx.use(Git).branches()).rejects.toMatchObject({ code: 'untrusted' });
});

it('tells a detached HEAD from a failure of git', async () => {
  const { project, ctx } = await openContext({ requires: ['git'] });
  const { git, commit } = repositoryIn(project.root);
  commit({ a: '' });
  git('checkout', '-q', '--detach');
  await expect(ctx.use(Git).currentBranch()).rejects.toMatchObject({ code: 'detached-head' });
  git('config', 'core.bare', 'perhaps');
  await expect(ctx.use(Git).currentBranch()).rejects.toThrow('core.bare');
});
