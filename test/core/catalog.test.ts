import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, posix } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { Subject } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { ItemCatalog } from '../../src/core/catalog/item-catalog';
import { copyWritable, writeFiles } from '../../src/testing/fixtures';
import { inlinePlugin, openContext } from '../support/project';

const idOf = path => posix.basename(path, '.md');

async function open(files) {
  const parsed = [];
  const notes = inlinePlugin(
    { id: 'notes', itemKinds: ['note'] },
    ({ catalog }) => void catalog.addSource({ kind: 'note', folder: 'notes', pattern: '**/*.md', idOf }),
    async ({ path, text, outline }) => {
      parsed.push(path);
      if (text === 'bad') throw new Error('Unreadable note.');
      return { items: [{ id: idOf(path), title: text, links: (await outline()).links, data: null }] };
    },
  );
  const { project, ctx } = await openContext({ only: true, files, plugins: [notes] });
  return { project, ctx, parsed, list: () => project.workbench.get(ItemCatalog).list() };
}

/** Until a file has outlived one tick of the clock, its stamp is not trusted and it is parsed again. */
async function warm({ project, parsed, list }) {
  await expect
    .poll(async () => {
      await project.reopen();
      parsed.length = 0;
      await list();
      return parsed;
    })
    .toEqual([]);
}

it('equals a fresh one after any sequence of edits, moves and deletes', async () => {
  const folder = fc.constantFrom('notes/a', 'notes/a/b', 'notes/c', 'other');
  const file = fc.tuple(folder, fc.constantFrom('x.md', 'y.md', 'z.txt')).map(parts => parts.join('/'));
  const step = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({
        path: file,
        text: fc.constantFrom('one', 'two', '[[x]]', 'bad'),
        ask: fc.boolean(),
      }),
    },
    fc.record({ path: fc.oneof(file, folder), text: fc.constant(null), ask: fc.boolean() }),
    fc.record({ path: file, to: file, ask: fc.boolean() }),
    fc.record({ path: folder, to: folder, ask: fc.boolean() }),
  );
  const { project, ctx } = await open({});
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 12 }), async steps => {
      for (const { path, text, to, ask } of steps) {
        const [from, target] = [`${project.root}/${path}`, `${project.root}/${to}`];
        if (!to) writeFiles(project.root, { [path]: text });
        else if (existsSync(from) && !existsSync(target) && !to.startsWith(path)) {
          mkdirSync(dirname(target), { recursive: true });
          renameSync(from, target);
        }
        project.workbench.events.files$.next({ paths: to ? [path, to] : [path] });
        // Some answers are still under way when the next change comes.
        const answers = Promise.all([ctx.catalog.list(), ctx.catalog.find('x')]);
        if (ask) await answers;
      }
      const fresh = await open({});
      if (existsSync(`${project.root}/notes`))
        copyWritable(`${project.root}/notes`, `${fresh.project.root}/notes`);
      const view = async ({ catalog }) => [
        await catalog.list(),
        await catalog.problems(),
        await catalog.find('x'),
      ];
      expect(await view(ctx)).toEqual(await view(fresh.ctx));
    }),
    { numRuns: 60, seed: 1 },
  );
});

it('loses one item to one bad file', async () => {
  const { ctx } = await open({
    'notes/a.md': 'fine',
    'notes/b.md': 'bad',
    'notes/c.md': Buffer.from([0x61, 0xff]),
  });
  expect((await ctx.catalog.list()).map(({ key }) => key)).toEqual(['note:a']);
  expect(await ctx.catalog.problems()).toMatchObject([
    { path: 'notes/b.md', message: 'Unreadable note.' },
    { path: 'notes/c.md', rule: 'bad-encoding' },
  ]);
});

