import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Ajv from 'ajv';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { markdownOf } from '../../../plugins/report/markdown';
import { sarifOf } from '../../../plugins/report/sarif';
import { openLoop, review, rfc, rfcPath, task, taskPath } from '../../support/loop';
import { vwb } from '../../support/programs';

const GATE = `checks:
  unit: { run: 'echo >> ../ran' }
gates:
  - { kind: task, status: completed, require: [checklist, 'check:unit'] }
`;

async function openBranch(files = {}) {
  const loop = await openLoop(files);
  loop.git('checkout', '-q', '-b', 'work');
  return { ...loop, report: (input = {}) => loop.run('report', { base: 'main', ...input }) };
}

/** By the schema of OASIS, as Microsoft's test package ships it. */
function sarifFaults(log) {
  const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
  const isUri = text => /^[\w\-.~:/?#[\]@!$&'()*+,;=%]*$/.test(text);
  const formats = { uri: isUri, 'uri-reference': isUri, 'date-time': true };
  const { id: _id, $schema: _draft, ...rest } = schema;
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(rest);
  return validate(log) ? [] : validate.errors;
}

it('says what a branch means, in each format, and changes and runs nothing', async () => {
  const { project, git, commit, run } = await openBranch({
    '.vector/checks.yaml': GATE,
    'src/old.ts': 'one\n',
    ...rfc(1, 'See [[src/pay.ts]].'),
    ...rfc(2, 'See [[src/old.ts]] and [[gone]].'),
    '.vector/memory/cents.md': '---\nfiles: [src/pay.ts]\n---\n\nCharge in cents.\n',
    ...task('a', '- [x] Done'),
    ...task('b', '- [ ] Open'),
  });
  git('checkout', '-q', 'main');
  await commit({ 'src/old.ts': 'two\n' });
  git('checkout', '-q', '-B', 'work');
  await commit({ 'src/pay.ts': 'export const rate = 2;\n' });
  await run('drift.confirm', { id: 'cents' });
  await run('check.run', { name: 'unit' });
  await run('item.status', { id: 'shop-a', status: 'done' });
  await run('gate.override', { id: 'shop-b', reason: 'The release is today' });
  await commit({
    ...rfc(3, 'See [[nothing]].', { status: 'draft' }),
    ...review('work', { body: 'Why two?', filePath: 'src/pay.ts' }, { body: 'Old', state: 'resolved' }),
  });
  const state = () => [
    git('status', '--porcelain', '--ignored'),
    git('for-each-ref'),
    git('worktree', 'list'),
  ];
  const before = state();

  const summary = join(project.root, '../summary.md');
  const { code, stdout } = await vwb(project, ['report', '--base', 'main'], {
    env: { GITHUB_STEP_SUMMARY: summary },
  });
  expect(stdout).toMatchInlineSnapshot(`
    "## This branch, against \`main\`

    **Passed, with** 1 new warning, 1 drifted item, 1 gate override.

    ### New problems (1)

    - **warning** \`doc/rfc/draft/rfc-003-topic.md:15\`: The link to "nothing" is broken. (\`broken-link\`)

    ### Gate overrides (1)

    - \`shop-b\` Work b: made completed by Reviewer: “The release is today”. Not met: its checklist has 1 of 1 unticked (line 9)

    ### Tasks completed (2)

    - \`shop-a\` Work a: 1 of 1 done; met \`checklist\`, \`check:unit\`
    - \`shop-b\` Work b: **gate overridden**; 0 of 1 done; met \`check:unit\`

    ### Decisions made or changed (1)

    - \`rfc-003-topic\` Topic 3: new (draft)

    ### Drifted (1)

    - \`rfc-001-topic\` Topic 1: not confirmed since \`src/pay.ts\` changed

    ### Decisions and lessons on the changed code (1)

    - \`cents\` Charge in cents. (cites \`src/pay.ts\`)

    ### Open threads (1)

    - Why two? (\`src/pay.ts:1\`)

    Left out: 6 problems that the base has too.
    "
  `);
  expect(code).toBe(0);
  expect(readFileSync(summary, 'utf8').trim()).toBe(stdout.trim());

  const strict = await vwb(project, ['report', '--base', 'main', '--strict', '--format', 'sarif']);
  expect(strict.code).toBe(1);
  const log = JSON.parse(strict.stdout);
  expect(sarifFaults(log)).toEqual([]);
  expect(sarifFaults({ ...log, version: '2' })).not.toEqual([]);
  expect(
    log.runs[0].results.map(({ ruleId, locations }) => [
      ruleId,
      locations[0].physicalLocation.artifactLocation.uri,
    ]),
  ).toEqual([
    ['broken-link', rfcPath(3, 'draft')],
    ['drift', rfcPath(1)],
    ['gate-override', taskPath('b')],
  ]);
  expect(state()).toEqual(before);
  expect(project.read('../ran')).toBe('\n');

  await commit({ 'src/pay.ts': 'export const rate = 3;\n' });
  expect((await run('report', { base: 'main' })).items).toContainEqual(
    expect.objectContaining({ id: 'shop-a', evidence: expect.objectContaining({ isStale: true }) }),
  );
  await run('check.run', { name: 'unit' });
  expect((await run('report', { base: 'main' })).items).toContainEqual(
    expect.objectContaining({ id: 'shop-a', evidence: expect.objectContaining({ isStale: false }) }),
  );
});

it("tells a new document from the base's, whose code it has taken", async () => {
  const { commit, run, report } = await openBranch(rfc(1, 'Cents.'));
  const [[path, text]] = Object.entries(rfc(1, 'Queues.'));
  await commit({ [path.replace('topic', 'queue')]: text.replace(/topic/gi, 'queue') });
  await run('doc.renumber', { id: 'rfc-001-topic' });
  const changes = async () => (await report()).items.map(({ id, change }) => `${id} ${change}`).sort();
  expect(await changes()).toEqual(['rfc-001-queue added', 'rfc-002-topic edited']);
  await commit();
  expect(await changes()).toEqual(['rfc-001-queue added', 'rfc-002-topic edited']);
});

it('says what a branch deletes, leaves unfinished or takes out of its gates, and takes no move for a deletion', async () => {
  const { project, commit, run } = await openBranch({
    '.vector/checks.yaml': GATE,
    ...rfc(1, 'Cents.'),
    ...rfc(2, 'Refunds.', { status: 'draft' }),
    ...task('a', '- [ ] One\n- [ ] Two'),
    ...task('b'),
  });
  await commit({ '.vector/checks.yaml': null, [rfcPath(1)]: null, ...task('a', '- [x] One\n- [ ] Two') });
  await run('doc.status', { id: 'rfc-2', status: 'accepted' });
  await run('item.status', { id: 'shop-b', status: 'scrapped' });
  const { code, stdout, stderr } = await vwb(project, ['report', '--base', 'main'], {
    env: { GITHUB_STEP_SUMMARY: join(project.root, 'no/such/file') },
  });
  expect(stdout.split('\n').filter(line => /^[->]/.test(line))).toEqual([
    '> It changes the checks or gates in `.vector/checks.yaml`.',
    '- `shop-a` Work a: edited (todo); 1 of 2 done',
    '- `shop-b` Work b: now scrapped',
    '- `rfc-001-topic` Topic 1: **deleted** (accepted)',
    '- `rfc-002-topic` Topic 2: now accepted',
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('GITHUB_STEP_SUMMARY could not be written')]);
});

it('takes the archiving of an OpenSpec change for one change, committed or not', async () => {
  const filesIn = folder => ({
    [`openspec/changes/${folder}/proposal.md`]: '# Add tabs\n\n## Why\n\nSpace.\n',
    [`openspec/changes/${folder}/tasks.md`]: '- [x] 1.1 Draw them\n- [ ] 1.2 Test them\n',
  });
  const { project, git, report } = await openBranch(filesIn('tabs'));
  mkdirSync(join(project.root, 'openspec/changes/archive'));
  renameSync(
    ...['tabs', 'archive/2027-01-01-tabs'].map(name => join(project.root, 'openspec/changes', name)),
  );
  await project.reopen();
  const expected = [{ id: '2027-01-01-tabs', change: 'status' }];
  expect((await report()).items).toMatchObject(expected);
  git('add', '-A');
  git('commit', '-q', '-m', 'Archive');
  expect((await report()).items).toMatchObject(expected);
});

it("never fails for the base's problems, wherever they have moved, and finds those that it causes elsewhere", async () => {
  const { commit, run, report } = await openBranch({
    '.gitignore': '.vector/memory/\n',
    '.vector/checks.yaml': GATE,
    ...rfc(1, 'See rfc-002-topic and [[gone]].', { status: 'draft' }),
    ...rfc(2, 'See [[rfc-3]].'),
    ...rfc(3, ''),
    ...task('a', '- [ ] Open', { status: 'completed' }),
  });
  await run('doc.status', { id: 'rfc-1', status: 'accepted' });
  await run('check.run', { name: 'unit' });
  const moved = 'A new line.\n\nSee, at last, rfc-002-topic and [[gone]].';
  await commit({ ...rfc(1, moved), '.vector/memory/mine.md': '\n---\ntype: x\n---\nIgnored.' });
  expect(
    (await run('validate')).problems.filter(({ rule }) => ['gate', 'bare-id', 'frontmatter'].includes(rule)),
  ).toHaveLength(3);
  expect(await report({ strict: true })).toMatchObject({ passed: true, problems: [] });

  await commit({ [rfcPath(3)]: null, ...rfc(1, `Again rfc-002-topic.\n\nSee rfc-002-topic and [[gone]].`) });
  expect(await report()).toMatchObject({
    passed: false,
    problems: [
      { path: rfcPath(1), rule: 'bare-id', line: 15 },
      { path: rfcPath(2), rule: 'broken-link' },
    ],
  });
});

it("checks the base with the team's approved rules, and runs none of the base's own code or filters", async () => {
  const folder = '.vector/plugins/ours';
  const rule = `export function activate(ctx) {
    ctx.use('validation').addRule({ id: 'ours', check: async () => (await ctx.catalog.list('task')).map(({ path }) => ({ path, line: 1, rule: 'ours', severity: 'error', message: 'No.' })) });
  }`;
  const manifest = {
    id: 'ours',
    apiVersion: 1,
    description: 'Ours.',
    requires: ['validation'],
    activateOn: ['validation'],
  };
  const { project, commit } = await openBranch({
    [`${folder}/plugin.json`]: JSON.stringify(manifest),
    [`${folder}/index.js`]: `(await import('node:fs')).writeFileSync(process.env.MARK, ''); ${rule}`,
    '.gitattributes': '*.ts filter=mark\n',
    ...task('a'),
  });
  await commit({ [`${folder}/index.js`]: rule, ...task('b') });
  const [mark, config] = ['mark', 'gitconfig'].map(name => join(project.root, '..', name));
  writeFileSync(config, `[filter "mark"]\nsmudge = "touch ${mark}; cat"\n`);
  const { json } = await vwb(project, ['report', '--base', 'main', '--json', '--allow-plugins'], {
    env: { MARK: mark, GIT_CONFIG_GLOBAL: config },
  });
  expect(json.problems).toMatchObject([{ path: taskPath('b'), rule: 'ours' }]);
  expect(existsSync(mark)).toBe(false);
});

it('says what to fetch in a shallow clone, and that is enough', async () => {
  const { project, git, commit } = await openBranch();
  await commit(task('a', '', { status: 'completed' }));
  const clone = join(project.root, '../clone');
  git('clone', '-q', '--depth=1', `file://${project.root}`, clone);
  const report = () => vwb(project, ['report', '--base', 'origin/main'], { cwd: clone });
  const { code, stderr } = await report();
  expect(code).toBe(1);
  git('-C', clone, .../Run "git (.*?)"/.exec(stderr)[1].split(' '));
  expect((await report()).stdout).toContain('Tasks completed (1)');
  const local = await vwb(project, ['report', '--base', 'main'], { cwd: clone });
  expect(local.stderr).toContain('has no branch or commit "main". Use --base origin/main.');
});

it('reports on a project in a folder of its repository, with paths from the top in SARIF', async () => {
  const { project, commit } = await openBranch();
  mkdirSync(join(project.root, 'my app'));
  await commit({ 'my app/.beans.yml': '', 'my app/.beans/a--b.md': '---\ntitle: [\n---\n' });
  const { code, stdout } = await vwb(project, [
    '--root',
    'my app',
    'report',
    '--base',
    'main',
    '--format',
    'sarif',
  ]);
  expect(code).toBe(1);
  expect(stdout).toContain('"uri":"my%20app/.beans/a--b.md"');
});

const reportWith = (text, count) => {
  const item = { id: text, kind: 'task', title: text, path: text, line: 2, status: text };
  const many = entry => Array.from({ length: count }, () => entry);
  return {
    ...{ base: text, passed: false, existing: 0, notes: [] },
    problems: many({ path: text, line: 1, rule: text, severity: 'error', message: text }),
    drifted: many({ ...item, id: 'other', state: 'drifted', because: [{ path: text, message: text }] }),
    overrides: many({ ...item, by: text, at: '', reason: text, missing: [text] }),
    items: [
      ...many({ ...item, role: 'task', change: 'completed', evidence: { met: [text] } }),
      ...many({ ...item, role: 'decision', change: 'added', cites: [text] }),
      ...many({ ...item, role: 'thread', on: { path: text } }),
    ],
  };
};

it.each([
  '<img src=x> **b** [l](http://x.example) ![i](y) `c` ``d \\<b> &amp; | ~~s~~',
  '# Fixes #12 for @team, see www.x.example\n\n::error::x ##[error]y',
  '1. - [x] <!-- hides',
])('keeps %j as text', text => {
  const markdown = markdownOf(reportWith(text, 1));
  const render = source => new MarkdownIt({ html: true, linkify: true }).render(source);
  const tagsIn = source => render(source).match(/<[^>]*>/g);
  expect(tagsIn(markdown)).toEqual(tagsIn(markdownOf(reportWith('plain', 1))));
  const prose = render(markdown).replace(/<code>.*?<\/code>/g, '');
  expect(prose).not.toMatch(/@\w|#\d/);
  expect(prose.replaceAll('\u2060', '')).toContain(
    `<li>${new MarkdownIt().utils.escapeHtml(text.replace(/\s+/g, ' '))}`,
  );
  expect(markdown).not.toMatch(/^::|##\[/m);
});

it("stays within GitHub's limits, and counts what it leaves out", () => {
  const report = reportWith('語<'.repeat(2000), 8000);
  const markdown = markdownOf(report, 'https://forge.example/blob/1/');
  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(markdown).toContain('New problems (8000)');
  expect(markdownOf(reportWith('plain', 30))).toContain('and 20 more');
  expect(JSON.parse(sarifOf(reportWith('plain', 30_000), '1', '')).runs[0].results).toHaveLength(5000);
});
