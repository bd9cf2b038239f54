import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { REVIEW, openLoop, rfc, rfcPath, task, taskPath } from '../../support/loop';

/** Leaves `main`, with `ours`, in the middle of merging `theirs`. A side is files, or a function that acts. */
async function openMerge(base, ours, theirs, prepare = async _loop => {}) {
  const loop = await openLoop(base);
  const { project, git, commit } = loop;
  await prepare(loop);
  const act = async side => commit(typeof side === 'function' ? void (await side(loop)) : side);
  git('checkout', '-q', '-b', 'theirs');
  await act(theirs);
  git('checkout', '-q', 'main');
  await project.workbench.refresh();
  await act(ours);
  const env = { ...process.env, ...project.env };
  const { status } = spawnSync('git', ['merge', '--no-edit', 'theirs'], { cwd: project.root, env });
  await project.workbench.refresh();
  return { ...loop, hadConflict: status !== 0 };
}

/** Merges each file of a table of `[base, ours, theirs]` in one go. */
async function resolveAll(table: Record<string, (string | null | undefined)[]>, more = {}) {
  const side = index =>
    Object.fromEntries(
      Object.entries(table).flatMap(([path, texts]) =>
        texts[index] === undefined ? [] : [[path, texts[index]]],
      ),
    );
  const merge = await openMerge({ ...more, ...side(0) }, side(1), side(2));
  return { ...merge, result: await merge.run('resolve'), read: path => merge.project.read(path) };
}

const text = (fields, minute, body = '') =>
  `---\n# id\ntitle: Work\n${fields}\nupdated_at: 2026-01-01T00:0${minute}:00Z\n---\n\n${body}\n`;
const windows = source => `\uFEFF${source.replaceAll('\n', '\r\n')}`;

describe('Markdown', () => {
  it('merges fields, sets, ticks and notes, and keeps the bytes around them', async () => {
    const fields = [
      text('status: todo\ntags:\n    - a # why\n    - b', 0, '- [ ] One\n- [ ] Two'),
      text('status: in-progress\ntags:\n    - a # why\n    - c', 1, '- [x] One\n- [ ] Two\n\nOurs.'),
      text(
        "status: todo\npriority: 'high' # now\ntags:\n    - a # why\n    - b\n    - d",
        2,
        '- [ ] One\n- [x] Two\n\nTheirs.',
      ),
      text(
        "status: in-progress\npriority: 'high' # now\ntags:\n    - a # why\n    - c\n    - d",
        2,
        '- [x] One\n- [x] Two\n\nOurs.\n\nTheirs.',
      ),
    ];
    const document = (day, tag) =>
      rfc(1, '', { more: `updated: 2026-01-0${day}\nrelated: [${tag}]\n` })[rfcPath(1)];
    const list = (a, b) => `# Tasks\n\n- [${a}] T001 One\n- [${b}] T002 Two\n`;
    const table = {
      [taskPath('a')]: fields,
      [taskPath('b')]: fields.map(windows),
      [rfcPath(1)]: [document(1, ''), document(3, 'a'), document(2, 'b'), document(3, 'a, b')],
      'specs/001-x/tasks.md': [list(' ', ' '), list('x', ' '), list(' ', 'x'), list('x', 'x')],
    };
    const { result, read, git } = await resolveAll(
      { ...table, 'README.md': ['a\n', 'b\n', 'c\n'] },
      { 'specs/001-x/spec.md': '# X\n', '.specify/memory/constitution.md': '# C\n' },
    );
    expect(result).toEqual({ resolved: Object.keys(table), left: [] });
    for (const [path, texts] of Object.entries(table)) expect(read(path)).toBe(texts[3]);
    expect(git('diff', '--name-only', '--diff-filter=U')).toBe('README.md');
  });

  it('marks only the true conflict, and leaves a deletion and work by hand alone', async () => {
    const [base, ours, theirs] = [
      text('status: todo', 0),
      text('status: completed', 1),
      text('status: scrapped', 2),
    ];
    const { result, read, project, run } = await resolveAll({
      [taskPath('a')]: [base, ours, theirs],
      [taskPath('b')]: [base, null, theirs],
      [taskPath('c')]: ['One', 'Ours', 'Theirs'].map((line, minute) => text('status: todo', minute, line)),
    });
    expect(result).toEqual({ resolved: [], left: ['a', 'b', 'c'].map(taskPath) });
    const marked = text('<<<<<<< ours\nstatus: completed\n=======\nstatus: scrapped\n>>>>>>> theirs', 2);
    expect(read(taskPath('a'))).toBe(marked);
    expect(read(taskPath('b'))).toBe(theirs);
    expect(read(taskPath('c'))).toContain('<<<<<<< ours\nOurs\n=======\nTheirs\n');
    const byHand = {
      [taskPath('a')]: `${marked}Half done.\n`,
      [taskPath('c')]: text('status: todo', 1, 'Ours'),
    };
    await project.write(byHand);
    expect((await run('resolve')).left).toHaveLength(3);
    for (const [path, kept] of Object.entries(byHand)) expect(read(path)).toBe(kept);
  });
});

