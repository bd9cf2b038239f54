// Other tools' files, in the untidy forms that real repositories have them.
import { describe, expect, it } from 'vitest';
import { repositoryIn } from '../../support/git';
import { openProject } from '../../support/project';

async function open(files) {
  const project = await openProject({ files });
  const list = (input = {}) => project.run('item.list', input);
  return {
    project,
    list,
    phases: async kind => Object.fromEntries((await list({ kind })).map(({ id, phase }) => [id, phase])),
    ready: async () => (await list({ ready: true })).map(({ id }) => id),
    set: (id, status) => project.run('item.status', { id, status }),
    context: async (target, budget = 4000) => (await project.run('context.get', { target, budget })).text,
    problems: async () => (await project.run('validate', { fix: true })).problems,
  };
}

describe('ADRs', () => {
  const RECORDS = {
    'docs/adr/0001-queue.md':
      '# 1. Use a queue\r\n\r\nDate: 2021-08-26\r\n\r\n## Status\r\n\r\nAccepted\r\n\r\nAmended by [4. X](0004-d.md)\r\n',
    'docs/adr/0002-b.md': '# 7. B\n\n## Status\n\nSuperceded by [3. C](0003-c.md)\n\n## Context\n',
    'docs/adr/0003-c.md':
      '# C\n\n* Status: [accepted] <!-- optional -->\n* Date: [YYYY-MM-DD]\n\n## Context\n\nSee `src/a.ts` and `src/no.ts`.\n',
    'docs/adr/0004-d.md': '---\nstatus: "superseded by ADR-0003"\n---\n# D\n',
    'docs/adr/0005-e.md': '---\nnav_order: 5\n---\n# E\n\n```yaml\nstatus: rejected\n```\n',
    'docs/adr/0001-queue.png': 'An image',
    'docs/adr/0006-f': '# F\n\n- Status: on hold\n',
    'docs/adr/README.md': '# Index\n',
    'src/a.ts': '',
  };

  it('are read in each dialect', async () => {
    const { list, context } = await open(RECORDS);
    expect(
      (await list({ kind: 'adr' })).map(({ id, title, status, phase }) => [id, title, status, phase]),
    ).toEqual([
      ['adr-0001', 'Use a queue', 'Accepted', 'done'],
      ['adr-0002', 'B', 'Superceded', 'dropped'],
      ['adr-0003', 'C', 'accepted', 'done'],
      ['adr-0004', 'D', 'superseded', 'dropped'],
      ['adr-0005', 'E', null, 'done'],
      ['adr-0006', 'F', 'on hold', null],
    ]);
    expect((await list({ kind: 'note' })).map(({ id }) => id)).toEqual(['docs/adr/README.md']);
    for (const id of ['adr-2', 'adr-4']) expect(await context(id)).toMatch(/adr-0003.*supersedes it/);
    expect(await context('src/a.ts')).toContain('adr-0003');
  });

  it.each([
    ['docs/adr/0001-queue.md', 'Accepted', 'Deprecated'],
    ['docs/adr/0003-c.md', 'accepted', 'deprecated'],
    ['docs/adr/0004-d.md', 'superseded by ADR-0003', 'deprecated'],
    ['docs/adr/0006-f', 'on hold', 'deprecated'],
  ])('change only the status of %s', async (path, before, after) => {
    const { project, set } = await open(RECORDS);
    await set(path, 'deprecated');
    expect(project.read(path)).toBe(RECORDS[path].replace(before, after));
  });

  it.each([
    ['| Status | Rejected |\n| --- | --- |\n| Date | 2024 |', 'Rejected', 'Accepted'],
    ['| Fact | Value |\n| --- | --- |\n| **Status** | rejected |', 'rejected', 'accepted'],
    ['## Status: Rejected', 'Rejected', 'Accepted'],
    ['## Status\n\n❌ **Rejected** (2024-01-02)', 'Rejected', 'Accepted'],
    ['## Status\n\n**Status:** `Rejected`', 'Rejected', 'Accepted'],
    ['**Status** : Rejected ❌', 'Rejected', 'Accepted'],
    ['**Date:** 2024-01-02 · **Status:** Rejected · **By:** Ann', 'Rejected', 'Accepted'],
    ['Status: rejected | Date: 2024-01-02', 'rejected', 'accepted'],
    ['## Metadata\n\n- **Status**: Rejected\n\n## Context', 'Rejected', 'Accepted'],
    ['**Status**\nRejected', 'Rejected', 'Accepted'],
    ['**Status:**\n\nRejected', 'Rejected', 'Accepted'],
    ['## 1. Status\n\nRejected', 'Rejected', 'Accepted'],
  ])('have their status read and written in %j', async (body, before, after) => {
    const [path, text] = ['docs/adr/0001-a.md', `# A\n\n${body}\n`];
    const { project, list, set } = await open({ [path]: text });
    expect(await list()).toMatchObject([{ status: before, phase: 'dropped' }]);
    await set('adr-1', 'accepted');
    expect(project.read(path)).toBe(text.replace(before, after));
  });

  it.each([
    ['- Date: 2020-10-16', '- Status: deprecated\n- Date: 2020-10-16'],
    ['## Status\n\nPartly superseded by ADR 6', '## Status\n\nDeprecated'],
  ])('still read well when %j gets a status', async (before, after) => {
    const { project, set } = await open({ 'docs/adr/0001-a.md': `# A\n\n${before}\n` });
    await set('adr-1', 'deprecated');
    expect(project.read('docs/adr/0001-a.md')).toBe(`# A\n\n${after}\n`);
  });

  it('are superseded by a line that only names them, but not by one that names a part', async () => {
    const { context, phases } = await open({
      'adr/0001-a.md': '# A\n',
      'adr/0002-b.md': '# B\n',
      'adr/0003-c.md': '# C\n\n- **Supersedes:** ADR-0001\n- Supersedes ADR-0002 in part\n',
      'adr/0004-d.md': '# D\n\nStatus: accepted\nSuperseded by: ADR-3\n',
    });
    expect(await context('adr-1')).toMatch(/adr-0003.*supersedes it/);
    expect(await context('adr-2')).not.toMatch(/supersedes it/);
    expect(await phases('adr')).toMatchObject({ 'adr-0004': 'dropped' });
  });

  it.each([
    [
      '# ADR-0009: A\n\n| Field | Value |\n|---|---|\n| Status | Accepted |',
      '# ADR-0010: B\n\n| Field | Value |\n| --- | --- |\n| Status | Proposed |\n| Date | DATE |',
    ],
    [
      '# A\n\n| Status | accepted |\n|---|---|',
      '# B\n\n| Status | proposed |\n| --- | --- |\n| Date | DATE |',
    ],
    ['# 009 — A\n\n**Status:** Accepted', '# 010 — B\n\n**Status:** Proposed\n\n**Date:** DATE'],
    ['# ADR 9: A\n\n- **Status**: Accepted', '# ADR 10: B\n\n- **Status**: Proposed\n- **Date**: DATE'],
  ])("get a new record in a team's own dialect, %j", async (head, expected) => {
    const { project, list } = await open({ 'adr/0009-a.md': `${head}\n\n## Context\n\nWhy.\n` });
    const { path } = await project.run('adr.create', { title: 'B' });
    expect(project.read(path).replace(/\d{4}-\d\d-\d\d/, 'DATE')).toBe(
      `${expected}\n\n## Context\n\n## Decision\n\n## Consequences\n`,
    );
    expect(await list({ phase: 'open' })).toMatchObject([{ id: 'adr-0010', title: 'B' }]);
  });

  it.each([
    [
      '.adr-dir',
      'arch/records\n',
      'arch/records/009_a.md',
      '# 9. A\n\n## Status\n\nAccepted\n',
      /^arch.records.010_cap_at_10.md$/,
      /^# 10\. Cap at \$10\n\nDate: .*\n\n## Status\n\nProposed\n/,
    ],
    [
      'README.md',
      '',
      'docs/decisions/0002-a.md',
      '---\nstatus: accepted\n---\n# A\n',
      /0003-cap-at-10.md$/,
      /^---\nstatus: proposed\ndate: .*\n---\n\n# Cap/,
    ],
    [
      '.log4brains.yml',
      'project:\n  adrFolder: ./log\n',
      'log/20201016-a.md',
      '# A\n\n- Status: accepted\n',
      /^log.20\d{6}-cap-at-10.md$/,
      /^# Cap at \$10\n\n- Status: proposed\n/,
    ],
  ])('get a new record like the others, found by %s', async (config, text, path, record, name, start) => {
    const { project, list } = await open({ [config]: text, [path]: record });
    const created = await project.run('adr.create', { title: 'Cap at $10' });
    expect([created.path, project.read(created.path)]).toEqual([
      expect.stringMatching(name),
      expect.stringMatching(start),
    ]);
    expect((await list({ kind: 'adr', phase: 'open' })).map(({ title }) => title)).toEqual(['Cap at $10']);
  });
});

