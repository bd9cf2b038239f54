import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tokensOf } from '../../../plugins/context/budget';
import { lineOfSymbol } from '../../../src/api';
import { agentsYaml, standInRuns } from '../../support/agents';
import { LOOP_FILES, openLoop, review, rfc, task, taskPath } from '../../support/loop';
import { connectMcp, vwb } from '../../support/programs';
import { openContext, openProject } from '../../support/project';
import { AgentLauncher } from '../../../plugins/agent-launcher/contract';

const reasons = ({ items }) => items.map(({ id, why }) => `${id}: ${why}`);

const WORK = {
  ...rfc(1, '## Goals\n\nCharge once, in [[src/pay.ts#charge]].'),
  ...rfc(2, 'All money is in cents.'),
  ...rfc(3, 'Nothing to do with it.'),
  ...task('epic', 'By [[rfc-2]].', { type: 'epic' }),
  ...task('first', 'Get keys.'),
  ...task('main', 'By [[rfc-1]], in [[src/pay.ts]].', {
    more: 'parent: shop-epic\nblocked_by: [shop-first]\n',
  }),
  ...review(
    'work',
    { body: 'Is [[shop-main]] too big?' },
    { body: 'Rounding?', filePath: 'src/pay.ts' },
    { body: 'Old', filePath: 'src/pay.ts', state: 'resolved' },
  ),
};

