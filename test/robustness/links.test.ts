// Whatever we move, archive or repair, every link that worked still works, and means the same thing.
import { dirname, join, posix } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findAnchor } from '../../src/api';
import { Links } from '../../src/core/catalog/links';
import { FileService } from '../../src/core/files/file-service';
import { outline } from '../../src/core/markdown/outline';
import { openLoop, review, rfc, rfcPath, task, taskPath } from '../support/loop';
import { vwb } from '../support/programs';

const problemsOf = async (run, input = {}) =>
  (await run('validate', input)).problems.filter(({ path }) => path !== '.vector/document-types.yaml');
const said = problems =>
  problems.map(({ path, line, severity, rule }) => `${posix.basename(path)}:${line} ${severity} ${rule}`);

/** Where each link of each file leads. A file is known by the mark in its text, so it may move. */
async function destinations({ workbench }) {
  const [files, links] = [workbench.get(FileService), workbench.get(Links)];
  const markOf = async path => /MARK-\w+/.exec(await files.read(path))?.[0];
  const found = {};
  for (const path of await files.walk({ takes: name => name.endsWith('.md') })) {
    const written = outline(await files.read(path)).links.filter(({ tentative }) => !tentative);
    const reached = await Promise.all(written.map(({ target }) => links.resolve(target, path)));
    if (await markOf(path))
      found[await markOf(path)] = await Promise.all(reached.map(link => link && markOf(link.path)));
  }
  return found;
}

const FILES = {
  ...rfc(
    1,
    'MARK-one ![](flow.png) [next](rfc-002-topic.md#topic-2) [[./rfc-002-topic.md]] [[notes/plan.md]] [ref][r]\n\n[r]: ../../../src/pay.ts',
  ),
  ...rfc(
    2,
    `MARK-two [[rfc-1]] [[rfc-001-topic|one]] [t](/${taskPath('a')}) [s](<../../../notes/a b.md>) [e](../../../notes/a%20b.md)`,
  ),
  ...task('a', `MARK-task [one](../${rfcPath(1)}) [[../notes/plan.md]] [[rfc-002-topic]]`, {
    status: 'completed',
  }),
  'doc/rfc/accepted/flow.png': 'MARK-image',
  'notes/plan.md': `MARK-plan [[${rfcPath(2)}]] [a](../${taskPath('a')} "Title")\r\n\r\n\`[code](../${rfcPath(1)})\`\r\n`,
  'notes/a b.md': 'MARK-spaced',
  'README.md': `MARK-readme\n\n| a |\n|---|\n| [one](${rfcPath(1)}) [[rfc-002-topic\\|two]] |\n`,
  'src/pay.ts': '// MARK-code\n',
};

it('keeps every link through any sequence of changes, and no repair adds a problem', async () => {
  const id = fc.constantFrom('rfc-1', 'rfc-2');
  const status = fc.constantFrom('draft', 'accepted', 'rejected');
  const step = fc.oneof(
    fc.tuple(fc.constantFrom('doc.status', 'item.status'), fc.record({ id, status })),
    fc.tuple(fc.constant('doc.rename'), fc.record({ id, slug: fc.constantFrom('topic', 'other', 'a-b') })),
    fc.constantFrom(
      ['doc.create', { type: 'rfc', title: 'Topic' }],
      ['task.archive', {}],
      ['validate', { fix: true }],
    ),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 8 }), async steps => {
    const { project, run } = await openLoop(FILES);
    const before = await destinations(project);
    expect(Object.values(before).flat()).not.toContain(undefined);
    for (const [action, input] of steps) {
      const problems = input.fix && said(await problemsOf(run));
      await run(action, input);
      expect(await destinations(project), action).toEqual(before);
      if (problems) expect(problems).toEqual(expect.arrayContaining(said(await problemsOf(run))));
    }
    expect(project.read('notes/plan.md')).toContain(`\r\n\r\n\`[code](../${rfcPath(1)})\`\r\n`);
  });
  await fc.assert(property, { seed: 7, numRuns: 8 });
});

