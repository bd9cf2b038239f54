import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readDaemonConfig } from '../../plugins/memory/daemon/user-config';
import { Connection } from '../../plugins/mimir/connection';
import { writeFiles } from '../../src/testing/fixtures';
import { treeOf } from '../robustness/support';
import { openContext } from '../support/project';
import { withIdleTerminal } from './editor-stand-in';
import { RFC, SAMPLE, STARTER, openSample } from './sample';

const STORED = treeOf(`${SAMPLE}-user`);

/** Puts the stored files below `prefix` in the user's folder, as if they had been written for this project. */
function restore({ project: { root, userFolder } }, prefix: string) {
  const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
  const outside = join(root, '../shared-tasks');
  const values = {
    PROJECT: sha256(root).slice(0, 16),
    ROOT: root,
    OUTSIDE: outside,
    DIGEST: sha256(outside),
    SUBJECT: sha256(`folder ${outside}`).slice(0, 16),
  };
  const fill = (text: string) =>
    text.replace(/PROJECT|ROOT|OUTSIDE|DIGEST|SUBJECT/g, name => JSON.stringify(values[name]).slice(1, -1));
  for (const [path, text] of Object.entries(STORED).filter(([path]) => path.startsWith(prefix)))
    writeFiles(userFolder, { [fill(path)]: fill(text) });
}

it('reads the addresses in config.yaml', async () => {
  const { ctx } = await openSample();
  restore(ctx, 'config.yaml');
  expect(await new Connection(ctx).address()).toBe('https://mimir.example.org');
  expect((await readDaemonConfig(ctx.project)).endpoint).toBe('https://memory.example.org');
});

it('keeps the approvals of a plugin and of a command', async () => {
  const { project, ctx } = await openSample({ host: 'editor', allowPlugins: false });
  const stateOfStamp = async () => (await project.plugins()).find(({ id }) => id === 'stamp').state;
  expect(await stateOfStamp()).toBe('unapproved');
  await expect(project.run('check.run', { name: 'unit' })).rejects.toThrow('Cancelled');
  restore(ctx, 'approvals/');
  await project.reopen();
  expect(await stateOfStamp()).toBe('on');
  expect(await project.run('check.run', { name: 'unit' })).toMatchObject({ status: 'passed' });
});

it('keeps the approvals of an agent and of a workflow with its scripts', async () => {
  const { project, ctx } = await openContext({
    copyFrom: STARTER,
    host: 'editor',
    requires: ['agent-launcher'],
  });
  const launcher = withIdleTerminal(ctx);
  const launch = () => launcher.launch({ profile: 'code', prompt: { text: 'Go.' }, title: 'Sample' });
  const run = () => project.run('workflow.run', { file: 'script.mimir-workflow' });
  await expect(launch()).rejects.toThrow('Cancelled');
  await expect(run()).rejects.toThrow('Cancelled');
  restore(ctx, 'approvals/');
  expect(await launch()).toMatchObject({ run: { agent: 'echo' } });
  expect(await run()).toMatchObject({ tasks: [{ status: 'completed' }, { attempts: 1 }] });
});

it('keeps the approval of a Beans program', async () => {
  const files = {
    '.vector/workbench.yaml': 'plugins:\n  tasks: { store: beans-cli, cliPath: ./no-beans }\n',
  };
  const { project, ctx } = await openContext({ copyFrom: STARTER, files });
  await expect(project.run('task.list')).rejects.toMatchObject({ code: 'unapproved' });
  restore(ctx, 'approvals/');
  await expect(project.run('task.list')).rejects.toMatchObject({ code: 'cli-not-found' });
});

it('keeps the approval of a data folder outside the project', async () => {
  const files = {
    '.beans.yml': 'beans:\n  path: ../shared-tasks\n',
    '../shared-tasks/far1--far.md': '---\ntitle: Far\nstatus: todo\n---\n',
  };
  const { project, ctx } = await openContext({ files });
  await expect(project.run('task.list')).rejects.toMatchObject({ code: 'outside-project' });
  restore(ctx, 'approvals/');
  await project.reopen();
  expect(await project.run('task.list')).toMatchObject([{ title: 'Far' }]);
});

it('ranks a memory higher that was rated helpful', async () => {
  const { ctx, json } = await openSample();
  const [unrated] = await json('memory recall gateway');
  restore(ctx, 'memory-ratings/');
  const [rated] = await json('memory recall gateway');
  expect(rated.score).toBeGreaterThan(unrated.score);
});

it('finishes an interrupted edit', async () => {
  const { project, ctx, json } = await openSample();
  restore(ctx, 'edits/');
  // The rename was killed when it had rewritten the document, and not yet moved it.
  const [, record] = Object.entries(STORED).find(([path]) => path.startsWith('edits/'));
  const { text } = JSON.parse(record).steps.find(({ path }) => path === RFC);
  await project.write({ [RFC]: text });
  await json('validate --fix');
  expect(project.read('doc/rfc/accepted/rfc-001-cents.md')).toBe(text);
  expect(() => project.read(RFC)).toThrow('ENOENT');
  expect(treeOf(ctx.project.userFolder)).toEqual({});
});
