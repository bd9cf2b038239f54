import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { drawingOf } from '../../plugins/workflow-studio/model/drawing';
import { readWorkflow } from '../../plugins/workflows/contract';
import { writeFiles } from '../../src/testing/fixtures';
import { treeOf } from '../robustness/support';
import { repositoryIn } from '../support/git';
import { openProject } from '../support/project';
import { SAMPLE, STARTER } from './sample';

const RUNS = {
  rejected: 'run-20261225-210102-0972dd',
  killed: 'run-20261225-210103-8e4844',
  onServer: 'run-20261225-210104-0649a0',
};

/** With the history that its review speaks of. */
async function openStarter() {
  const project = await openProject({ copyFrom: STARTER, allowPlugins: true });
  const { git, commit } = repositoryIn(project.root);
  const code = project.read('src/pay.txt');
  await project.write({ 'src/pay.txt': 'Charge in cents.\nRound down.\n' });
  git('add', '-A');
  git('commit', '-qm', 'Start');
  git('checkout', '-qb', 'up');
  commit({ 'src/pay.txt': code });
  // The time of this file is its holder's heartbeat, which a copy would renew.
  utimesSync(join(project.root, `.vector/runs/${RUNS.killed}/owner.json`), 0, 0);
  return { project, git, run: project.run.bind(project) };
}

it('opens the starter vault, a synced package and a scaffolded plugin', async () => {
  const { project, git, run } = await openStarter();
  expect((await run('validate')).problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(await run('doc.list', { type: 'memo' })).toMatchObject([{ title: 'Hello', status: 'open' }]);
  for (const { path } of await run('doc.list')) expect((await project.render(path)).problems).toEqual([]);
  expect((await project.render('.vector/dashboards/overview.yaml')).problems).toEqual([]);
  expect((await run('doc.find', { doc_type: 'rfc', code: 1, package: 'near' })).content).toContain('# Tax');
  expect(await run('hello.hello')).toBe('Hello, world!');
  expect(git('status', '--porcelain')).toBe('');
  const { path } = await run('doc.create', { type: 'rfc', title: 'From the template' });
  expect(project.read(path)).toMatch(/# .*From the template[^]*## /);
});

it('finds its own registrations and guidance, and takes the guidance out again', async () => {
  const { project, run } = await openStarter();
  const clis = ['claude', 'codex', 'copilot', 'gemini', 'opencode'];
  expect(await run('agent.register', { clis })).toMatchObject(clis.map(cli => ({ cli, added: false })));
  const { changed, kept } = await run('guidance.remove');
  expect([changed.length, kept]).toEqual([6, []]);
  expect(changed.filter(path => path in treeOf(project.root))).toEqual(['AGENTS.md']);
  expect(project.read('AGENTS.md')).toBe('# Ours\n');
});

it('reads linked and archived tasks, an override, a failed check and an archived memory', async () => {
  const { run } = await openStarter();
  expect(await run('task.show', { ids: ['gdh6', 'uzuj'] })).toMatchObject([
    { type: 'bug', priority: 'high', order: 'V', parent: 'shop-x3zn', blocked_by: ['shop-uzuj'] },
    { status: 'completed', path: 'archive/shop-uzuj--hotfix.md' },
  ]);
  expect(await run('gate.show', { id: 'shop-uzuj' })).toMatchObject([
    { passage: { by: 'Sample', override: { reason: 'Urgent', missing: [expect.stringContaining('unit')] } } },
  ]);
  expect(await run('check.list')).toMatchObject([{ name: 'unit', state: 'stale' }]);
  expect(await run('memory.list', { archived: true })).toMatchObject([
    {
      state: 'archived',
      symbols: ['charge'],
      concepts: ['ports'],
      links: ['memo-1'],
      command: 'npm start',
      exitCode: 1,
    },
  ]);
});

it("reads a review's ticks, and its threads on the base, on the whole and on a range", async () => {
  const { run } = await openStarter();
  expect(await run('review.files', { id: 'up_main' })).toMatchObject([
    { path: 'src/pay.txt', reviewed: true },
  ]);
  expect((await run('review.show', { id: 'up_main' })).threads).toMatchObject([
    { current: { side: 'base', range: { startLine: 2 } } },
    { state: 'resolved', comments: [{ body: 'Fine.' }] },
    {
      current: { range: { startLine: 1, endLine: 2 } },
      comments: [{}, { suggestedFor: expect.any(String) }],
    },
  ]);
});

it("reads an epic's workflow, and runs that failed, were killed or ran on a server", async () => {
  const { run } = await openStarter();
  expect(await run('workflow.list')).toContainEqual(expect.objectContaining({ id: 'refunds', valid: true }));
  expect(await run('workflow.status', { run: RUNS.rejected })).toMatchObject({
    status: 'failed',
    startedAt: expect.stringMatching(/^2026-12-25T21:01:02/),
    tasks: [{ status: 'completed' }, { status: 'failed', qc: { passed: false } }],
  });
  expect(await run('workflow.deliverables', { run: RUNS.rejected, name: 'say-output.md' })).toBe('Said');
  expect(await run('workflow.status', { run: RUNS.onServer })).toMatchObject({
    runner: 'mimir',
    status: 'completed',
  });
  expect(await run('workflow.status', { run: RUNS.killed })).toMatchObject({ status: 'interrupted' });
  expect(await run('workflow.resume', { run: RUNS.killed, agent: 'echo' })).toMatchObject({
    status: 'completed',
  });
});

it('draws a workflow as the studio left it', () => {
  const text = treeOf(STARTER)['drawn.mimir-workflow'];
  const { workflow, problems } = readWorkflow(text);
  const { cards, groups } = drawingOf(text, workflow, problems, 'drawn');
  const [{ id: group, name }] = groups;
  expect(name).toBe('Build');
  expect(cards).toMatchObject([
    { kind: 'pm', position: { x: 0, y: 0 } },
    { kind: 'worker', group, reviewer: expect.any(String), files: ['src/pay.txt'] },
    { kind: 'script', group, position: { x: 150, y: 140 } },
    { kind: 'approval', dependencies: [cards[1].id, cards[2].id] },
  ]);
});

it("honours another worktree's claim in git's folder", async () => {
  const other = await openProject({ copyFrom: STARTER });
  const { project, run } = await openStarter();
  await run('task.update', { id: 'gdh6', status: 'todo' });
  const root = JSON.stringify(other.root);
  for (const [path, text] of Object.entries(treeOf(`${SAMPLE}-git`)))
    writeFiles(project.root, { [`.git/${path}`]: text.replace('"ROOT"', () => root) });
  await expect(run('task.claim', { id: 'gdh6' })).rejects.toThrow(other.root);
  await other.run('task.update', { id: 'gdh6', status: 'todo' });
  expect(await run('task.claim', { id: 'gdh6' })).toMatchObject({ bean: { status: 'in-progress' } });
});
