import { describe, expect, it } from 'vitest';
import { contents, ids, openMemory } from './support';

const TAX = {
  content: 'Round tax on each line',
  type: 'decision',
  files: ['src/billing/tax.ts'],
  symbols: ['computeTax'],
};
const POOL = { content: 'The pool ran out of connections', type: 'error', command: 'npm test', exitCode: 1 };

describe.each(['embedded', 'release', 'main', 'branch'])('the memory contract on %s', store => {
  it('remembers, and finds by id, words, type, file and catalog', async () => {
    const { memory, ctx } = await openMemory(store);
    const [tax, pool] = await Promise.all([memory.remember(TAX), memory.remember(POOL)]);
    expect(tax).toMatchObject({ ...TAX, salience: 0.85, state: 'active', similar: [] });
    expect(await memory.get(pool.id)).toMatchObject(POOL);
    expect((await memory.recall('connections'))[0].id).toBe(pool.id);
    expect(await ids(memory.recall('tax pool', { type: 'decision' }))).toEqual([tax.id]);
    expect(await memory.recall('tax pool', { limit: 1 })).toHaveLength(1);
    expect(await memory.recall('zebra')).toEqual([]);
    expect(await ids(memory.forFile('./src/billing/tax.ts'))).toEqual([tax.id]);
    expect(await memory.forFile('src/search/rank.ts')).toEqual([]);
    expect(await ctx.catalog.find(`memory:${tax.id}`)).toMatchObject([
      { title: TAX.content, files: TAX.files },
    ]);
    for (const query of [
      '"tax',
      'tax*',
      'tax -line',
      '(tax) OR NOT:',
      'billing/tax.ts',
      "tax'; --",
      '[tax\\',
    ])
      expect((await memory.recall(query))[0].id, query).toBe(tax.id);
    expect(await memory.recall('*" ()')).toEqual([]);
  });

  it('amends, associates, rates and archives', async () => {
    const { memory } = await openMemory(store);
    const { id } = await memory.remember(TAX);
    const twin = await memory.remember({ ...TAX, content: 'Round the tax on each line!' });
    expect(twin.similar).toEqual([{ id, summary: TAX.content }]);
    expect((await memory.details(id)).associations).toMatchObject([{ id: twin.id, why: 'same file' }]);
    await memory.rate(id, 'helpful');

    const content = 'Truncate instead: costs $& and $1\n\n    indented()';
    expect(await memory.amend(id, { content })).toMatchObject({ ...TAX, id, content });
    expect((await memory.recall('truncate'))[0].id).toBe(id);
    expect(await memory.archive(twin.id)).toMatchObject({ state: 'archived' });
    expect(await contents(memory.forFile(TAX.files[0]))).toEqual([content]);
    expect(await ids(memory.recall('round'))).toEqual([]);
    expect(await ids(memory.list())).toEqual([id]);
    expect(await ids(memory.list({ archived: true }))).toEqual([twin.id, id]);
  });

  it('refuses bad input by name, and stores none of it', async () => {
    const { memory } = await openMemory(store);
    const refusals = [
      ['empty-memory', { content: ' \n\t' }],
      ['too-large', { content: 'é'.repeat(17_000) }],
      ['looks-secret', { content: `Use ghp_${'a1'.repeat(18)}` }],
      ['looks-secret', { content: 'It failed', command: 'psql postgres://app:hunter2@db/shop' }],
      ['outside-project', { content: 'Elsewhere', files: ['../other.ts'] }],
      ['invalid-input', { content: 'Typed', type: 'two words' }],
    ];
    for (const [code, input] of refusals)
      await expect(memory.remember(input)).rejects.toMatchObject({ code });
    for (const attempt of [
      id => memory.get(id),
      id => memory.archive(id),
      id => memory.amend(id, { content: 'x' }),
    ])
      await expect(attempt('../nothing')).rejects.toMatchObject({ code: 'not-found' });
    expect(await memory.list()).toEqual([]);
  });
});
