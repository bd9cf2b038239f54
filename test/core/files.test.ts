import { spawn } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { describe, expect, it } from 'vitest';
import { WorkbenchError } from '../../src/api';
import { siblingOf } from '../../src/core/files/locks';
import { inlinePlugin, openContext } from '../support/project';

const open = (files = {}, plugins = []) => openContext({ only: true, files, plugins });

describe('update', () => {
  it('keeps the mode and the symlink, and leaves no other file', async () => {
    const { project, ctx } = await open({ 'real/a.md': '\uFEFFone\r\n' });
    chmodSync(`${project.root}/real/a.md`, 0o751);
    symlinkSync('real/a.md', `${project.root}/link.md`);
    await ctx.files.update('link.md', text => text.replace('one', 'two'));
    expect(project.read('real/a.md')).toBe('\uFEFFtwo\r\n');
    expect(statSync(`${project.root}/real/a.md`).mode & 0o777).toBe(0o751);
    expect(lstatSync(`${project.root}/link.md`).isSymbolicLink()).toBe(true);
    expect(readdirSync(`${project.root}/real`)).toEqual(['a.md']);
  });

  it('queues writers, and loses none', async () => {
    const { project, ctx } = await open({ 'n.txt': '' });
    await Promise.all(Array.from({ length: 30 }, () => ctx.files.update('n.txt', text => `${text}x`)));
    expect(project.read('n.txt')).toHaveLength(30);
  });

  it('starts again when a program that takes no lock writes meanwhile', async () => {
    const { project, ctx } = await open({ 'a.md': 'one\n' });
    await ctx.files.update('a.md', text => {
      if (text === 'one\n') writeFileSync(`${project.root}/a.md`, 'one\nagent\n');
      return `${text}ours\n`;
    });
    expect(project.read('a.md')).toBe('one\nagent\nours\n');
  });

  it('waits for the lock of another process', async () => {
    const { project, ctx } = await open({ 'a.md': 'one' });
    const lock = siblingOf(`${project.root}/a.md`, 'lock');
    mkdirSync(lock);
    const updating = ctx.files.update('a.md', text => `${text} ours`);
    spawn('sh', ['-c', 'printf " theirs" >> a.md; rmdir "$0"', lock], { cwd: project.root });
    expect(await updating).toBe('one theirs ours');
  });

  it('takes over the lock of a writer that was killed', async () => {
    const { project, ctx } = await open({ 'a.md': 'one' });
    const lock = siblingOf(`${project.root}/a.md`, 'lock');
    mkdirSync(lock);
    utimesSync(lock, new Date(0), new Date(0));
    await ctx.files.update('a.md', () => 'two');
    expect([project.read('a.md'), existsSync(lock)]).toEqual(['two', false]);
  });

  it.each([
    ['UTF-16', Buffer.from('\uFEFFhi', 'utf16le'), /a\.md: .*Save it as UTF-8/],
    ['Windows-1252', Buffer.from('ok\ncaf\xe9', 'latin1'), /a\.md: .*not valid UTF-8/],
    ['oversized', Buffer.alloc(10 * 2 ** 20 + 1, 'a'), /10 MiB/],
  ])('refuses a file that is %s, and keeps its bytes', async (_name, bytes, message) => {
    const { project, ctx } = await open({ 'a.md': bytes });
    await expect(ctx.files.update('a.md', () => 'x')).rejects.toThrow(message);
    expect(statSync(`${project.root}/a.md`).size).toBe(bytes.length);
  });
});