describe('context', () => {
  it('warns of a decision whose code has changed, until somebody confirms it', async () => {
    const { project, run, commit } = await openLoop(WORK);
    const flagged = async () => {
      const { items, text } = await run('context.get', { target: 'rfc-1' });
      return [
        items.filter(({ drift }) => drift === 'drifted').map(({ id }) => id),
        text.match(/\(May be out.*/g),
      ];
    };
    expect(await flagged()).toEqual([[], null]);
    const id = await commit({ 'src/pay.ts': 'export const rate = 2;\n' }, 'Raise the rate');
    const warning = `(May be out of date: src/pay.ts changed in ${id.trim().slice(0, 7)} (Raise the rate).)`;
    expect(await flagged()).toEqual([
      ['rfc-001-topic', 'shop-main'],
      [warning, warning],
    ]);
    for (let budget = 20; budget < 70; budget += 3) {
      const { text } = await run('context.get', { target: 'rfc-1', budget });
      if (text.includes('Goals')) expect(text).toContain(warning);
    }
    await run('drift.confirm', { id: 'rfc-1' });
    expect(await flagged()).toEqual([['shop-main'], [warning]]);
    await project.write({ '.vector/workbench.yaml': 'plugins: { drift: false }' });
    expect(await flagged()).toEqual([[], null]);
  });

  it('never passes a decision off as fresh where git cannot tell', async () => {
    const { project, commit } = await openLoop(WORK);
    await commit();
    const [shallow, plain] = [await openProject(), await openProject({ files: { ...LOOP_FILES, ...WORK } })];
    execFileSync('git', ['clone', '-q', '--depth=1', `file://${project.root}`, shallow.root]);
    await shallow.reopen();
    for (const place of [shallow, plain]) {
      const { items, text } = await place.run('context.get', { target: 'rfc-1' });
      expect([items[0].drift, text]).toEqual(['unknown', expect.stringContaining('Git cannot tell')]);
      expect((await place.run('context.get', { target: 'rfc-3' })).items[0].drift).toBe(null);
    }
  });

  it('counts all that it leaves out, and answers for a folder', async () => {
    const tasks = Array.from({ length: 65 }, (_, n) => task(`t${n}`, '[[src/pay.ts]]'));
    const { run } = await openLoop(Object.assign({}, ...tasks));
    const { items, omitted } = await run('context.get', { target: 'src', budget: 100_000 });
    expect([items.length, omitted, items[0].why]).toEqual([60, 5, 'cites src/pay.ts']);
  });

  it("keeps a package's citations off the project's files of the same name", async () => {
    const theirs = {
      ...LOOP_FILES,
      ...rfc(1, '[[src/pay.ts]] [a](../../../src/pay.ts) [b](/src/pay.ts)', {
        more: 'files: [src/pay.ts]\n',
      }),
    };
    const folder = '.vector-database/packages/acme';
    const { run } = await openLoop(
      Object.fromEntries(Object.entries(theirs).map(([path, text]) => [`${folder}/${path}`, text])),
    );
    expect((await run('context.get', { target: 'src/pay.ts' })).items).toEqual([]);
    expect((await run('links', { id: 'src/pay.ts' })).incoming).toEqual([]);
    const { outgoing } = await run('links', { id: 'acme/rfc-1' });
    expect(new Set(outgoing.map(({ id }) => id))).toEqual(new Set([`${folder}/src/pay.ts`]));
  });

  it.each([
    ['src/pay.ts#charge', 'src/pay.ts#charge'],
    ['pay.ts#charge', 'src/pay.ts#charge'],
    ['new.ts', 'src/new.ts'],
    ['next.js-k3x9', 'next.js-k3x9'],
  ])('takes %s, typed in a subfolder, for %s', async (typed, meant) => {
    const { project } = await openLoop();
    const { json } = await vwb(project, ['memory', 'add', 'A lesson.', '--file', typed, '--json'], {
      cwd: `${project.root}/src`,
    });
    expect(json.files).toEqual([meant]);
  });

  it('ranks what a task needs, each with its reason', async () => {
    const { run } = await openLoop(WORK);
    const memory = await run('memory.remember', {
      content: 'The gateway times out at 9 s.',
      files: ['src/pay.ts'],
    });
    const context = await run('context.get', { target: 'shop-main' });
    expect(reasons(context)).toEqual([
      'shop-main: the item itself',
      'shop-epic: its parent',
      'shop-first: blocks it',
      'rfc-001-topic: it rests on this',
      'work_main/t1: an open thread that links to it',
      'rfc-002-topic: shop-epic rests on this',
      'work_main/t2: an open thread on src/pay.ts',
      expect.stringContaining(`${memory.id}: `),
    ]);
    for (const words of ['Charge once', 'in cents', 'Rounding?', 'times out at 9 s', '- src/pay.ts'])
      expect(context.text).toContain(words);
  });

  it('finds what is behind a file, through citations and commits, and after a rename', async () => {
    const { run, git, commit } = await openLoop({
      ...WORK,
      ...rfc(4, '', { more: 'files: [src/*.ts]\n' }),
      ...task('old1', 'By [[rfc-3]].', { status: 'completed' }),
    });
    const id = await commit({ 'src/pay.ts': `${LOOP_FILES['src/pay.ts']}//\n` }, 'fix: round (SHOP-old1)');
    await commit({ 'src/pay.ts': `${LOOP_FILES['src/pay.ts']}// \n` }, 'Not shop-old12, nor rfc-20');
    expect(reasons(await run('context.get', { target: 'src/pay.ts' }))).toEqual([
      'rfc-001-topic: cites charge in this file',
      'rfc-004-topic: cites this file, as part of src/*.ts',
      'work_main/t2: an open thread on this file',
      'shop-main: cites this file',
      'rfc-003-topic: shop-old1 rests on this',
      `shop-old1: commit ${id.slice(0, 7)} to this file names it`,
    ]);
    expect((await run('context.get', { target: 'shop-old1' })).text).toContain(
      '# Source files\n- src/pay.ts',
    );
    git('mv', 'src/pay.ts', 'src/bill.ts');
    await commit();
    expect(reasons(await run('context.get', { target: 'src/bill.ts' })).join()).toMatch(
      /rfc-001-topic: cites charge in this file as src\/pay.ts.*shop-old1: commit/,
    );
  });

  it('gives the last successor in place of a superseded decision, and survives rings', async () => {
    const { run } = await openLoop({
      ...rfc(1, 'Use floats.', { status: 'superseded', more: 'superseded_by: rfc-002-topic\n' }),
      ...rfc(2, 'Use strings.'),
      ...rfc(3, 'Use cents.', { more: 'supersedes: [rfc-002-topic]\n' }),
      ...rfc(4, 'Use coins.', { status: 'draft', more: 'supersedes: [rfc-003-topic]\n' }),
      ...rfc(5, '[[rfc-6]]', { more: 'superseded_by: rfc-006-topic\n' }),
      ...rfc(6, '[[rfc-5]]', { more: 'superseded_by: rfc-005-topic\n' }),
      ...task('a', '[[rfc-1]]', { more: 'blocked_by: [shop-b]\n' }),
      ...task('b', '[[rfc-5]] [[shop-a]]', { more: 'blocked_by: [shop-a]\nparent: shop-b\n' }),
    });
    const context = await run('context.get', { target: 'shop-a' });
    expect(reasons(context).slice(2)).toEqual(['rfc-003-topic: supersedes rfc-001-topic (it rests on this)']);
    expect(context.text).not.toMatch(/floats|strings|coins/);
    expect((await run('context.get', { target: 'shop-b' })).items.map(({ id }) => id)).toEqual([
      'shop-b',
      'shop-a',
      'rfc-005-topic',
      'rfc-006-topic',
    ]);
  });

  it('keeps to any budget, and to the section that a link names', async () => {
    const long = 'Words of the background, 概要 😀.\n'.repeat(400);
    const project = await openProject({
      files: {
        ...LOOP_FILES,
        ...WORK,
        ...rfc(1, `${long}\n## Goals\n\nCharge once.\n\n## Rest\n\n${long}`),
        ...task('main', `By [[rfc-1#goals]].\n${long}`, { more: 'parent: shop-epic\n' }),
      },
    });
    const within = budget => project.run('context.get', { target: 'shop-main', budget });
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: 9000 })),
        async budget => {
          const { text, items } = await within(budget);
          expect(tokensOf(text)).toBeLessThanOrEqual(budget);
          expect(text.isWellFormed()).toBe(true);
          if (budget > 10) expect(items[0].id).toBe('shop-main');
        },
      ),
      { seed: 9, numRuns: 40 },
    );
    const { text, tokens } = await within(1000);
    expect(text).toContain('Charge once.');
    expect(tokens).toBeGreaterThan(850);
  });

  it('spends a tight budget on the work that is left, and closes a fence that it cuts', async () => {
    const project = await openProject({
      files: {
        ...LOOP_FILES,
        ...WORK,
        ...rfc(1, `\`\`\`ts\n${'const line = 1;\n'.repeat(500)}\`\`\``),
        ...task(
          'main',
          `By [[rfc-1]], in [[src/pay.ts]] and [[src/gone.ts]].\n\n${'- [x] A step that is done\n'.repeat(300)}- [ ] The last step`,
        ),
      },
    });
    const { text } = await project.run('context.get', { target: 'shop-main', budget: 1000 });
    expect(text).toContain('- [x] (300 ticked)\n- [ ] The last step');
    expect(text).toContain('const line = 1;\n[…]\n```\n');
    expect(text).toContain('unresolved, src/pay.ts:1;');
    expect(text.match(/Rounding/g)).toHaveLength(1);
    expect(text).toContain('- src/pay.ts\n- src/gone.ts (not there)');
  });

  it('is the same on the command line, over MCP and as a prompt variable', async () => {
    const { project, ctx } = await openContext({
      files: { ...LOOP_FILES, ...WORK, '.vector/agents.yaml': agentsYaml() },
      requires: ['agent-launcher'],
    });
    const expected = await project.run('context.get', { target: 'shop-main' });
    expect(JSON.parse((await vwb(project, ['context', 'shop-main', '--json'])).stdout)).toEqual(expected);
    const answer = await (
      await connectMcp(project)
    ).client.callTool({ name: 'context_get', arguments: { target: 'shop-main' } });
    expect(JSON.parse(answer.content[0].text)).toEqual(expected);
    const prompt = await ctx
      .use(AgentLauncher)
      .resolvePrompt({ prompt: { text: '#{context}' }, subject: 'task:shop-main' });
    expect(prompt).toEqual({ text: expected.text, unresolved: [] });
    await project.run('task.update', { id: 'shop-first', status: 'completed' });
    expect((await vwb(project, ['task', 'start', 'shop-main'])).code).toBe(0);
    expect(standInRuns(project.root)[0].instruction).toContain('All money is in cents.');
    await expect(project.run('context.get', { target: 'src/none.ts' })).rejects.toMatchObject({
      code: 'not-found',
    });
  });

  it('draws a neighbourhood with blockers, and their blockers', async () => {
    const { project } = await openLoop({
      ...WORK,
      ...task('zero', '', { more: 'blocking: [shop-first]\n' }),
    });
    const { html } = await project.render(taskPath('main'));
    const nodes = [
      ...html.matchAll(/class="near-node( blocker)?" data-link="([^"]*)".*?<small>([^<]*)/g),
    ].map(match => match.slice(1).join(' ').trim());
    expect(nodes).toEqual([
      'blocker task:shop-first blocks it · todo',
      'blocker task:shop-zero blocks shop-first · todo',
      'task:shop-epic parent · todo',
      'document:rfc-001-topic linked · accepted',
      '/src/pay.ts cited',
      'thread:work_main/t1 links here · unresolved',
    ]);
  });

  it.each([
    ['charge();\nexport function charge() {}', 'charge', 2],
    ['# recharge\nx.charge(1)\n  def charge(self):', 'Pay.charge', 3],
    ['class A {\n  // charge\n  charge(a: number): void {\r\n', 'charge()', 3],
    ['a\nb', 'L2', 2],
    ['recharge', 'charge', undefined],
    ['a', '(*', undefined],
  ])('finds a cited symbol in %j', (text, name, line) => expect(lineOfSymbol(text, name)).toBe(line));
});