it('follows a move in a workflow, and in frontmatter that is only nearly YAML', async () => {
  const workflow = JSON.stringify({ name: 'Ship', tasks: [{ id: 'a', prompt: 'Go.', files: [rfcPath(1)] }] });
  const { project, run } = await openLoop({
    ...rfc(1, ''),
    ...rfc(2, '', { more: `note: a: b\nrelated: [rfc-001-topic, ${rfcPath(1)}\n` }),
    'ship.mimir-workflow': workflow,
  });
  await run('doc.status', { id: 'rfc-1', status: 'draft' });
  await run('doc.rename', { id: 'rfc-1', slug: 'new' });
  const path = 'doc/rfc/draft/rfc-001-new.md';
  expect(project.read('ship.mimir-workflow')).toBe(workflow.replace(rfcPath(1), path));
  expect(project.read(rfcPath(2))).toContain(`related: [rfc-001-new, ${path}\n`);
});

it('follows a move in every way of writing a path', async () => {
  const body = to =>
    [
      `> [q]: ${to}flow.png`,
      `- [l]: ${to}flow.png`,
      `[m]:\r\n  ${to}flow.png`,
      `<video poster=${to}flow.png>\r\n<source srcset="${to}flow.png 1x, ${to}a%23b.png 2x"></video>`,
      `<img width=2 src="${to}flow.png"> \`<img src="flow.png">\` ![](${to}a%23b.png)`,
    ].join('\n\n');
  const more = to => `files: ["${to || './'}a (1).png"]\nimage: ${to || './'}a (1).png\n`;
  const inward = path => `<a href='${path}'>one</a> [one](${path})\n`;
  const others = ['README.md', 'a.MD', 'b.markdown', 'c.mdx'];
  const { project, run } = await openLoop({
    ...rfc(1, `${body('')} ![](a%20\\(1\\).png)`, { more: more('') }),
    ...Object.fromEntries(['flow.png', 'a#b.png', 'a (1).png'].map(name => [`doc/rfc/accepted/${name}`, ''])),
    ...Object.fromEntries(others.map(name => [name, `${inward(rfcPath(1))}[[rfc-001-topic]]`])),
  });
  await run('doc.status', { id: 'rfc-1', status: 'draft' });
  await run('doc.rename', { id: 'rfc-1', slug: 'new' });
  const path = 'doc/rfc/draft/rfc-001-new.md';
  expect(project.read(path)).toContain(`${body('../accepted/')} ![](../accepted/a%20\\(1\\).png)`);
  expect(project.read(path)).toContain(more('../accepted/'));
  for (const name of others) expect(project.read(name)).toBe(`${inward(path)}[[rfc-001-new]]`);
});

it("never gives out a decision record's number twice", async () => {
  const record = '# 1. One\n\n## Status\n\nAccepted\n';
  const { project, git, commit, run } = await openLoop({
    'docs/adr/0001-one.md': record,
    'docs/adr/0002-two.md': record,
    'docs/adr/2026-plan.png': '',
  });
  await commit({ 'docs/adr/0002-two.md': null });
  expect((await run('adr.create', { title: 'New' })).path).toBe('docs/adr/0003-new.md');
  const linked = join(dirname(project.root), 'linked');
  git('worktree', 'add', '-q', linked);
  const { json } = await vwb(project, ['adr', 'create', 'New', '--json', '--root', linked]);
  expect(json.path).toBe('docs/adr/0004-new.md');
});

it('leaves the extension on a link that needs it', async () => {
  const { project, run } = await openLoop({
    ...rfc(1, '[[notes/plan.md]] [[rfc-002-topic.md]]'),
    ...rfc(2, ''),
    'notes/plan.md': '',
  });
  expect(said(await problemsOf(run))).toEqual(['rfc-001-topic.md:15 error link-extension']);
  expect(await problemsOf(run, { fix: true })).toEqual([]);
  expect(project.read(rfcPath(1))).toContain('[[notes/plan.md]] [[rfc-002-topic]]');
});