describe('other writes', () => {
  it('never overwrite', async () => {
    const { project, ctx } = await open({ 'a.md': 'a', 'b.md': 'b' });
    await expect(ctx.files.create('a.md', 'x')).rejects.toMatchObject({ code: 'already-exists' });
    await expect(ctx.files.move('a.md', 'b.md')).rejects.toMatchObject({ code: 'already-exists' });
    expect([project.read('a.md'), project.read('b.md')]).toEqual(['a', 'b']);
  });

  it('apply all of an edit, or none of it', async () => {
    const { project, ctx } = await open({ 'a.md': 'a', 'b.md': 'b' });
    const moved = { path: 'a.md', change: () => 'A', moveTo: 'new/deep/a.md' };
    await expect(
      ctx.files.edit([moved, { path: 'b.md', change: () => Promise.reject(new Error('no')) }]),
    ).rejects.toThrow('no');
    expect(readdirSync(project.root).sort()).toEqual(['a.md', 'b.md']);
    await ctx.files.edit([moved, { path: 'b.md', change: () => undefined }]);
    expect([readdirSync(project.root), project.read('new/deep/a.md')]).toEqual([['new'], 'A']);
  });

  it.each([
    ['has not caught up with the disk', 'a\n', 2],
    ['would change the line endings', 'a\r\nb\n', 0],
  ])('give up Undo, and not the edit, where the editor %s', async (_name, text, tries) => {
    const { project, ctx } = await open({ 'a.md': text });
    const offered = [];
    project.workbench.host.buffers = {
      unsavedText: () => undefined,
      apply: async edits => !offered.push(edits),
    };
    await ctx.files.edit([{ path: 'a.md', change: before => `${before}c` }], { undoable: true });
    expect([project.read('a.md'), offered.length]).toEqual([`${text}c`, tries]);
  });

  it('keep a symlink leading to its file through a move, and put it back when a later step fails', async () => {
    const { project, ctx } = await open({ 'real/a.md': 'a', 'b.md': 'b' });
    symlinkSync('real/a.md', `${project.root}/link.md`);
    await ctx.files.move('link.md', 'deep/er/link.md');
    expect(readlinkSync(`${project.root}/deep/er/link.md`)).toBe('../../real/a.md');

    // The name is taken after the edit was planned, so the last step fails.
    ctx.files.guard(
      ({ movedTo }) => void (movedTo === 'c.md' && writeFileSync(`${project.root}/c.md`, 'theirs')),
    );
    for (const first of [{ change: () => undefined }, { moveTo: 'link.md' }]) {
      await expect(
        ctx.files.edit([
          { path: 'deep/er/link.md', ...first },
          { path: 'b.md', moveTo: 'c.md' },
        ]),
      ).rejects.toMatchObject({ code: 'already-exists' });
      expect(readlinkSync(`${project.root}/deep/er/link.md`)).toBe('../../real/a.md');
      rmSync(`${project.root}/c.md`);
    }
  });

  it('pass a guard, whose plugin starts for the purpose', async () => {
    const guard = inlinePlugin({ id: 'guard', activateOn: ['writes'] }, ({ files }) => {
      files.guard(({ before, after }) => {
        if (before === 'open' && after === 'done') throw new WorkbenchError('gate', 'Not yet.');
      });
    });
    const { project, ctx } = await open({ 'a.md': 'open' }, [guard]);
    await expect(ctx.files.update('a.md', () => 'done')).rejects.toThrow('Not yet.');
    expect(project.read('a.md')).toBe('open');
  });
});

describe('paths', () => {
  it('stay inside the project, through symlinks too', async () => {
    const { project, ctx } = await open();
    writeFileSync(`${project.root}/../outside.md`, 'secret');
    symlinkSync('../outside.md', `${project.root}/link.md`);
    symlinkSync('../not-yet.md', `${project.root}/dangling.md`);
    const attempts = [
      ctx.files.read('../outside.md'),
      ctx.files.read('link.md'),
      ctx.files.create('dangling.md', 'x'),
    ];
    for (const { reason } of await Promise.allSettled(attempts)) expect(reason.code).toBe('outside-project');
    expect(await ctx.files.children('.')).toEqual([]);
  });

  it('reach a data folder outside once the user has approved it', async () => {
    const { project, ctx } = await open({ '../elsewhere/a.md': 'a' });
    symlinkSync('../elsewhere', `${project.root}/data`);
    const { details } = await ctx.files.children('data').catch(error => error);
    await expect(project.run(details.remedy.action, details.remedy.input)).rejects.toThrow('--yes');
    await project.run(details.remedy.action, { ...details.remedy.input, yes: true });
    expect(await ctx.files.update('data/a.md', () => 'b')).toBe('b');
  });

  it('need an answer to that in the editor, whatever a command was passed', async () => {
    const { project, ctx } = await openContext({
      only: true,
      host: 'editor',
      ui: { confirm: async () => false },
    });
    await expect(project.run('folder.approve', { path: '..', yes: true })).rejects.toThrow('Cancelled');
    await expect(ctx.files.children('..')).rejects.toThrow('outside the project');
  });
});
