import { readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { replaceFile } from '../../src/api';
import { Journal } from '../../src/core/files/journal';
import { isOnOtherShare } from '../../src/core/files/project-paths';
import { Recovery } from '../../src/core/files/recovery';
import { repositoryIn } from '../support/git';
import { ignoreCase, pretendPlatform, refuse } from '../support/platforms';
import { connectMcp, vwb } from '../support/programs';
import { openContext, openProject } from '../support/project';

const open = files => openContext({ only: true, files });

describe('a file that Windows will not replace while it is open', () => {
  it('is written once it is closed, on top of what its holder wrote', async () => {
    const { project, ctx } = await open({ 'a.md': 'one' });
    pretendPlatform('win32');
    refuse('renameSync', /a\.md$/, 2, () => writeFileSync(join(project.root, 'a.md'), 'one two'));
    await ctx.files.update('a.md', text => `${text} three`);
    expect(project.read('a.md')).toBe('one two three');
  });

  it('is named if it stays open, and the rest of the edit is taken back', async () => {
    const { project, ctx } = await open({ 'a.md': 'a', 'b.md': 'b' });
    pretendPlatform('win32');
    refuse('renameSync', /b\.md$/, Infinity);
    const edit = ctx.files.edit(['a.md', 'b.md'].map(path => ({ path, change: text => `${text}!` })));
    await expect(edit).rejects.toThrow('b.md: Another program has this file open.');
    expect(readdirSync(project.root).map(name => project.read(name))).toEqual(['a', 'b']);
  });

  it('may be the lock that another writer is just removing', async () => {
    const { project, ctx } = await open({ 'a.md': 'one' });
    await ctx.files.update('a.md', text => text);
    pretendPlatform('win32');
    const refusals = refuse('writeFileSync', /\.lock$/, 2);
    await ctx.files.update('a.md', () => 'two');
    expect([refusals.left, project.read('a.md')]).toEqual([0, 'two']);
  });

  it('does not fail a workflow run', async () => {
    const project = await openProject({ only: true, files: { 'run.json': 'old' } });
    pretendPlatform('win32');
    refuse('renameSync', /run\.json$/, 2);
    replaceFile(join(project.root, 'run.json'), 'new');
    expect(project.read('run.json')).toBe('new');
  });
});

describe('where case is ignored', () => {
  it('a file can be renamed to another case, and not onto another file', async () => {
    const { project, ctx } = await open({ 'Note.md': 'one', 'other.md': 'two' });
    ignoreCase(project.root);
    await ctx.files.edit([{ path: 'Note.md', moveTo: 'note.md', change: text => `${text}!` }]);
    await expect(ctx.files.move('note.md', 'OTHER.md')).rejects.toMatchObject({ code: 'already-exists' });
    expect(readdirSync(project.root).sort()).toEqual(['note.md', 'other.md']);
    expect(project.read('note.md')).toBe('one!');
  });

  it.each(['before', 'after'])('such a rename, killed %s its last step, loses nothing', async when => {
    const { project } = await open({ 'Note.md': 'one' });
    const write = { path: 'Note.md', movedTo: 'note.md', before: 'one', after: 'two' };
    await project.workbench.get(Journal).record('killed', [write]);
    await project.write({ 'Note.md': 'two' });
    if (when === 'after') renameSync(join(project.root, 'Note.md'), join(project.root, 'note.md'));
    ignoreCase(project.root);
    await project.workbench.get(Recovery).finishAll();
    expect(readdirSync(project.root)).toEqual(['note.md']);
    expect(project.read('note.md')).toBe('two');
  });

  it('a link leads to the path as it is on disk', async () => {
    const { project, ctx } = await open({ 'src/loans.js': '' });
    pretendPlatform('darwin');
    ignoreCase(project.root);
    expect((await ctx.catalog.resolve('SRC/Loans.js')).path).toBe('src/loans.js');
  });
});

it.each([
  ['C:\\shop', '\\\\host\\share\\a.md', true],
  ['C:\\shop', '\\\\?\\UNC\\host\\share\\a.md', true],
  ['C:\\shop', '\\\\.\\pipe\\name', true],
  ['\\\\host\\share\\shop', '\\\\other\\share\\a.md', true],
  ['\\\\host\\share\\shop', '\\\\HOST\\share\\shop\\a.md', false],
  ['C:\\shop', '\\\\?\\C:\\shop\\a.md', false],
  ['C:\\shop', 'D:\\data', false],
  ['/shop', '/data', false],
])('from %s, %s is on another share: %s', (root, path, expected) => {
  expect(isOnOtherShare(root, path)).toBe(expected);
});

describe('what people and agents type', () => {
  const MEMO = 'doc/memo/memo-001-a.md';
  const files = {
    '.vector/document-types.yaml': 'document-types:\n  memo: { layout: directory, code-width: 3 }\n',
    [MEMO]: '---\ntitle: Hi\n---\nSee [[src/loans.js]].\n',
    'src/loans.js': '',
  };
  const incoming = [{ id: 'memo-001-a', path: MEMO, line: 4 }];

  it('may be an id, or a path in the form of the platform, in any folder', async () => {
    const project = await openProject({ files });
    const run = (...args) => vwb(project, [...args, '--json'], { cwd: join(project.root, 'doc') });
    expect((await run('doc', 'show', 'memo-1')).json).toMatchObject({ path: MEMO });
    expect((await run('links', 'memo-1')).json.outgoing).toMatchObject([{ id: 'src/loans.js', path: MEMO }]);
    expect((await run('links', join('..', 'src', 'loans.js'))).json.incoming).toEqual(incoming);
  });

  it('may be an absolute path, also through a linked folder as /tmp is on macOS', async () => {
    const project = await openProject({ files });
    const linked = join(dirname(project.root), 'linked');
    symlinkSync(project.root, linked, 'junction');
    const mcp = await connectMcp(project);
    for (const root of [project.root, linked]) {
      const id = join(root, 'src', 'loans.js');
      expect(JSON.parse((await mcp.call('links', { id })).text).incoming).toEqual(incoming);
      expect((await vwb(project, ['doc', 'show', join(root, MEMO), '--json'])).json.path).toBe(MEMO);
    }
  });
});

it('never takes git from the repository, which Windows would search first', async () => {
  const { project, ctx } = await openContext({
    requires: ['git'],
    files: { '.vector/packages.yaml': 'own: { type: git, url: ., tag: main }\n' },
  });
  repositoryIn(project.root).commit({ 'doc/a.md': 'a', '.vector/a.txt': 'a' });
  for (const name of ['git', 'git.exe'])
    writeFileSync(join(project.root, name), '#!/bin/sh\nexit 9\n', { mode: 0o755 });
  if (process.platform !== 'win32') vi.stubEnv('PATH', `.:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await ctx.use('git').currentBranch()).toBe('main');
  await project.run('package.sync');
  expect(project.read('.vector-database/packages/own/doc/a.md')).toBe('a');
});