describe('reviews', () => {
  const thread = (id, seq, comments, more = {}) => ({
    ...{ id, seq, state: 'unresolved', ...more },
    comments: Object.entries(comments).map(([name, body]) => ({ id: name, body })),
  });
  const file = (...threads) =>
    `${JSON.stringify({ version: 2, sourceBranch: 'work', targetBranch: 'main', seqCounter: threads.length, threads }, undefined, 2)}\n`;

  it('keep every comment, also under ids that both sides chose, and a thread that got a reply outlives its deletion', async () => {
    const [one, two] = [thread('t1', 1, { c1: 'One' }), thread('t2', 2, { c1: 'Two' })];
    const { result, run } = await resolveAll({
      [REVIEW]: [
        file(one, two),
        file(
          thread('t1', 1, { c1: 'One', c2: 'Ours' }, { state: 'resolved' }),
          thread('t3', 3, { c1: 'New here' }),
        ),
        file(
          thread('t1', 1, { c1: 'One', c2: 'Theirs' }),
          thread('t2', 2, { c1: 'Two', c2: 'Wait' }),
          thread('t3', 3, { c1: 'New there' }),
        ),
      ],
    });
    expect(result.resolved).toEqual([REVIEW]);
    await run('validate');
    const { threads } = await run('review.show', { id: 'work_main' });
    expect(
      threads.map(({ seq, state, comments }) => `${seq} ${state} ${comments.map(({ body }) => body)}`).sort(),
    ).toEqual([
      '1 resolved One,Ours,Theirs',
      '2 unresolved Two,Wait',
      '3 unresolved New here',
      '4 unresolved New there',
    ]);
  });

  it('mark a comment that both sides rewrote, and leave a later format as git did', async () => {
    const later = REVIEW.replace('work_', 'later_');
    const versions = ['One', 'Ours', 'Theirs'].map(body => file(thread('t1', 1, { c1: body })));
    const { result, read } = await resolveAll({
      [REVIEW]: versions,
      [later]: versions.map(version => version.replace('"version": 2', '"version": 3')),
    });
    expect(result).toEqual({ resolved: [], left: [later, REVIEW] });
    expect(read(REVIEW)).toMatch(/<{7} ours\n *"body": "Ours"\n={7}\n *"body": "Theirs"\n>{7} theirs/);
    expect(read(later)).toContain('<<<<<<< HEAD');
  });

  it('that are unrelated cause no conflict', async () => {
    const create =
      name =>
      ({ git, run }) => (git('branch', name), run('review.create', { source: name, target: 'main' }));
    const { hadConflict, run } = await openMerge({}, create('a'), create('b'));
    expect(hadConflict).toBe(false);
    expect(await run('review.list')).toMatchObject([
      { id: 'a_main', active: true },
      { id: 'b_main', active: false },
    ]);
  });

  it('that version 0.1 registered are both kept', async () => {
    const registry = id => JSON.stringify({ version: 1, reviews: [{ id }], activeReviewId: id });
    const path = '.vscode/lighthouse-reviews/registry.json';
    const { read } = await resolveAll({ [path]: [undefined, registry('a'), registry('b')] });
    expect(JSON.parse(read(path))).toEqual({
      version: 1,
      reviews: [{ id: 'a' }, { id: 'b' }],
      activeReviewId: 'a',
    });
  });
});

it('merges the evidence of two clones that closed one task, and keeps the override', async () => {
  const { run, hadConflict, git } = await openMerge(
    {
      '.vector/checks.yaml':
        "checks: { unit: { run: 'true' } }\ngates: [{ kind: task, status: completed, require: [checklist, 'check:unit'] }]",
      ...task('a', '- [ ] One'),
    },
    async ({ run, project }) => {
      await project.write(task('a', '- [x] One'));
      await run('check.run', { name: 'unit' });
      await run('item.status', { id: 'shop-a', status: 'done' });
    },
    async ({ run }) => {
      await run('check.run', { name: 'unit' });
      await run('gate.override', { id: 'shop-a', reason: 'Urgent' });
    },
  );
  expect(hadConflict).toBe(true);
  expect((await run('resolve')).left).toEqual([]);
  git('commit', '-q', '--no-edit');
  expect(await run('gate.show', { id: 'shop-a' })).toMatchObject([
    { passage: { override: { reason: 'Urgent' } } },
  ]);
  expect(await run('check.list')).toMatchObject([{ state: 'passed' }]);
});

describe("as git's merge driver", () => {
  const sides = [
    text('status: todo', 0),
    text('status: completed', 1),
    text('status: todo\npriority: high', 2),
  ].map(version => ({ ".beans/shop-a--it's so.md": version }));
  const install = async ({ run }) => void (await run('resolve', { install: true }));

  it('lets a plain merge succeed, with nothing to commit for it', async () => {
    const { hadConflict, project, git } = await openMerge(...sides, loop =>
      install(loop).then(() => install(loop)),
    );
    expect(hadConflict).toBe(false);
    expect(project.read(".beans/shop-a--it's so.md")).toBe(text('status: completed\npriority: high', 2));
    expect(project.read('.git/info/attributes').match(/\.beans/g)).toHaveLength(1);
    expect(git('status', '--porcelain')).toBe('');
  });

  it("marks a true conflict, and falls back to git's markers where it cannot run", async () => {
    const path = Object.keys(sides[0])[0];
    const marked = await openMerge(sides[0], sides[1], { [path]: text('status: scrapped', 2) }, install);
    expect(marked.hadConflict).toBe(true);
    expect(marked.project.read(path)).toContain('>>>>>>> theirs\nupdated_at');
    const off = await openMerge(...sides, async loop => {
      await install(loop);
      await loop.commit({ '.vector/workbench.yaml': 'plugins: { resolve: false }\n' });
    });
    expect(off.hadConflict).toBe(true);
    expect(off.project.read(path)).toMatch(/<{7} ours\nstatus: completed[^]*priority: high/);
  });
});
