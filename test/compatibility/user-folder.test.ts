import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { readDaemonConfig } from '../../plugins/memory/daemon/user-config';
import { Connection } from '../../plugins/mimir/connection';
import { writeFiles } from '../../src/testing/fixtures';
import { treeOf } from '../robustness/support';
import { RFC, SAMPLE, openSample } from './sample';

const STORED = treeOf(`${SAMPLE}-user`);

/** Puts the stored files below `prefix` in the user's folder, as if they had been written for this project. */
function restore({ project: { root, userFolder } }, prefix: string) {
  const hash = createHash('sha256').update(root).digest('hex').slice(0, 16);
  for (const [path, text] of Object.entries(STORED).filter(([path]) => path.startsWith(prefix)))
    writeFiles(userFolder, {
      [path.replace('PROJECT', hash)]: text.replace('"ROOT"', () => JSON.stringify(root)),
    });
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
