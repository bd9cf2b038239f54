import { describe, expect, it } from 'vitest';
import { repositoryIn } from '../../support/git';
import { measureRecall, summarize } from './quality';
import { ids, memoryFiles, openMemory } from './support';

const withMemories = (memories, files = {}) =>
  openMemory('embedded', { files: { ...memoryFiles(memories), ...files } });

describe('files', () => {
  it('writes one readable file for each memory, under ids that differ for the same text', async () => {
    const { project, memory } = await openMemory();
    const input = {
      content: 'Décision: keep $& as is #money',
      type: 'decision',
      files: ['src/billing/tax.ts'],
    };
    const [first, second] = [await memory.remember(input), await memory.remember(input)];
    expect(first.id).toMatch(/^decision-keep-as-is-money-[\da-f]{12}$/);
    expect(second.id).not.toBe(first.id);
    expect(second.episode).toBe(first.episode);
    expect(first.concepts).toEqual(['money', 'billing', 'tax']);
    expect(project.read(first.path)).toMatch(
      /^---\ntype: decision\nsalience: 0.85\n[^]*\n---\n\nDécision: keep \$& as is #money\n$/,
    );
  });

  it('edits only what it means to, and restores the very bytes', async () => {
    const text = '\uFEFF---\r\ntype: error # sure?\r\nowner: "db"\r\n---\r\n\r\nOld\r\n';
    const { project, memory } = await openMemory('embedded', { files: { '.vector/memory/a.md': text } });
    await memory.archive('a');
    expect(await ids(memory.recall('old', { archived: true }))).toEqual(['a']);
    await memory.restore('a');
    expect(project.read('.vector/memory/a.md')).toBe(text);
    await memory.amend('a', { content: 'New\nlines', type: 'insight' });
    expect(project.read('.vector/memory/a.md')).toBe(
      text.replace('error', 'insight').replace('Old', 'New\r\nlines'),
    );
  });

  it('keeps a memory whose fields are wrong, and reports each with its line', async () => {
    const { memory, ctx } = await openMemory('embedded', {
      files: {
        '.vector/memory/bare.md': 'No frontmatter',
        '.vector/memory/blank.md': '---\ntype: error\n---\n',
        '.vector/memory/odd.md': '---\ntype: constructor\nsalience: high\n---\nStill here',
      },
    });
    expect(await memory.list()).toMatchObject([{ id: 'bare' }, { id: 'odd', salience: 0.7 }]);
    expect(await ctx.catalog.problems('memory')).toMatchObject([
      { rule: 'empty-memory' },
      { rule: 'memory-field', line: 3 },
    ]);
    expect((await memory.amend('bare', { content: '---\na: b\n---\nText' })).content).toBe(
      '---\na: b\n---\nText',
    );
  });

  it('follows outside changes, and ranks as a fresh index would', async () => {
    const note = (i, word) => [`${word} note ${i}`, { episode: `e${i % 3}`, created: `2026-01-${10 + i}` }];
    const notes = Object.fromEntries(
      Array.from({ length: 9 }, (_, i) => [`n${i}`, note(i, i % 2 ? 'cache' : 'queue')]),
    );
    const { project, memory } = await withMemories(notes);
    await memory.recall('cache');
    await project.write({
      ...memoryFiles({ n4: note(4, 'cache cache'), n9: note(9, 'cache') }),
      '.vector/memory/n3.md': null,
    });
    const followed = await memory.recall('cache');
    expect(followed[0].id).toBe('n4');
    await project.reopen();
    expect(await project.run('memory.recall', { query: 'cache' })).toEqual(followed);
  });

  it('follows renames that git knows, and changes no tracked file until asked to fix', async () => {
    const { project, memory, ctx } = await withMemories({ a: ['Lesson', { files: ['src/old.ts'] }] });
    const { git, commit } = repositoryIn(project.root);
    commit({ 'src/old.ts': 'export const rate = 1;\n' });
    git('mv', 'src/old.ts', 'src/middle.ts');
    git('add', '-A');
    git('commit', '-qm', 'Move');
    git('mv', 'src/middle.ts', 'src/new é.ts');
    expect(await memory.forFile('src/new é.ts')).toMatchObject([{ id: 'a', why: 'cites it as src/old.ts' }]);
    git('commit', '-qm', 'Move again');
    await memory.recall('lesson');
    await memory.rate('a', 'helpful');
    expect((await project.run('validate')).problems).toMatchObject([{ rule: 'memory-moved-file' }]);
    expect(git('status', '--porcelain')).toBe('');
    expect((await project.run('validate', { fix: true })).problems).toEqual([]);
    expect(await ctx.catalog.list('memory')).toMatchObject([{ files: ['src/new é.ts'] }]);
  });

  it('follows a folder that git saw renamed, but not one that was scattered or merged into its parent', async () => {
    const cite = folder => [folder, { files: [folder] }];
    const { project, memory } = await withMemories({
      moved: cite('src/billing'),
      split: cite('src/misc'),
      merged: cite('src/inner'),
    });
    const { git, commit } = repositoryIn(project.root);
    const paths = ['billing/a', 'billing/deep/b', 'misc/c', 'misc/d', 'inner/e'];
    commit(Object.fromEntries(paths.map(path => [`src/${path}.ts`, `// ${path}\n`])));
    git('mv', 'src/billing', 'src/invoicing');
    git('mv', 'src/misc', 'src/other');
    git('mv', 'src/other/d.ts', 'src/invoicing/d.ts');
    git('mv', 'src/inner/e.ts', 'src/e.ts');
    git('clean', '-fdq', 'src');
    expect(await ids(memory.forFile('src/invoicing/a.ts'))).toEqual(['moved']);
    expect(await memory.forFile('src/other/c.ts')).toEqual([]);
    await project.run('validate', { fix: true });
    expect((await memory.list()).flatMap(({ files }) => files).sort()).toEqual([
      'src/inner',
      'src/invoicing',
      'src/misc',
    ]);
  });

  it('keeps an archived memory archived when it is imported', async () => {
    const { project, memory } = await withMemories(
      {},
      { 'in.jsonl': '{"id":"a","content":"No longer true","state":"archived"}\n' },
    );
    await project.run('memory.import', { file: 'in.jsonl' });
    expect(await memory.list({ archived: true })).toMatchObject([{ id: 'a', state: 'archived' }]);
  });

  it('takes invisible text for empty, and keeps its files readable in a diff', async () => {
    const { memory } = await openMemory();
    await expect(memory.remember({ content: '\u200B \0' })).rejects.toMatchObject({ code: 'empty-memory' });
    expect((await memory.remember({ content: 'Pasted\0 output' })).content).toBe('Pasted output');
  });

  it('checks the episode and the links too', async () => {
    const { memory } = await openMemory();
    await expect(memory.remember({ content: 'Note', episode: 'x'.repeat(1001) })).rejects.toMatchObject({
      code: 'too-large',
    });
    await expect(
      memory.remember({ content: 'Note', links: ['https://me:s3cret@wiki'] }),
    ).rejects.toMatchObject({ code: 'looks-secret' });
  });
});