describe('Kiro', () => {
  const TASKS = '.kiro/specs/login/tasks.md';
  const filler = 'Words that only fill the page. '.repeat(60);
  const FILES = {
    '.kiro/specs/login/requirements.md': `# Requirements Document\n\n${[1, 2, 3, 4].map(n => `### Requirement ${n}: Part\n\n1. Criterion ${n}.1\n\n${n % 2 ? filler : ''}\n`).join('\n')}`,
    '.kiro/specs/login/design.md': '# Design\n\nUse a session table.\n',
    '.kiro/steering/tech.md': '# Tech\n\nNever log a password.\n',
    [TASKS]:
      '\uFEFF# Plan\r\n\r\n- [-] 1. Storage\r\n- [x] 1.1 Table\r\n- [ ] 1.2 Repository\r\n  - A detail\r\n\r\n\r\n  - _需求：2.1, 4.1_\r\n- [ ]* 1.3 Test it\r\n- [~] 2. Form\r\n\r\n```\r\n- [ ] 3. Example\r\n```\r\n',
  };

  it('takes the hierarchy from the numbers, and leaves optional tasks out of the progress', async () => {
    const { list, phases } = await open(FILES);
    expect(await phases('kiro-task')).toEqual({
      'login/1': 'active',
      'login/1.1': 'done',
      'login/1.2': 'open',
      'login/1.3': 'open',
      'login/2': 'open',
    });
    expect(await list({ kind: 'kiro' })).toMatchObject([
      { id: 'login', phase: 'active', progress: { done: 1, total: 4 } },
    ]);
    expect((await list({ kind: 'kiro-task' }))[0]).toMatchObject({
      title: 'Storage',
      line: 3,
      progress: { done: 1, total: 2 },
    });
  });

  it('changes one mark, wherever the line has moved, and the spec follows', async () => {
    const { project, set, list } = await open(FILES);
    await list();
    const moved = FILES[TASKS].replace('# Plan', '# Plan\r\n\r\nA new line.');
    await project.write({ [TASKS]: moved });
    await set('login/1.3', 'active');
    await set('login/1.2', 'done');
    expect(project.read(TASKS)).toBe(moved.replace('[ ]* 1.3', '[-]* 1.3').replace('[ ] 1.2', '[x] 1.2'));
    expect((await list({ kind: 'kiro' }))[0].progress).toEqual({ done: 2, total: 4 });
  });

  it('gives an agent the cited requirements, the plan and the rules, within the budget', async () => {
    const text = await (await open(FILES)).context('login/1.2', 600);
    for (const part of ['A detail', 'Criterion 2.1', 'Criterion 4.1', 'session table', 'Never log'])
      expect(text).toContain(part);
    expect(text).not.toContain('Criterion 3.1');
  });

  it('is gated, drifts with its requirements, and lists a repeated id twice', async () => {
    const gate = 'gates:\n  - { kind: task, status: completed, require: [checklist] }\n';
    const { project, set, list, problems } = await open({ ...FILES, '.vector/checks.yaml': gate });
    const { commit } = repositoryIn(project.root);
    commit({});
    await expect(set('login/1', 'done')).rejects.toThrow('1 of 2 unticked');
    commit({ '.kiro/specs/login/requirements.md': `${FILES['.kiro/specs/login/requirements.md']}More.\n` });
    await project.write({});
    expect((await project.run('drift.list')).map(({ id }) => id)).toEqual(['login/1.2']);
    await project.write({ [TASKS]: `${FILES[TASKS]}\n- [x] 2. Form\n` });
    expect((await list()).filter(({ id }) => id === 'login/2')).toHaveLength(2);
    await expect(set('login/2', 'open')).rejects.toMatchObject({ code: 'ambiguous' });
    expect(await problems()).toMatchObject([{ rule: 'duplicate-id', severity: 'warning' }]);
  });
});

