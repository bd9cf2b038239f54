import { readdirSync, renameSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { AskServiceToken } from '../../../plugins/review/asking';
import { threadLenses } from '../../../plugins/review/lenses';
import { marginSection } from '../../../plugins/review/margin';
import { inFence } from '../../../plugins/review/suggestions';
import { repositoryIn } from '../../support/git';
import { openLoop, review } from '../../support/loop';
import { connectMcp, vwb } from '../../support/programs';
import { openProject } from '../../support/project';
import { FILE, ID, TAX, openReview } from './support';

describe('reviews', () => {
  it('are stored as version 2, once for a pair, and can be switched and deleted', async () => {
    const { project, git, comment } = await openReview();
    expect(JSON.parse(project.read(FILE))).toMatchObject({
      version: 2,
      sourceBranch: 'fix/tax',
      targetBranch: 'main',
      sourceCommit: git('rev-parse', 'HEAD'),
    });
    git('branch', 'fix-tax');
    const { id: other } = await project.run('review.create', { source: 'fix-tax', target: 'main' });
    expect(other).toMatch(/^fix-tax_main-[0-9a-f]{8}$/);
    expect((await project.run('review.create', { source: 'HEAD', target: 'main' })).id).toBe(ID);
    await project.run('review.switch', { id: other });
    expect((await project.run('review.list')).filter(({ active }) => active)).toMatchObject([{ id: other }]);
    await comment('tax.js:1', 'Why?');
    await expect(project.run('review.delete', { id: ID })).rejects.toThrow('--force');
    await project.run('review.delete', { id: ID, force: true });
    expect(readdirSync(`${project.root}/.vscode/lighthouse-reviews`).sort()).toEqual(['.personal', other]);
  });

  it('list changes since the merge base, uncommitted work too, under their real names', async () => {
    const { project, git, commit } = await openReview();
    git('checkout', '-q', '-b', 'fix/$(touch-x)"<');
    git('mv', 'old.txt', 'Zoë 概要.txt');
    commit({ 'gone.txt': null, 'logo.png': Buffer.from([0, 1, 2]) });
    git('checkout', '-q', 'main');
    commit({ 'later.txt': 'only on main' });
    git('checkout', '-q', '-');
    await project.write({ 'new.bin': Buffer.from([0]), 'tax.js': 'uncommitted' });
    const { id } = await project.run('review.create', { source: 'HEAD', target: 'main' });
    const list = async () =>
      (await project.run('review.files', { id })).map(({ path, oldPath, status, binary }) => [
        path,
        oldPath ?? status,
        binary,
      ]);
    const committed = [
      ['Zoë 概要.txt', 'old.txt', false],
      ['gone.txt', 'deleted', false],
      ['logo.png', 'added', true],
      ['tax.js', 'modified', false],
    ];
    expect(await list()).toEqual(committed.toSpliced(3, 0, ['new.bin', 'added', true]));
    git('checkout', '-qf', 'main');
    expect(await list()).toEqual(committed);
    expect(id).toMatch(/^fix-\$\(touch-x\)--_main-/);
  });

  it('clear a tick when its file changes, but not when it is only committed', async () => {
    const { project, reviews, commit } = await openReview();
    const isTicked = async () => (await project.run('review.files', { id: ID }))[0].reviewed;
    await project.write({ 'tax.js': 'edited' });
    await reviews.tick(ID, 'tax.js', true);
    commit({ 'tax.js': 'edited' });
    expect(await isTicked()).toBe(true);
    await project.write({ 'tax.js': 'edited again' });
    expect(await isTicked()).toBe(false);
  });

  it('name the cause when git cannot help', async () => {
    const project = await openProject();
    const create = (source = 'HEAD') =>
      project.run('review.create', { source, target: 'main' }).catch(error => error.code);
    expect(await create()).toBe('no-repository');
    const { git, commit } = repositoryIn(project.root);
    expect(await create()).toBe('no-commits');
    commit({ a: '' });
    git('branch', 'topic');
    const { id } = await create('topic');
    git('checkout', '-q', '--detach');
    git('branch', '-D', 'topic');
    expect([await create(), await create('--output=x')]).toEqual(['detached-head', 'unknown-ref']);
    await expect(project.run('review.files', { id })).rejects.toThrow(
      'no branch or commit "topic". It may have been deleted',
    );
    expect((await project.run('review.show', { id })).threads).toEqual([]);
  });
});

describe('threads', () => {
  it('name a file that is not UTF-8, in the working tree or at a commit', async () => {
    const { git, commit, comment } = await openReview();
    commit({ 'old.c': Buffer.from('// café\n', 'latin1') });
    const refusal = { code: 'bad-encoding', details: { path: 'old.c' } };
    await expect(comment('old.c:1', 'Why?')).rejects.toMatchObject(refusal);
    git('checkout', '-q', 'main');
    await expect(comment('old.c:1', 'Why?')).rejects.toMatchObject(refusal);
  });

  it('follow their code through edits, a rebase and a rename, and then go out of date', async () => {
    const { project, git, commit, comment, threads } = await openReview();
    await comment('tax.js:2-3', 'Rounds twice.');
    await comment('tax.js:2', 'This was fine.', { old: true });
    git('checkout', '-q', 'main');
    commit({ 'tax.js': `// a\n// b\n${git('show', 'main:tax.js')}\n` });
    git('checkout', '-q', 'fix/tax');
    git('rebase', '-q', 'main');
    git('mv', 'tax.js', 'vat.js');
    expect((await threads()).map(({ current }) => current)).toEqual([
      { path: 'vat.js', side: 'head', range: { startLine: 4, endLine: 5 } },
      { path: 'tax.js', side: 'base', range: { startLine: 4, endLine: 4 } },
    ]);
    await project.write({ 'vat.js': project.read('vat.js').replace('const due', 'let owed') });
    expect((await threads())[0].current.range).toEqual({ startLine: 4, endLine: 5, isChanged: true });
    expect(await project.run('review.export', { id: ID })).toContain('## #01 vat.js:4-5, changed since');
    await project.write({ 'vat.js': project.read('vat.js').replace(/.*let owed.*\n/, '') });
    expect((await threads())[0].current.range).toBeUndefined();
    expect(await project.run('review.export', { id: ID })).toMatch(
      /## #01 vat\.js, outdated \(was line 2\)[^]*const due = net \* rate;[^]*\*\*Reviewer\*\*:\n\n> Rounds twice\./,
    );
  });

  it('are replied to, edited, resolved and deleted, and keep unknown keys', async () => {
    const { project, reviews, comment, threads } = await openReview();
    const { id, comments } = await comment('tax.js:2', '/bug Wrong');
    await project.write({ [FILE]: project.read(FILE).replace(/"(version|seq|body)"/g, '"x-$1": [1], "$1"') });
    await project.run('review.reply', {
      id: ID,
      thread: '#1',
      body: 'Why? /question',
      agent: 'Robo',
      model: 'm1',
    });
    await reviews.editComment(ID, id, comments[0].id, '/nit Odd');
    await project.run('review.resolve', { id: ID, thread: id });
    expect(project.read(FILE).match(/"x-/g)).toHaveLength(3);
    const [thread] = await threads();
    expect(thread).toMatchObject({
      state: 'resolved',
      tags: ['question', 'nit'],
      comments: [
        { body: 'Odd' },
        { body: 'Why?', replyTo: comments[0].id, author: { kind: 'agent', model: 'm1' } },
      ],
    });
    for (const { id: commentId } of thread.comments) await reviews.deleteComment(ID, id, commentId);
    expect([await threads(), (await comment('.', 'Overall')).seq]).toEqual([[], 2]);
  });

  it.each([
    ['tax.js:9', 'x', /lines 1 to 4/],
    ['tax.js:3-2', 'x', /first line first: 2-3/],
    ['nope.js:1', 'x', /no text file/],
    ['../a.js:1', 'x', /inside the project/],
    ['tax.js', 'x', /FILE:LINE/],
    ['tax.js:1', '/bug', /empty/],
  ])('refuse a comment at %s that says %s', async (place, body, message) => {
    await expect((await openReview()).comment(place, body)).rejects.toThrow(message);
  });

  it('apply a suggestion, unless the lines have changed', async () => {
    const { project, reviews, comment } = await openReview();
    await project.write({ 'tax.js': TAX.replaceAll('\n', '\r\n') });
    const apply = ({ id, comments }) => reviews.applySuggestion(ID, id, comments[0].id);
    const [first, stale] = [
      await comment('tax.js:3', '```suggestion\n  log("$&");\n  return due;\n```'),
      await comment('tax.js:2-3', '```suggestion\nx\n```'),
    ];
    expect((await apply(first)).state).toBe('resolved');
    await expect(apply(stale)).rejects.toThrow('lines have changed');
    await apply(
      await comment(
        'tax.js:1',
        '💡 **Suggestion:**\n\n```diff\n- export function tax(net) {\n+ function tax(net) {\n```',
      ),
    );
    expect(project.read('tax.js')).toBe(
      'function tax(net) {\r\n  const due = net * rate;\r\n  log("$&");\r\n  return due;\r\n}\r\n',
    );
  });

  it('apply a suggestion that was made after their lines were edited, fences and all', async () => {
    const { project, reviews, comment, commit } = await openReview();
    await comment('tax.js:1-4', 'Explain this.');
    commit({ 'tax.js': TAX.replace('round(due)', 'due') });
    const { comments } = await reviews.reply(ID, '1', inFence('/*\n```\ntax(1)\n```\n*/', 'suggestion'));
    await reviews.applySuggestion(ID, '1', comments[1].id);
    expect(project.read('tax.js')).toBe('/*\n```\ntax(1)\n```\n*/\n');
  });

  it("take an absolute path, a renamed file's new name for its old side, and a model as a signature", async () => {
    const { project, comment, git } = await openReview();
    git('mv', 'old.txt', 'new.txt');
    expect(await comment('new.txt:2', 'x', { old: true })).toMatchObject({
      filePath: 'old.txt',
      anchorText: 'two',
    });
    expect(await comment(`${project.root}/tax.js:2`, 'x', { model: 'm1' })).toMatchObject({
      filePath: 'tax.js',
      comments: [{ author: { kind: 'agent', model: 'm1' } }],
    });
  });

  it('keep their lens and their card in the margin when a document is renamed', async () => {
    const { ctx, reviews, comment, commit, git } = await openReview();
    const text = '# Cache\n\nKeep it small.\n';
    commit({ 'cache.md': text });
    await comment('cache.md:3', 'How small?');
    git('mv', 'cache.md', 'store.md');
    const lenses = path => threadLenses(ctx, reviews).lenses({ path, text });
    expect(await lenses('store.md')).toMatchObject([{ line: 3 }]);
    expect(await lenses('tax.js')).toEqual([]);
    const cards = await marginSection(ctx, reviews, ctx.use(AskServiceToken)).load({
      page: { path: 'store.md' },
    });
    expect(cards).toMatchObject([{ range: { startLine: 3 } }]);
  });

  it('are items, with lenses, backlinks and a place in search', async () => {
    const { project, ctx, comment } = await openReview({ requires: ['review', 'codelens'] });
    const { id } = await comment('tax.js:3', '/bug Zebra, see [[old.txt]]');
    expect(await project.run('catalog.search', { query: 'zebra' })).toMatchObject([
      { id: `${ID}/${id}`, kind: 'thread' },
    ]);
    expect(await project.run('tag.list', { tags: ['bug'] })).toHaveLength(1);
    expect((await project.run('links', { id: 'old.txt' })).incoming).toHaveLength(1);
    expect(await ctx.use('codelens').lensesOf({ path: 'tax.js', text: `\n${TAX}` })).toMatchObject([
      { line: 4, title: expect.stringContaining('#01 Zebra') },
    ]);
  });
});

describe('a file that others edit', () => {
  it('keeps its last good threads while it is cut off, and is not overwritten', async () => {
    const { project, reviews, comment } = await openReview();
    await comment('tax.js:1', 'Why?');
    await reviews.store.get(ID);
    const half = project.read(FILE).slice(0, 400);
    await project.write({ [FILE]: half });
    expect(await reviews.store.active()).toMatchObject({
      file: { threads: [{ seq: 1 }] },
      error: { code: 'bad-json' },
    });
    await expect(project.run('review.reply', { id: ID, thread: '1', body: 'x' })).rejects.toThrow(
      'Invalid JSON',
    );
    expect(project.read(FILE)).toBe(half);
    expect((await project.run('validate')).problems).toMatchObject([{ path: FILE, rule: 'bad-json' }]);
  });

  it('gets no second review for its branches while it cannot be read', async () => {
    const { project, reviews } = await openReview();
    const { sourceBranch: source, targetBranch: target } = (await reviews.store.get(ID)).file;
    await project.write({ [FILE]: project.read(FILE).slice(0, 40) });
    await project.reopen();
    await expect(project.run('review.create', { source, target })).rejects.toThrow(
      /comments\.json.*Invalid JSON/,
    );
    await project.write({ [FILE]: null });
    expect((await project.run('review.create', { source, target })).id).toContain(ID);
  });

  it('loads with missing and repeated ids, odd authors and paths that leave the project', async () => {
    const { project, threads } = await openReview();
    const written = [
      { comments: [{ body: 'a', author: 'someone' }], filePath: '/etc/passwd', startLine: 1 },
      { id: 'x', filePath: 'tax.js', startLine: 99 },
      { id: 'x', comments: [{ author: null }] },
    ];
    await project.write({
      [FILE]: JSON.stringify({ version: 2, sourceBranch: 'fix/tax', targetBranch: 'main', threads: written }),
    });
    await project.run('review.reply', { id: ID, thread: 'x-3', body: 'Third' });
    expect(
      (await threads()).map(({ id, seq, current, comments }) => [
        id,
        seq,
        current?.path,
        current?.range,
        comments.length,
      ]),
    ).toEqual([
      ['t-1', 1, undefined, undefined, 1],
      ['x', 2, 'tax.js', undefined, 0],
      ['x-3', 3, undefined, undefined, 2],
    ]);
  });

  it('takes a thread by its number, and an id of digits as it was typed', async () => {
    const { project } = await openLoop(review('work', { body: 'Why?' }, { id: '001', body: 'How?' }));
    const reply = { id: 'work_main', thread: 1, body: 'So.' };
    expect(await project.run('review.reply', reply)).toMatchObject({ id: 't1' });
    expect((await vwb(project, ['review', 'resolve', 'work_main', '001'])).stdout).toContain(
      '#02 001: resolved',
    );
  });

  it('gets twenty replies from twenty processes', async () => {
    const { project, comment, threads } = await openReview();
    const { id } = await comment('tax.js:1', 'Why?');
    const results = await Promise.all(
      Array.from({ length: 20 }, (_, n) =>
        vwb(project, ['review', 'reply', ID, id, `Reply ${n}`, '--agent', 'Robo']),
      ),
    );
    expect(results.map(({ code, stderr }) => code + stderr)).toEqual(Array(20).fill('0'));
    expect(new Set((await threads())[0].comments.map(({ body }) => body)).size).toBe(21);
  });
});

it('imports version 1 by copying, with its lines and branches converted, once', async () => {
  const { project, git, threads } = await openReview();
  const pair = { sourceBranch: 'main', targetBranch: 'fix/tax', targetCommit: git('rev-parse', 'HEAD') };
  const old = {
    '.vscode/local-reviews/main_fix-tax/comments.json': JSON.stringify({
      version: 1,
      ...pair,
      threads: [
        {
          id: 'u',
          filePath: 'tax.js',
          startLine: 1,
          endLine: 2,
          applied: true,
          comments: [{ id: 'c', body: 'b', author: 'someone' }],
        },
      ],
    }),
    '.vscode/local-reviews/broken/comments.json': '{',
    '.vscode/local-reviews/registry.json': JSON.stringify({
      reviews: [{ id: 'r', sourceBranch: 'main', targetBranch: 'empty', reviewedFiles: ['a'] }],
    }),
  };
  await project.write({ ...old, 'tax.js': `// moved\n${TAX}` });
  await project.run('review.import');
  expect(await project.run('review.import')).toMatchObject([
    { id: ID, threads: 1 },
    { id: 'empty_main', sourceBranch: 'empty' },
  ]);
  expect(await threads()).toMatchObject([
    {
      startLine: 2,
      endLine: 3,
      applied: true,
      current: { range: { startLine: 3 } },
      comments: [{ author: { kind: 'unknown', name: 'someone' } }],
    },
  ]);
  expect((await project.run('review.show', { id: 'empty_main' })).reviewedFiles).toEqual(['a']);
  expect(Object.keys(old).map(path => project.read(path))).toEqual(Object.values(old));
  expect(project.messages[0]).toContain('broken/comments.json');
});

it('points to the import when there are only version 1 reviews', async () => {
  const project = await openProject({ files: { '.vscode/local-reviews/registry.json': '{}' } });
  expect((await vwb(project, ['review', 'list'])).stderr).toContain('vwb review import');
});

it('names a version 1 entry that has no branch, and imports nothing for it', async () => {
  const registry = JSON.stringify({ reviews: [{ id: 'a', targetBranch: 'topic' }] });
  const project = await openProject({ files: { '.vscode/local-reviews/registry.json': registry } });
  const { stdout, stderr } = await vwb(project, ['review', 'import', '--json']);
  expect(JSON.parse(stdout)).toEqual([]);
  expect(stderr).toContain('The review "a" needs a "sourceBranch"');
});

it('serves an agent over MCP, and signs for it', async () => {
  const { project } = await openReview();
  const mcp = await connectMcp(project);
  const call = async (name, input) => JSON.parse((await mcp.call(`review_${name}`, input)).text);
  expect((await mcp.tools()).filter(name => name.startsWith('review_')).sort()).toEqual(
    ['comment', 'create', 'list', 'reply', 'resolve', 'show'].map(name => `review_${name}`),
  );
  const { id } = await call('comment', { id: ID, place: 'tax.js:2', body: 'Odd' });
  await call('reply', {
    id: ID,
    thread: id,
    body: 'Done\n\n~Written by 🤖 Robo',
    agent: 'Robo',
    model: 'm1',
    version: '2.0',
  });
  await call('resolve', { id: ID, thread: id });
  expect((await call('show', { id: ID })).threads).toMatchObject([
    { state: 'resolved', comments: [{ author: { kind: 'agent' } }, { author: { name: 'Robo' } }] },
  ]);
  expect((await vwb(project, ['review', 'export', ID])).stdout).toMatch(
    /\*\*Robo\*\* \(m1 · 2\.0\):\n\n> Done\n$/,
  );
});

it('comments on a rendered document, making a review for the current branch if there is none', async () => {
  const project = await openProject();
  const { git, commit } = repositoryIn(project.root);
  commit({ 'draft/rfc.md': '# RFC\n\n- One\n\n- Two\n' });
  git('checkout', '-q', '-b', 'topic');
  const send = (event, values) =>
    project.send('draft/rfc.md', 'review-margin', event, {
      values: Object.fromEntries(Object.entries(values).map(([name, text]) => [name, { text }])),
    });
  await send('comment', { from: '3', to: '4', body: '<b>Why?</b> /question' });
  expect((await project.run('review.show', { id: 'topic_main' })).threads).toMatchObject([
    { filePath: 'draft/rfc.md', startLine: 3, endLine: 3, tags: ['question'] },
  ]);
  renameSync(`${project.root}/draft`, `${project.root}/accepted`);
  await project.write({ 'accepted/rfc.md': '# RFC\n\nNew\n\n- One\n' });
  expect((await project.render('accepted/rfc.md')).html).toMatch(/data-from="5".*&lt;b&gt;Why\?/);
  expect(git('status', '--porcelain', '-uall', '.vscode')).toBe(
    '?? .vscode/lighthouse-reviews/topic_main/comments.json',
  );
});