describe('recall', () => {
  it('filters by type in any case', async () => {
    const { project } = await withMemories({ a: ['Cache', { type: 'Decision' }], b: ['Cache'] });
    expect(await ids(project.run('memory.recall', { query: 'cache', type: 'decision' }))).toEqual(['a']);
    expect(await ids(project.run('memory.list', { type: 'GENERAL' }))).toEqual(['b']);
  });

  it('understands stems, identifiers, paths, accents, half-typed words and Chinese', async () => {
    const { memory } = await withMemories({
      camel: ['parseHTTPResponse drops headers'],
      snake: ['max_retry_count was chosen by load tests'],
      path: ['Keep it small', { files: ['web/cart/totals.ts'] }],
      accent: ['The café menu'],
      han: ['修复登录超时'],
    });
    const answers = {
      'http responses': 'camel',
      parsehttpresponse: 'camel',
      maxRetryCount: 'snake',
      retries: 'snake',
      choose: 'snake',
      'cart/totals.ts': 'path',
      cafe: 'accent',
      heade: 'camel',
      登录: 'han',
      it: 'path',
    };
    for (const [query, id] of Object.entries(answers))
      expect(await ids(memory.recall(query)), query).toEqual([id]);
  });

  it('spreads to links, the episode and the file, below the match itself', async () => {
    const { memory } = await withMemories({
      match: ['Deadlock in transfers', { episode: 'e', files: ['a.ts'], salience: 0.3 }],
      next: ['Lock rows in order', { episode: 'e', salience: 1 }],
      file: ['Keep it short', { files: ['a.ts'] }],
      link: ['See [[match]]'],
      other: ['Unrelated'],
    });
    const hits = await memory.recall('deadlock');
    expect(hits[0].id).toBe('match');
    expect(Object.fromEntries(hits.map(({ id, why }) => [id, why]))).toEqual({
      match: 'matches',
      next: 'same episode',
      file: 'same file',
      link: 'linked',
    });
  });

  it('weighs salience, recency and feedback', async () => {
    const old = { created: '2020-01-01' };
    const { project, memory } = await withMemories({
      a: ['Cache', old],
      b: ['Cache', { created: '2021-01-01' }],
      c: ['Cache', { ...old, salience: 1 }],
    });
    const hits = await memory.recall('cache');
    expect(hits.map(({ id }) => id)).toEqual(['c', 'b', 'a']);
    expect(hits[1].score).toBeGreaterThan(hits[2].score);
    await memory.rate('a', 'helpful');
    await memory.rate('c', 'irrelevant');
    await project.reopen();
    expect(await ids(project.run('memory.recall', { query: 'cache' }))).toEqual(['a', 'b', 'c']);
  });

  it('finds for a file what cites it, mentions it, or cites its folder or a glob', async () => {
    const { memory } = await withMemories({
      cites: ['One', { files: ['app/[id]/tax.ts'] }],
      mentions: ['Mind tax.ts.'],
      folder: ['Two', { files: ['app/'], salience: 0.9 }],
      glob: ['Three', { files: ['**/*.ts'] }],
      namesake: ['The other tax.ts', { files: ['lib/tax.ts'] }],
      longer: ['See syntax.ts', { files: ['application'] }],
    });
    expect(await ids(memory.forFile('app/[id]/tax.ts'))).toEqual(['cites', 'mentions', 'folder', 'glob']);
  });

  it('calls an error or a concept a pattern from its third episode', async () => {
    const error = (episode, port) => [
      `listen EADDRINUSE :${port}`,
      { type: 'error', episode, concepts: ['ports'] },
    ];
    const { project, memory } = await withMemories({
      a: error('1', 80),
      b: error('1', 81),
      c: error('2', 82),
    });
    expect(await memory.patterns()).toEqual([]);
    await project.write(memoryFiles({ d: error('3', 83) }));
    expect(await memory.patterns()).toMatchObject([
      { id: 'error:EADDRINUSE', evidence: ['a', 'b', 'c', 'd'] },
      { id: 'concept:ports' },
    ]);
  });

  it.each([
    ['EXPECTED', []],
    ['ISO8601', []],
    ['code ERESOLVE', ['error:ERESOLVE']],
    ['TS2345', ['error:TS2345']],
  ])('tells whether %s is an error code, which alone makes errors one', async (word, expected) => {
    const errors = ['header', 'semicolon', 'rows'].map(id => [
      id,
      [`Error: ${word} ${id}`, { type: 'error', episode: id }],
    ]);
    const { memory } = await withMemories(Object.fromEntries(errors));
    expect(await ids(memory.patterns())).toEqual(expected);
  });

  it('beats plain BM25 on model-labelled questions about code', async () => {
    const folder = `${import.meta.dirname}/code-questions`;
    const figures = summarize(await measureRecall(`${folder}/memories.jsonl`, `${folder}/questions.jsonl`));
    console.table([figures]);
    expect(figures.questions).toBeGreaterThanOrEqual(60);
    expect(figures.recall).toBeGreaterThan(figures.plainRecall);
    expect(figures.mrr).toBeGreaterThan(figures.plainMrr);
  });
});