it('finds one item without parsing the others', async () => {
  const { ctx, parsed } = await open({ 'notes/a.md': 'A', 'notes/b.md': 'B' });
  expect(await ctx.catalog.resolve('note:b#Part')).toMatchObject({
    path: 'notes/b.md',
    anchor: 'Part',
    item: { title: 'B' },
  });
  expect(parsed).toEqual(['notes/b.md']);
});

it('resolves items before files, and nothing outside the project', async () => {
  const { ctx } = await open({ 'notes/a.md': 'A', a: 'file', 'src/pay.ts': '', '../out.md': '' });
  const pathOf = async target => (await ctx.catalog.resolve(target, 'notes/a.md'))?.path;
  expect(
    await Promise.all(['a', '/a', 'src/pay.ts', '../src/pay.ts', '../../out.md', 'nope'].map(pathOf)),
  ).toEqual(['notes/a.md', 'a', 'src/pay.ts', 'src/pay.ts', undefined, undefined]);
});

it('follows symlinks inside the project once, and reports one that leaves it', async () => {
  const { project, ctx } = await open({ 'notes/a.md': 'A', '../secret.md': 'S' });
  symlinkSync('.', `${project.root}/notes/loop`);
  symlinkSync('../../secret.md', `${project.root}/notes/leak.md`);
  expect((await ctx.catalog.list()).map(({ id }) => id)).toEqual(['a']);
  expect(await ctx.catalog.at('notes/leak.md')).toEqual([]);
  expect(await ctx.catalog.problems()).toMatchObject([{ path: 'notes/leak.md', rule: 'outside-project' }]);
});

it('takes items from a provider, and keeps them while it fails', async () => {
  const changed$ = new Subject();
  let list = async () => [{ id: 'r1', title: 'Remote', data: null }];
  const remote = inlinePlugin(
    { id: 'remote', itemKinds: ['remote'] },
    ({ catalog }) => void catalog.addSource({ kind: 'remote', list: () => list(), changed$ }),
  );
  const { project, ctx } = await openContext({ only: true, plugins: [remote] });
  await ctx.catalog.list();
  list = () => Promise.reject(new Error('offline'));
  changed$.next();
  expect(await ctx.catalog.find('r1')).toMatchObject([{ key: 'remote:r1' }]);
  expect(project.messages).toEqual(['[remote] offline']);
});

it('names our own file by its source, though a foreign one that takes it came first', async () => {
  const source = { kind: 'note', folder: 'notes', pattern: '*.md' };
  const notes = inlinePlugin(
    { id: 'notes', itemKinds: ['note'] },
    ({ catalog }) => {
      catalog.addSource({ ...source, foreign: true, idOf: path => path });
      catalog.addSource({ ...source, idOf });
    },
    async () => ({ items: [] }),
  );
  const { ctx } = await openContext({ only: true, plugins: [notes] });
  expect((await ctx.catalog.paths()).nameAt('notes/a.md')).toBe('a');
});