it('never gives out a code twice, across deletions, branches and worktrees', async () => {
  const { project, git, commit, run } = await openLoop({ ...rfc(1, '[[rfc-002-topic]]'), ...rfc(2, '') });
  const create = async (root = project.root) =>
    (await vwb(project, ['doc', 'create', 'rfc', 'New', '--json', '--root', root])).json.id;
  await commit({ [rfcPath(2)]: null });
  expect(await create()).toBe('rfc-003-new');
  expect(said(await problemsOf(run))).toContain('rfc-001-topic.md:15 warning broken-link');
  git('switch', '-q', '-c', 'other');
  await commit(rfc(7, ''));
  git('switch', '-q', '-');
  const linked = join(dirname(project.root), 'linked');
  git('worktree', 'add', '-q', linked);
  expect((await Promise.all([create(), create(linked)])).sort()).toEqual(['rfc-008-new', 'rfc-009-new']);
});

it('takes a path that exists for that path', async () => {
  const { run } = await openLoop({
    ...rfc(1, '[page](../../../app/[id]/page.tsx)'),
    ...rfc(2, '[[app/[id]/page.tsx]]'),
    ...rfc(3, '', { more: 'files: app/[id]/*.tsx, src/pay.ts\n' }),
    ...rfc(4, '', { more: 'files: ["app/[a-f]/page.tsx"]\n' }),
    'app/[id]/page.tsx': '',
    'app/d/page.tsx': '',
  });
  const citing = async target =>
    (await run('context.get', { target })).items.map(({ id }) => id.slice(6, 7)).sort();
  expect([await citing('app/[id]/page.tsx'), await citing('app/d/page.tsx')]).toEqual([
    ['1', '2', '3'],
    ['4'],
  ]);
});

it.each([
  ['notes', 1],
  ['notes-1', 2],
  ['notes-2', 3],
  ['notes-3', 3],
  ['whats-new-in-v21', 4],
  ['what-s-new-in-v2-1', 4],
  ['C', 6],
  ['C++', 5],
  ['Décision', 7],
  ['décision', 7],
  ['decision', 7],
  ['old-name', 9],
  ['nothing', undefined],
])('finds the anchor %s', (anchor, line) => {
  const text =
    '# Notes\n# Notes\n# Notes\n# What\'s new in v2.1\n# C++\n# C\n# Décision\n\n<a id="old-name"></a>\n';
  const found = findAnchor(outline(text), anchor);
  expect(found?.line).toBe(line);
  if (found) expect(findAnchor(outline(text), found.anchor).line).toBe(line);
});

it.each(['![](gone.png) [a](gone.md)', '<img src="gone.png"> <a href="gone.md">a</a>'])(
  'warns of %s in every kind of item',
  async dead => {
    const { run } = await openLoop({
      ...review('work', { body: dead }),
      ...rfc(1, dead),
      ...task('a', dead),
      '.vector/memory/mem-1.md': `---\ntype: learning\n---\n${dead}\n`,
    });
    const expected = ['shop-a--work.md:9', 'mem-1.md:4', 'comments.json:1', 'rfc-001-topic.md:15'].flatMap(
      place => Array(2).fill(`${place} warning broken-link`),
    );
    expect(said(await problemsOf(run))).toEqual(expected);
  },
);

it('warns of a dead address in HTML, on its own line', async () => {
  const body =
    '<a href=gone.md>\n<img alt="a > b"\n  srcset="/src/pay.ts 1x, gone.png 2x"></a> \\<img src="shown.png">';
  const { run } = await openLoop(task('a', body));
  expect(await problemsOf(run)).toMatchObject([
    { line: 9, severity: 'warning', message: 'The link to "./gone.md" is broken.' },
    { line: 11, severity: 'warning', message: 'The image "./gone.png" does not exist.' },
  ]);
});