describe('lenses', () => {
  const text =
    '// computeTax is below\nconst rate = 1;\nfunction computeTax() {}\nfunction round_half() {}\n';
  const memories = {
    given: ['Round on each line', { files: ['tax.ts'], symbols: ['computeTax'] }],
    named: ['round_half is slow at this rate', { files: ['tax.ts'] }],
    general: ['Owned by billing', { files: ['tax.ts'], salience: 0.2 }],
  };
  const titles = async lenses =>
    (await lenses).map(({ line, title }) => `${line} ${title.replace('$(lightbulb) ', '')}`);

  it('puts each memory on its symbol, with or without language support', async () => {
    const { ctx, memory } = await withMemories(memories);
    const symbols = ['rate', 'computeTax()', '(*Tax).round_half'].map((name, i) => ({
      name,
      line: i + 2,
      endLine: i + 2,
    }));
    const lensesOf = found =>
      titles(ctx.use('codelens').lensesOf({ path: 'tax.ts', text, symbols: async () => found }));
    const expected = [
      '1 1 memory: Owned by billing',
      '3 1 memory: Round on each line',
      '4 1 memory: round_half is slow at this rate',
    ];
    expect(await lensesOf(symbols)).toEqual(expected);
    expect(await lensesOf([])).toEqual(expected);
    memory.hints = { enabled: true, minSalience: 0.5 };
    expect(await lensesOf(symbols)).toEqual(expected.slice(1));
  });

  it('shortens a long title between characters, not within one', async () => {
    const { ctx } = await withMemories({ long: [`a${'🐛'.repeat(80)}`, { files: ['tax.ts'] }] });
    const lenses = ctx.use('codelens').lensesOf({ path: 'tax.ts', text, symbols: async () => [] });
    expect(await titles(lenses)).toEqual([`1 1 memory: a${'🐛'.repeat(68)}…`]);
  });

  it('shows nothing, and asks for no symbols, where nothing matches', async () => {
    const { ctx } = await withMemories(memories);
    let asked = 0;
    expect(
      await ctx.use('codelens').lensesOf({ path: 'other.ts', text, symbols: async () => (asked++, []) }),
    ).toEqual([]);
    expect(asked).toBe(0);
  });
});

it('recalls a weak match of the asked type from below hundreds of better ones', async () => {
  const many = Array.from({ length: 250 }, (_, n) => [`m${n}`, [`retry ${n}`, { type: 'insight' }]]);
  const weak = [`Some words about other things\n\n${'filler '.repeat(200)}retry`, { type: 'error' }];
  const { memory } = await withMemories({ ...Object.fromEntries(many), weak });
  expect(await ids(memory.recall('retry', { limit: 250 }))).not.toContain('weak');
  expect(await ids(memory.recall('retry', { limit: 1, type: 'error' }))).toEqual(['weak']);
});
