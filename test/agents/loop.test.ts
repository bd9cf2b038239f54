import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI_NAMES } from './support/clis';
import { TASK, TASK_PATH, shop } from './support/project';
import { openRig } from './support/rig';

it.each(CLI_NAMES)('%s takes a task through a run, feedback and the merge', async cli => {
  const { model, git, read, vwb, root } = await openRig([cli], { files: shop });
  async function ok(...args: string[]) {
    const { code, json, stdout, stderr } = await vwb(['--json', ...args]);
    expect(code, stdout + stderr).toBe(0);
    return json;
  }
  const expectReady = async id => {
    const [{ status, reason, question }] = await ok('run', 'wait', id, '--timeout', '90');
    expect({ status, reason, question }).toEqual({ status: 'ready' });
  };
  const write = (name, content) => {
    const [, worktree] = [...git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)/gm)].at(-1);
    return { write: { path: join(worktree, name), content } };
  };

  model.script = () => [write('greeting.txt', 'hello\n'), { say: 'The greeting is written.' }];
  const [{ id, worktree }] = await ok('run', 'start', TASK);
  await expectReady(id);
  expect(model.requests[0].prompt).toContain('Write greeting.txt.');
  expect([read('greeting.txt', worktree), existsSync(join(root, 'greeting.txt'))]).toEqual([
    'hello\n',
    false,
  ]);

  await ok('review', 'comment', id, 'greeting.txt:1', 'Say goodbye as well.');
  model.script = [write('farewell.txt', 'goodbye\n'), { say: 'It is in farewell.txt.' }];
  await ok('run', 'send', id);
  await expectReady(id);
  const { prompt, messages } = model.requests.at(-1);
  expect(prompt).toContain('Say goodbye as well.');
  // The task and the first answer come from the agent's own history, and are not sent again.
  expect(prompt).not.toContain('Write greeting.txt.');
  expect(messages.map(({ text }) => text).join('\n')).toMatch(
    /Write greeting\.txt\.[^]*The greeting is written\./,
  );
  const [thread] = (await ok('review', 'show', id)).threads;
  expect(thread.comments).toMatchObject([
    { body: 'Say goodbye as well.' },
    { author: { kind: 'agent', name: cli }, body: 'It is in farewell.txt.' },
  ]);

  await ok('review', 'resolve', id, '1');
  expect((await ok('run', 'merge', id)).status).toBe('merged');
  expect([read('greeting.txt'), read('farewell.txt')]).toEqual(['hello\n', 'goodbye\n']);
  expect(read(TASK_PATH)).toContain('status: completed');
  expect(git('show', 'HEAD')).toMatch(new RegExp(`Vector-Run: ${id}[^]*evidence/checks/greets[^]*"passed"`));
  expect([git('status', '--porcelain'), existsSync(worktree)]).toEqual(['', false]);
});