it('runs the phases of Spec Kit in order, and ticks as the file does', async () => {
  const path = 'specs/001-pay/tasks.md';
  const tasks =
    '## Phase 1: Setup\n\n- [P] tasks run in parallel\n- [X] T001 Init\n- [ ] T002 [P] Model\n\n## Phase 2: Story\n\n- [ ] T003 [US2] Service\n- [ ] T003b Route (depends on T003)\n';
  const { project, ready, set, context, list } = await open({
    'specs/001-pay/spec.md':
      '# Feature Specification: Pay\n\n**Status**: Draft  \n\n### User Story 1 - A\n\nFirst.\n\n### User Story 2 - B\n\nSecond.\n',
    'specs/001-pay/checklists/requirements.md': '- [ ] CHK001 Clear\n',
    '.specify/templates/tasks-template.md': '- [ ] T001 Example\n',
    '.specify/memory/constitution.md': '# Rules\n\nTests first.\n',
    [path]: tasks,
  });
  expect(await list({ kind: 'spec-kit' })).toMatchObject([
    { title: 'Pay', phase: 'active', progress: { done: 1, total: 4 } },
  ]);
  expect(await ready()).toEqual(['001-pay/T002']);
  await set('001-pay/T002', 'done');
  expect([await ready(), project.read(path)]).toEqual([
    ['001-pay/T003'],
    tasks.replace('[ ] T002', '[X] T002'),
  ]);
  expect(await context('001-pay/T003')).toMatch(/Second\.[^]*First\.[^]*Tests first/);
});

