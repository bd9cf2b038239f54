import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parseReview } from '../../plugins/review/format';
import { takeDecision } from '../../plugins/workflows/runs/decisions';
import { setUserConfig } from '../../src/api';
import { FileService } from '../../src/core/files/file-service';
import { writeFiles } from '../../src/testing/fixtures';
import { REVIEW, openLoop, rfc, rfcPath } from '../support/loop';
import { vwb } from '../support/programs';
import { openProject } from '../support/project';
import {
  DOCUMENT,
  GATE_RECORD,
  MEMORY,
  REGISTRY,
  RUN,
  SAMPLES,
  TASK,
  WORKFLOW,
  json,
  treeOf,
} from './support';

const conflicted = (ours, theirs = ours) => `<<<<<<< HEAD\n${ours}=======\n${theirs}>>>>>>> work\n`;

const HARMLESS = {
  'a BOM, CRLF and no final line break': text => `\uFEFF${text.trimEnd().replaceAll('\n', '\r\n')}`,
};
const REFUSED = {
  'UTF-16': [text => Buffer.from(`\uFEFF${text}`, 'utf16le'), /not valid UTF-8/],
  'big-endian UTF-16 without a BOM': [text => Buffer.from(text, 'utf16le').swap16(), /not valid UTF-8/],
  'Windows-1252': [text => Buffer.from(text, 'latin1'), /not valid UTF-8/],
  'CR alone': [text => text.replaceAll('\n', '\r'), /CR alone/],
  'a conflict in its second line': [
    text => text.replace(/(?<=\n).*\n/, line => conflicted(line)),
    /merge conflict/,
  ],
  'a conflict as a whole': [text => conflicted(text), /merge conflict/],
};

const status = ['workflow.status', { run: 'run-1' }];
/** By file: what shows its content, and what edits it. Validation is asked about all of them. */
const USES = {
  [DOCUMENT]: [['doc.list'], ['doc.status', { id: 'rfc-001-topic', status: 'accepted' }]],
  [TASK]: [['task.list'], ['task.update', { id: 'shop-aaaa', title: 'Changed' }]],
  [MEMORY]: [['memory.list'], ['memory.archive', { id: 'rounding' }]],
  [REVIEW]: [
    ['review.export', { id: 'work_main' }],
    ['review.reply', { id: 'work_main', thread: 't1', body: 'Yes' }],
  ],
  [REGISTRY]: [['review.list']],
  [WORKFLOW]: [['workflow.list']],
  [GATE_RECORD]: [['gate.show', { id: 'shop-bbbb' }]],
  [`${RUN}/run.json`]: [status],
  [`${RUN}/tasks.jsonl`]: [status],
  '.beans.yml': [['task.list']],
  '.vector/document-types.yaml': [['doc.list'], ['doc.create-type', { name: 'note', layout: 'directory' }]],
  '.vector/workbench.yaml': [['doc.list'], ['plugin.disable', { id: 'tags' }]],
  '.vector/checks.yaml': [['check.list']],
  '.vector/packages.yaml': [
    ['doc.list'],
    ['package.add', { package: 'more', source: 'file', location: 'more' }],
  ],
};

