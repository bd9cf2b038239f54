// Starting programs, walking files, caches and the repository: what every plugin gets from the core.
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { walk } from '../../src/core/files/walk';
import { findRepository } from '../../src/core/repository';
import { writeFiles } from '../../src/testing/fixtures';
import { repositoryIn } from '../support/git';
import { openLoop } from '../support/loop';
import { vwb } from '../support/programs';
import { openContext } from '../support/project';

it("keeps a git hook's repository from the programs that it starts", async () => {
  const { ctx } = await openContext();
  vi.stubEnv('GIT_DIR', '/elsewhere').stubEnv('GIT_AUTHOR_NAME', 'Kept');
  onTestFinished(() => void vi.unstubAllEnvs());
  const argv = 'echo "$GIT_DIR|$GIT_AUTHOR_NAME"';
  expect((await ctx.programs.run({ argv })).stdout).toBe('|Kept\n');
  expect(String((await ctx.programs.capture({ argv })).stdout)).toBe('|Kept\n');
  await expect(ctx.programs.capture({ argv: ['no-such-program'] })).rejects.toMatchObject({
    code: 'no-program',
  });
});

it('starts no program in Restricted Mode', async () => {
  const { ctx } = await openContext({ trusted: false });
  await expect(ctx.programs.run({ argv: 'true' })).rejects.toMatchObject({ code: 'untrusted' });
});

it('walks the files that git would list', async () => {
  const names = [
    'a.log',
    'a.md',
    'out/b.md',
    'sub/keep.log',
    'sub/c.md',
    'sub/x.log',
    'nested/.git',
    'nested/d.md',
  ];
  const files = {
    ...Object.fromEntries(names.map(name => [name, ''])),
    '.gitignore': '*.log\r\nout/\r\n',
    'sub/.gitignore': '!keep.log\n/c.md',
  };
  const { ctx } = await openContext({ files });
  expect((await ctx.files.walk({ takes: path => !path.endsWith('ignore') })).sort()).toEqual([
    'a.md',
    'sub/keep.log',
  ]);
});

it.each([
  ['version 2', ['update-index', '--index-version', '2']],
  ['version 3', ['add', '--intent-to-add', '.gitignore']],
  ['version 4', ['update-index', '--index-version', '4']],
])('walks the tracked files that a pattern matches, with an index of %s', async (_name, change) => {
  const deep = `out/${'long-name/'.repeat(20)}a.md`;
  const tracked = ['a.log', 'out/Zoë.md', deep, 'out/z.md', 'sub/c.log'];
  const others = ['a.log.log', 'b.log', 'ou/t.log', 'out/b.md', 'out/new/c.md', 'dist/d.md', 'sub/a.md'];
  const files = Object.fromEntries([...tracked, ...others].map(name => [name, '']));
  const { ctx } = await openContext({ files: { ...files, '.gitignore': '*.log\nout/\ndist\n' } });
  const { git } = repositoryIn(ctx.project.root);
  git('add', '--force', ...tracked);
  git(...change);
  const listed = git('ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  expect(listed).toContain(deep);
  expect((await ctx.files.walk()).sort()).toEqual(listed.filter(Boolean).sort());
});

it('walks the tracked files of a project below the top of a linked worktree, with SHA-256 ids', async () => {
  const { ctx } = await openContext({ files: { 'app/.gitignore': '*.md\n', 'app/a.md': '', 'b.md': '' } });
  vi.stubEnv('GIT_DEFAULT_HASH', 'sha256');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { git } = repositoryIn(ctx.project.root);
  git('add', '--force', '.');
  git('commit', '-qm', 'Start');
  git('worktree', 'add', '-q', '../linked');
  git('rm', '-q', 'app/a.md');
  const root = join(dirname(ctx.project.root), 'linked', 'app');
  writeFiles(root, { 'b.md': '' });
  expect(await walk(root, {}, findRepository(root))).toEqual(['.gitignore', 'a.md']);
});

it('drops only the cached records that are damaged or of another version', async () => {
  const { ctx } = await openContext();
  const cache = ctx.cache.file('words', 'v1');
  await cache.write(['one', 'two']);
  const file = join(ctx.cache.folder(), 'words');
  writeFileSync(file, readFileSync(file, 'utf8').slice(0, -2));
  await ctx.cache.file('words', 'v2').append(['other']);
  await cache.append(['three']);
  expect(await cache.read()).toEqual(['one', 'three']);
});

it('shares an approval with the worktrees of the repository, and with no folder that only points at it', async () => {
  const { project, git } = await openLoop({
    '.vector/plugins/ours/plugin.json': JSON.stringify({ id: 'ours', apiVersion: 1, description: 'Ours.' }),
    '.vector/plugins/ours/index.js': 'export function activate() {}',
  });
  await vwb(project, ['plugin', 'approve', 'ours', '--yes']);
  const [linked, pretender] = ['linked', 'pretender'].map(name => join(dirname(project.root), name));
  git('worktree', 'add', '-q', linked);
  const stateIn = async root =>
    (await vwb(project, ['plugin', 'list', '--json', '--root', root])).json.find(({ id }) => id === 'ours')
      .state;
  expect(await stateIn(linked)).toBe('on');
  expect(findRepository(realpathSync(linked)).mainRoot).toBe(project.root);
  const copies = ['.git', '.vector/plugins/ours/plugin.json', '.vector/plugins/ours/index.js'];
  writeFiles(pretender, Object.fromEntries(copies.map(path => [path, readFileSync(join(linked, path))])));
  expect(await stateIn(pretender)).toBe('unapproved');
  writeFiles(linked, { '.vector/plugins/ours/index.js': 'export function activate() { /* changed */ }' });
  expect(await stateIn(linked)).toBe('unapproved');
});