it("links OpenSpec's deltas to their capability, and offers no archived task", async () => {
  const { project, ready, phases, context } = await open({
    'openspec/specs/auth/login/spec.md': '# login Specification\n',
    'openspec/changes/add-otp/proposal.md': '## Why\n\nPasswords leak.\n',
    'openspec/changes/add-otp/tasks.md': '## 1. Code\n\n+ [ ] 1.1 Send it\n  - [ ] Write tests\n',
    'openspec/changes/add-otp/specs/auth/login/spec.md': '## ADDED Requirements\n\nSix digits.\n',
    'openspec/changes/old-archive/proposal.md': '',
    'openspec/changes/archive/2025-01-01-x/tasks.md': '- [ ] 1.1 Left\n',
  });
  expect(await phases('openspec-change')).toEqual({
    'add-otp': 'open',
    'old-archive': 'open',
    '2025-01-01-x': 'done',
  });
  expect(await ready()).toEqual(['add-otp/1.1', 'add-otp/1.1-write-tests']);
  expect(await context('add-otp/1.1')).toMatch(/Passwords leak[^]*Six digits/);
  expect(JSON.stringify(await project.run('links', { id: 'auth/login' }))).toContain(
    'add-otp/specs/auth/login/spec.md',
  );
});

it("counts an OpenSpec change's fenced and hidden boxes, and offers none of them as a task", async () => {
  const { list } = await open({
    'openspec/changes/otp/tasks.md': '- [x] 1.1 A\n\n```\n- [ ] 1.2 B\n```\n\n<!--\n- [x] 1.3 C\n-->\n',
  });
  expect(await list({ kind: 'openspec-change' })).toMatchObject([
    { phase: 'active', progress: { done: 2, total: 3 } },
  ]);
  expect(await list({ kind: 'openspec-task' })).toMatchObject([{ id: 'otp/1.1' }]);
});