describe('the cache', () => {
  it('spares a later process the parsing, but not for a file that changed', async () => {
    const opened = await open({ 'notes/a.md': 'one', 'notes/b.md': 'two' });
    await warm(opened);
    writeFiles(opened.project.root, { 'notes/b.md': 'six' });
    await opened.project.reopen();
    expect((await opened.list()).map(({ title }) => title)).toEqual(['one', 'six']);
    expect(opened.parsed).toEqual(['notes/b.md']);
  });

  it('gives the same items as parsing, and notices one changed byte', async () => {
    const opened = await open({ 'notes/a.md': '[[target]]' });
    const { project, list } = opened;
    const parsed = await list();
    await warm(opened);
    expect(JSON.parse(JSON.stringify(await list()))).toEqual(parsed);
    await project.reopen();
    const folder = `${project.workbench.host.project.cacheFolder}/catalog`;
    const file = `${folder}/${readdirSync(folder)[0]}`;
    const whole = readFileSync(file, 'utf8');
    // The first is in the table of all links' targets, and the second in the item's own line.
    for (const text of ['["target"', '[[target]]']) {
      expect(whole).toContain(text);
      await project.reopen();
      writeFileSync(file, whole.replace(text, text.replace('g', 'x')));
      expect(await list()).toEqual(parsed);
    }
  });

  it('keeps every kind of link and box, when written whole and when appended to', async () => {
    const text = name =>
      `---\nowner: ${name}\nparent: "[[b]]"\n---\n- [x] [[${name}]]\n- [ ] ![](${name}.png)\n`;
    const files = Object.fromEntries([...'abcdefghijkl'].map(name => [`${name}.md`, text(name)]));
    const { project } = await openContext({ files });
    const list = async () => JSON.parse(JSON.stringify(await project.workbench.get(ItemCatalog).list()));
    for (const change of [{}, { 'a.md': text('z') }]) {
      await project.write(change);
      // A file that has only just changed is not cached.
      await setTimeout(50);
      const parsed = await list();
      expect(parsed[0].links.map(({ tentative, type }) => type ?? tentative ?? 'plain')).toEqual([
        true,
        'parent',
        'plain',
        'embeds',
      ]);
      await project.reopen();
      expect(await list()).toEqual(parsed);
      expect(
        Object.getOwnPropertyDescriptor((await project.workbench.get(ItemCatalog).list())[0], 'links'),
      ).toHaveProperty('get');
    }
  });

  it('takes a few changes at its end, and loses only those when that end is torn', async () => {
    const opened = await open(
      Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`notes/${at + 10}.md`, 'old'])),
    );
    const { project, list, parsed } = opened;
    await warm(opened);
    const folder = `${project.workbench.host.project.cacheFolder}/catalog`;
    const file = `${folder}/${readdirSync(folder)[0]}`;
    const before = readFileSync(file, 'utf8');
    writeFiles(project.root, { 'notes/10.md': 'new' });
    await warm(opened);
    const after = readFileSync(file, 'utf8');
    expect([after.startsWith(before), after.length > before.length]).toEqual([true, true]);
    expect([(await list())[0].title, parsed]).toEqual(['new', []]);

    await project.reopen();
    writeFileSync(file, after.slice(0, -5));
    expect([(await list())[0].title, parsed]).toEqual(['new', ['notes/10.md']]);
    await project.reopen();
    parsed.length = 0;
    expect([(await list())[0].title, parsed]).toEqual(['new', []]);
  });

  it('is rebuilt when corrupt, and bypassed when unwritable', async () => {
    const opened = await open({ 'notes/a.md': 'one' });
    await warm(opened);
    const { project, list } = opened;
    const folder = `${project.workbench.host.project.cacheFolder}/catalog`;
    for (const name of readdirSync(folder)) writeFileSync(`${folder}/${name}`, 'junk\n[{"pa');
    await project.reopen();
    expect(await list()).toHaveLength(1);
    await project.reopen();
    writeFiles(project.env.XDG_CACHE_HOME, { 'vector-workbench': null });
    writeFiles(project.env.XDG_CACHE_HOME, { 'vector-workbench': 'a file where the folder should be' });
    expect(await list()).toHaveLength(1);
    await project.reopen();
    expect(project.messages).toEqual([]);
  });
});

it('leaves a source of one flat folder alone when another file changes', async () => {
  const top = inlinePlugin(
    { id: 'top', itemKinds: ['top'] },
    ({ catalog }) => void catalog.addSource({ kind: 'top', folder: '', pattern: '*.top' }),
    ({ path }) => ({ items: [{ id: path, title: path, data: null }] }),
  );
  const { ctx } = await openContext({ only: true, plugins: [top] });
  await ctx.catalog.list();
  const changes = [];
  ctx.events.items$.subscribe(change => changes.push(change));
  await ctx.files.create('src/a.ts', '');
  expect(changes).toEqual([]);
  await ctx.files.create('a.top', '');
  expect(await ctx.catalog.list()).toMatchObject([{ id: 'a.top' }]);
});
