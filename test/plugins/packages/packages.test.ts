import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';

const MANIFEST = '.vector/packages.yaml';
const NOTE = 'doc/note/note-01-a.md';
const open = manifest =>
  openProject({
    files: { [MANIFEST]: manifest, 'src/.vector/document-types.yaml': '', [`src/${NOTE}`]: 'one' },
  });
const run = (project, ...args) => vwb(project, ['package', ...args], { program: 'vector-database' });
const synced = (project, name) => project.read(`.vector-database/packages/${name}/${NOTE}`);

it('adds in both forms, follows a branch, pins a tag, and survives a failure', async () => {
  const project = await open('# ours\n');
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args], {
      cwd: join(project.root, 'src'),
    });
  git('init', '-qb', 'main');
  git('add', '.');
  git('commit', '-qm', 'One');
  git('tag', '1.10');
  await run(project, 'add', 'head', 'git', 'src', 'branch:main');
  await run(project, 'add', '-n', 'pinned', '-t', 'git', '-u', 'src', '-g', '1.10');
  expect((await run(project, 'add', 'head', 'file', 'src')).stderr).toContain('already a package');
  expect(project.read(MANIFEST)).toContain('# ours');
  expect(await run(project, 'sync')).toMatchObject({ code: 0 });
  await project.write({ [`src/${NOTE}`]: 'two' });
  git('commit', '-qam', 'Two');
  await run(project, 'sync');
  expect([synced(project, 'head'), synced(project, 'pinned')]).toEqual(['two', 'one']);
  git('branch', '-m', 'other');
  expect(await run(project, 'sync')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no "branch:main"'),
  });
  expect(synced(project, 'head')).toBe('two');
});

it('copies a folder, and keeps the copy when the source is no longer a package', async () => {
  const project = await open('near: {type: file, url: src}\n');
  await run(project, 'sync');
  await project.write({ [MANIFEST]: 'near: {type: file, url: src/doc}\n' });
  expect((await run(project, 'sync')).stderr).toContain('has no doc/ folder');
  expect(synced(project, 'near')).toBe('one');
});

it.each([
  ['../out: {type: file, url: src}', 'plain folder name'],
  ['a: {type: git, url: --version, tag: v1}', 'does not start with'],
  ['a: {type: git, url: src, tag: "branch:-f"}', 'cannot start with'],
  ['a: {type: git, url: src}', 'needs a "tag"'],
])('refuses %s', async (manifest, message) => {
  const project = await open(manifest);
  expect(await run(project, 'sync')).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(existsSync(join(project.root, '.vector-database'))).toBe(false);
});