it.each(Object.keys(SAMPLES).filter(path => /[Cc]afé/.test(SAMPLES[path])))(
  '%s reads the same however it was saved, or names the cause and keeps its bytes',
  async path => {
    const { project } = await openLoop(SAMPLES);
    const [read, edit] = USES[path] ?? [];
    const attempt = use => project.run(...use).catch(error => ({ refusal: error.message }));
    async function outcome(content) {
      writeFiles(project.root, { [path]: content });
      await project.reopen();
      const { problems } = await project.run('validate');
      const shown = read && (await attempt(read));
      return {
        said: [
          ...problems.filter(({ rule }) => rule !== 'encoding').map(p => `${p.path}: ${p.message}`),
          ...(shown?.refusal ? [shown.refusal] : []),
        ],
        shown: JSON.stringify(shown, (key, value) => (key === 'etag' ? undefined : value)),
      };
    }
    const clean = await outcome(SAMPLES[path]);
    expect(clean.said).toEqual([]);
    for (const [name, save] of Object.entries(HARMLESS))
      expect.soft(await outcome(save(SAMPLES[path])), name).toEqual(clean);
    for (const [name, [save, cause]] of Object.entries(REFUSED)) {
      // These are never edited in place, and to JSON and HTML a CR is white space.
      if (name === 'CR alone' && /^\.vector\/(runs|plugins)\//.test(path)) continue;
      const { said } = await outcome(save(SAMPLES[path]));
      expect.soft(said.join(), name).not.toContain('The rule "');
      expect.soft(said.filter(line => line.includes(path.split('/').at(-1))).join('\n'), name).toMatch(cause);
      if (!edit) continue;
      const before = treeOf(project.root);
      expect.soft((await attempt(edit)).refusal, `editing ${name}`).toMatch(cause);
      expect(treeOf(project.root), name).toEqual(before);
    }
  },
);

it('reports a conflict in a body at its line, and only warns of one in a code block', async () => {
  const body = conflicted('Ours.\n', 'Theirs.\n');
  const { run } = await openLoop({
    ...SAMPLES,
    [DOCUMENT]: null,
    ...rfc(1, body),
    ...rfc(2, `\`\`\`\n${body}\`\`\``),
    ...rfc(3, `A heading\n=======\n\n${body.replace(/^/gm, '    ')}`),
    [TASK]: SAMPLES[TASK] + body,
    [MEMORY]: SAMPLES[MEMORY] + body,
  });
  const found = (await run('validate')).problems.map(({ path, line, rule, severity }) => [
    path,
    line,
    rule,
    severity,
  ]);
  expect(found).toEqual([
    [TASK, 10, 'merge-conflict', 'error'],
    [MEMORY, 7, 'merge-conflict', 'error'],
    [rfcPath(1), 15, 'merge-conflict', 'error'],
    [rfcPath(2), 16, 'merge-conflict', 'warning'],
  ]);
});

it.each([
  ['cut short', '{"id":"b","sta\n{"id":"b","status":"skipped"}\n', /tasks.jsonl:2: This line is not/],
  ['without a status', '{"id":"b"}\n', /tasks.jsonl:2: This line is not/],
  ['in Windows-1252', '{"id":"b","status":"failed","title":"\xe9"}', /tasks.jsonl(:1)?: .*not valid UTF-8/],
])("reports a run's journal with a later line that is %s", async (name, rest, cause) => {
  const journal = Buffer.from(`{"id":"a","status":"failed"}\n${rest}`, 'latin1');
  const project = await openProject({ files: { ...SAMPLES, [`${RUN}/tasks.jsonl`]: journal } });
  await expect(project.run(...status)).rejects.toThrow(cause);
  await project.run('workflow.runs');
  expect(project.messages).toEqual([expect.stringMatching(cause)]);
  expect((await project.run('validate')).problems).toMatchObject([
    { line: name === 'in Windows-1252' ? 1 : 2, severity: 'warning' },
  ]);
});

it('passes over the line that a killed run tore, also once the run is cancelled', async () => {
  const project = await openProject({
    files: {
      [`${RUN}/run.json`]: json({ title: 'Ship', status: 'running', startedAt: 1 }),
      [`${RUN}/tasks.jsonl`]: Buffer.from('{"id":"a","status":"running"}\n{"title":"é').subarray(0, -1),
    },
  });
  expect((await project.run(...status)).tasks).toEqual([{ id: 'a', status: 'pending' }]);
  await project.run('workflow.cancel', { run: 'run-1' });
  expect((await project.run(...status)).tasks).toEqual([{ id: 'a', status: 'cancelled' }]);
});

it.each([
  ['with git', { 'build/copy.mimir-workflow': '{}', '.gitignore': 'build\n' }],
  ['without git', undefined],
])('names the workflows that it does not list, %s', async (_name, ignored) => {
  const stray = 'notes/plans/café.mimir-workflow';
  const files = { ...SAMPLES, ...ignored, [stray]: SAMPLES[WORKFLOW] };
  const project = ignored ? (await openLoop(files)).project : await openProject({ files });
  expect((await project.run('validate')).problems).toMatchObject([
    { path: stray, rule: 'workflow-unlisted' },
  ]);
  await project.write({ [WORKFLOW]: Buffer.from(SAMPLES[WORKFLOW], 'latin1') });
  expect(await project.run('workflow.list')).toEqual([]);
  expect(project.messages.join()).toMatch(
    /ship.json:1: .*UTF-8.*café.mimir-workflow:1: .*Add "notes\/plans"/,
  );
  await project.write({ '.vector/workbench.yaml': 'plugins:\n  workflows: { folders: [notes/plans] }\n' });
  expect(await project.run('workflow.list')).toMatchObject([{ path: stray, valid: true }]);
  expect((await project.run('validate')).problems).toMatchObject([{ path: WORKFLOW }]);
});

it.each([
  ['.vector/document-types.yaml', 'a no-break space', text => text.replace('layout: ', 'layout:\u00a0'), 9],
  ['.vector/checks.yaml', 'a no-break space', text => text.replace('  unit', '\u00a0\u00a0unit'), 2],
  ['.vector/agents.yaml', 'a Markdown code fence', text => `\`\`\`yaml\n${text}\`\`\`\n`, 1],
  [REVIEW, "token '`'", text => `\`\`\`json\n${text}\`\`\`\n`, 1],
  [REVIEW, 'comments', text => text.replace('  "source', '  // Ours\n$&'), 3],
  [REGISTRY, 'comma', text => text.replace('"work_main"', '$&,'), 8],
  [GATE_RECORD, "token 'N'", text => text.replace('"Reviewer"', 'NaN'), 5],
])('blames only %s for what was pasted into it (%s), at its line', async (path, cause, paste, line) => {
  const project = await openProject({ files: { ...SAMPLES, [path]: paste(SAMPLES[path]) } });
  const errors = (await project.run('validate')).problems.filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([{ path, line, message: expect.stringContaining(cause) }]);
});

it("reads a thread's number and lines when they are quoted", () => {
  const threads = [{ seq: '7', startLine: '9', endLine: '10' }];
  expect(parseReview(json({ version: '2', seqCounter: '8', threads }), REVIEW)).toMatchObject({
    version: 2,
    seqCounter: 8,
    threads: [{ seq: 7, startLine: 9, endLine: 10 }],
  });
});

it('names a registry of reviews that has another shape, and does not write over it', async () => {
  const registry = json({ reviews: { work_main: {} } });
  const { project, run } = await openLoop({ ...SAMPLES, [REGISTRY]: registry });
  expect(await run('review.list')).toHaveLength(1);
  expect(project.messages).toEqual([`${REGISTRY}:1: "reviews" must be a list of objects.`]);
  await expect(run('review.delete', { id: 'work_main', force: true })).rejects.toThrow('must be a list');
  expect(project.read(REGISTRY)).toBe(registry);
});

it('names a conflict among memories that are imported', async () => {
  const project = await openProject({ files: { 'm.jsonl': conflicted('{"content":"Round down."}\n') } });
  const { problems } = await project.run('memory.import', { file: 'm.jsonl' });
  expect(problems[0]).toMatchObject({ line: 1, message: expect.stringContaining('merge conflict') });
});

it("names a memory's misplaced frontmatter, and puts no second one above it", async () => {
  const { run } = await openLoop({ ...SAMPLES, [MEMORY]: `\n${SAMPLES[MEMORY]}` });
  expect((await run('validate')).problems).toMatchObject([{ path: MEMORY, rule: 'frontmatter' }]);
  await expect(run('memory.archive', { id: 'rounding' })).rejects.toThrow(/must start on the first line/);
});

it("keeps a gate's record that is in conflict, with the overrides in it", async () => {
  const { project, run } = await openLoop({ ...SAMPLES, [GATE_RECORD]: conflicted(SAMPLES[GATE_RECORD]) });
  await run('validate', { fix: true });
  expect(project.read(GATE_RECORD)).toBe(conflicted(SAMPLES[GATE_RECORD]));
});

it("refuses a task's body that is not UTF-8, from a file or a pipe", async () => {
  const { project } = await openLoop(SAMPLES);
  const body = Buffer.from('A café', 'latin1');
  writeFileSync(join(project.root, 'body.txt'), body);
  for (const flags of [
    ['--body-file', 'body.txt'],
    ['--body', '-'],
  ])
    expect((await vwb(project, ['task', 'create', 'New', ...flags], { stdin: body })).stderr).toMatch(
      /not valid UTF-8/,
    );
});

it("names a conflict in an agent's MCP settings, and leaves them alone", async () => {
  const { project, run } = await openLoop({ '.mcp.json': conflicted('{}\n') });
  await expect(run('agent.register', { clis: ['claude'] })).rejects.toThrow('.mcp.json:1: A merge conflict');
  expect(project.read('.mcp.json')).toBe(conflicted('{}\n'));
});

it("refuses the user's own settings in Windows-1252, and keeps their bytes", async () => {
  const { project } = await openLoop();
  const facts = project.workbench.host.project;
  writeFiles(facts.userFolder, { 'config.yaml': Buffer.from('# Café\n', 'latin1') });
  const files = project.workbench.get(FileService);
  await expect(setUserConfig({ project: facts, files }, ['a', 'b'], 'c')).rejects.toThrow(/not valid UTF-8/);
  expect(treeOf(facts.userFolder)).toEqual({ 'config.yaml': '# Café\n' });
});

it('reads False as a boolean where one is wanted, and as written elsewhere', async () => {
  const { run } = await openLoop({
    '.vector/workbench.yaml': 'plugins:\n  tags: False\n  search: { enabled: TRUE }\n',
    '.vector/checks.yaml': 'checks:\n  unit: { run: True }\n',
  });
  await expect(run('tag.list')).rejects.toThrow(/off/);
  expect(JSON.stringify(await run('check.list'))).toContain('"True"');
});

it.each([{ approved: 'false' }, {}])('takes the decision %j for no answer, and keeps it', content => {
  const folder = { path: RUN, has: () => true, readJson: () => content, remove: expect.unreachable };
  expect(() => takeDecision(folder as never, 0)).toThrow(/decision-0.json.*true or false/);
});