it("goes by Backlog.md's config, and runs none of its commands", async () => {
  const task = (id, status, more = '') =>
    `---\nid: ${id}\ntitle: >-\n  Work\nstatus: ${status}\ncreated_date: '2026-01-01'\n${more}---\n\n- [ ] #1 Works\n`;
  const first = task('BACK-01', 'To do', 'assignee: [@me]\nonStatusChange: touch ran\n');
  const { project, phases, ready, set, problems } = await open({
    'backlog.config.yml':
      'backlog_directory: work\ntask_prefix: back\nstatuses: ["To Do", "Testing", "Shipped"]\n',
    'work/tasks/back-1 - Work.md': first,
    'work/tasks/back-2 - Work.md': task('back-2', 'To Do', 'dependencies:\n  - task-1\n'),
    'work/tasks/back-3 - Work.md': task('back-3', "Won't Do"),
    'work/tasks/readme.md': '# Tasks\n',
    'work/archive/tasks/back-1 - Old.md': task('back-01', 'To Do'),
  });
  expect(await phases('backlog-task')).toEqual({
    'BACK-01': 'open',
    'back-01': 'dropped',
    'back-2': 'open',
    'back-3': 'dropped',
  });
  expect(await ready()).toEqual(['BACK-01']);
  await set('back-1', 'done');
  const written = project.read('work/tasks/back-1 - Work.md');
  expect(written.replace(/(?<=01'\n)updated_date: '\d{4}-\d\d-\d\d \d\d:\d\d'\n/, '')).toBe(
    first.replace('To do', 'Shipped'),
  );
  expect([written.includes('updated_date'), await ready(), await problems()]).toEqual([true, ['back-2'], []]);
  expect(() => project.read('ran')).toThrow();
});

it("leaves Backlog.md's drafts alone, and quotes a first date", async () => {
  const text = '---\nstatus: To Do\n---\n';
  const { project, set } = await open({
    'backlog/config.yml': '',
    'backlog/drafts/draft-1 - A.md': text,
    'backlog/tasks/task-1 - A.md': text,
  });
  await expect(set('draft-1', 'done')).rejects.toThrow('drafts folder');
  await set('task-1', 'done');
  expect(project.read('backlog/drafts/draft-1 - A.md')).toBe(text);
  expect(project.read('backlog/tasks/task-1 - A.md')).toMatch(/^updated_date: '[\d :-]+'$/m);
});

it('takes a task number in brackets, and names the file that repeats one', async () => {
  const { ready, set } = await open({
    'specs/001-a/tasks.md': '- [ ] [T001] [P] A\n- [x] T002 B\n- [x] T002 C\n',
  });
  expect(await ready()).toEqual(['001-a/T001']);
  await expect(set('001-a/T002', 'open')).rejects.toThrow('2 items in specs/001-a/tasks.md');
});

it('reads beads, loses one issue to one bad line, and writes nothing', async () => {
  const waits = { depends_on_id: 'web-a', type: 'blocks' };
  const lines = [
    { id: 'web-a', title: 'A', status: 'in_progress', description: 'Retry twice.' },
    { id: 'web-b', title: 'B', status: 'open', dependencies: [waits] },
    { id: 'web-c', title: 'C', status: 'open', dependencies: [{ ...waits, type: 'related' }] },
    { id: 'web-d', status: 'tombstone' },
    { _type: 'memory', id: 'm' },
  ];
  const { project, phases, ready, set, problems } = await open({
    '.beads/issues.jsonl': `{"id":\n${lines.map(line => JSON.stringify(line)).join('\n')}`,
  });
  expect([await phases('beads-task'), await ready()]).toEqual([
    { 'web-a': 'active', 'web-b': 'open', 'web-c': 'open' },
    ['web-c'],
  ]);
  expect((await project.run('item.show', { id: 'web-a' })).content).toBe('# A\n\nRetry twice.');
  await expect(set('web-c', 'done')).rejects.toMatchObject({ code: 'no-status' });
  expect(await problems()).toMatchObject([{ line: 1, severity: 'warning' }]);
});

it('lets an open task go on blocking, though a closed one has its id', async () => {
  const lines = [
    { id: 'web-1', title: 'A', status: 'open', dependencies: [{ depends_on_id: 'web-2', type: 'blocks' }] },
    { id: 'web-2', title: 'B', status: 'open' },
    { id: 'web-2', title: 'B', status: 'closed' },
  ];
  const { ready } = await open({ '.beads/issues.jsonl': lines.map(line => JSON.stringify(line)).join('\n') });
  expect(await ready()).toEqual(['web-2']);
});

it("reads a tool's folder although .gitignore names it", async () => {
  const { project, ready, set } = await open({
    '.gitignore': '.kiro/\n',
    '.kiro/specs/pay/tasks.md': '- [ ] 1. Charge\n',
  });
  expect(await ready()).toEqual(['pay/1']);
  await set('pay/1', 'done');
  expect(project.read('.kiro/specs/pay/tasks.md')).toBe('- [x] 1. Charge\n');
});

describe('notes', () => {
  it('follow a file that is put among governed documents', async () => {
    const { project, list } = await open({
      '.vector/document-types.yaml': 'document-types:\n  memo: { layout: directory, code-width: 3 }\n',
      'doc/memo/memo-001-a.md': '# A\n',
    });
    const paths = async () => (await list()).map(({ path }) => path).sort();
    expect(await paths()).toEqual(['doc/memo/memo-001-a.md']);
    await project.write({ 'doc/memo/README.md': '# Memos\n' });
    expect(await paths()).toEqual(['doc/memo/README.md', 'doc/memo/memo-001-a.md']);
  });

  it('are the Markdown that git does not ignore and nothing else has, and follow the settings', async () => {
    const { project, list, set } = await open({
      'README.md': '# Shop\n',
      'out/a.md': '',
      'vendor/b.md': '',
      '.hidden/c.md': '',
      '.gitignore': 'out/\n',
      'rfcs/one.md': '---\nstatus: Idea\n---\n# One\n',
      '.vector/workbench.yaml':
        'plugins:\n  notes:\n    exclude: [vendor/]\n    folders:\n      - { path: rfcs, role: decision, statuses: { idea: open, agreed: done } }\n',
    });
    expect((await list()).map(({ id, role, phase }) => [id, role, phase])).toEqual([
      ['README.md', 'note', null],
      ['rfcs/one.md', 'decision', 'open'],
    ]);
    await set('rfcs/one.md', 'done');
    expect(project.read('rfcs/one.md')).toContain('status: agreed');
    await project.write({ '.gitignore': '' });
    expect((await list()).map(({ id }) => id)).toContain('out/a.md');
  });

  it('have their HTML links and images checked, outside comments and code', async () => {
    const { problems } = await open({
      'README.md': [
        '<p align="center">',
        '  <img src="logo.png"> <img width="9" src="gone.png">',
        '  <a href="docs/gone.md">Docs</a> <a href="https://example.org">Site</a>',
        '</p>',
        '',
        'Not `<img src="a.png">`, <!-- <img src="b.png"> --> or <img src="{{ site.url }}/c.png">.',
      ].join('\n'),
      'logo.png': '',
    });
    expect((await problems()).map(({ line, message }) => [line, message])).toEqual([
      [2, 'The image "./gone.png" does not exist.'],
      [3, 'The link to "./docs/gone.md" is broken.'],
    ]);
  });

  it('have their fences checked, as ADRs do, again after an edit', async () => {
    const fence = body => `# A\n\n\`\`\`vector-open-doc\n${body}\n\`\`\`\n`;
    const { project, problems } = await open({
      'a.md': fence('label: "Open'),
      'docs/adr/0001-a.md': '# 1. A\n\n~~~vector-query\nkind: nte\n~~~\n',
    });
    const found = async () =>
      (await problems()).map(({ path, line, severity, message }) => `${path}:${line} ${severity} ${message}`);
    expect(await found()).toEqual([
      expect.stringMatching(/^a.md:4 warning .*never closed/),
      expect.stringMatching(/^docs.adr.0001-a.md:4 warning .*Did you mean "note"/),
    ]);
    await project.write({ 'a.md': fence('label: Open\ndoc: gone.md'), 'docs/adr/0001-a.md': '# 1. A\n' });
    expect(await found()).toEqual([expect.stringMatching(/^a.md:5 warning .*no such document/)]);
  });

  it('are linked by path from any folder, and by a file name that only one has', async () => {
    const { project, problems } = await open({
      'wiki/Set up.md': '# Set up\n',
      'wiki/a.md': '[[set up]]\n[x](Set%20up.md#set-up)\n[[readme]]\n[[src]]\n[x](other/Set%20up.txt)\n',
      'b.md': '[x](wiki/Set%20up.md)\n[x](Set%20up.md)\n',
      'wiki/README.md': '',
      'README.md': '',
      'wiki/src.md': '',
      'wiki/other/Set up.txt': '',
      'src/a.ts': '',
    });
    const incoming = async target =>
      (await project.run('links', { id: target })).incoming.map(({ path, line }) => `${path}:${line}`);
    expect(await incoming('wiki/Set up.md')).toEqual(['b.md:1', 'wiki/a.md:1', 'wiki/a.md:2']);
    expect(await incoming('wiki/src.md')).toEqual([]);
    expect((await problems()).map(({ path, line }) => `${path}:${line}`)).toEqual(['b.md:2', 'wiki/a.md:3']);
  });

  it('wait for what their frontmatter says blocks them', async () => {
    const { ready } = await open({
      'todo/a.md': '---\nblocked_by:\n  - todo/b.md\nsee: todo/c.md\n---\n',
      'todo/b.md': '---\nsee: todo/c.md\n---\n',
      'todo/c.md': '',
      '.vector/workbench.yaml': 'plugins: { notes: { folders: [{ path: todo, role: task }] } }\n',
    });
    expect(await ready()).toEqual(['todo/b.md', 'todo/c.md']);
  });

  it('raise one short warning for many odd files, and are never repaired', async () => {
    const names = [1, 2, 3, 4, 5];
    const dead = '\uFEFF[[a.md]]\r\n';
    const { project, problems } = await open(
      Object.fromEntries(
        names.flatMap(n => [
          [`bad${n}.md`, Buffer.from([0xff])],
          [`dead${n}.md`, dead],
        ]),
      ),
    );
    expect((await problems()).map(({ severity, rule }) => `${severity} ${rule}`)).toEqual([
      'warning bad-encoding',
      'warning broken-link',
    ]);
    expect(project.read('dead1.md')).toBe(dead);
  });
});

it("points from a task command to the item commands, for another tool's task", async () => {
  const { project } = await open({ '.kiro/specs/pay/tasks.md': '- [ ] 1. Charge\n' });
  await expect(project.run('task.show', { ids: ['pay/1'] })).rejects.toThrow('vwb item show');
  await expect(project.run('task.show', { ids: ['pay/2'] })).rejects.toThrow('There is no task');
});

it("finds another tool's task by a query and by search", async () => {
  const { project } = await open({
    '.kiro/specs/pay/tasks.md': '- [x] 1. Charge\n- [ ] 2. Refund\n',
    'a.md': '```vector-query\nkind: kiro-task\nphase: open\n```\n',
  });
  const { html } = await project.render('a.md');
  expect([html.includes('Refund'), html.includes('Charge')]).toEqual([true, false]);
  expect(await project.run('catalog.search', { query: 'refund', kind: 'kiro-task' })).toMatchObject([
    { id: 'pay/2' },
  ]);
});

it('says in init and doctor what it found', async () => {
  const { project } = await open({ 'doc/adr/0001-a.md': '# 1. A\n', 'README.md': '' });
  expect(JSON.stringify((await project.run('doctor')).passed)).toContain('Found 1 ADR and 1 note');
  expect(JSON.stringify(await project.run('doctor'))).not.toContain('neither');
  expect((await project.run('init')).notes.join()).toContain('1 ADR and 1 note');
});
