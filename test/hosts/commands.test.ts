import { setImmediate } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { Commands } from '../../src/hosts/vscode/commands';
import { openProject } from '../support/project';

// A stand-in for a window that is closing. It relents in the end, so that a loop fails the test instead of hanging it.
const { showErrorMessage, commands } = vi.hoisted(() => {
  const handlers = new Map();
  const commands = {
    registerCommand(id, handler) {
      if (handlers.has(id)) throw new Error(`command '${id}' already exists`);
      handlers.set(id, handler);
      return { dispose: () => handlers.delete(id) };
    },
    async executeCommand(id, ...args) {
      if (!handlers.has(id)) throw new Error(`command '${id}' not found`);
      return handlers.get(id)(...args);
    },
  };
  return { showErrorMessage: vi.fn(), commands };
});
vi.mock('vscode', () => ({ window: { showErrorMessage }, commands }));

it('holds a command that is given before its plugin has started, and drops those that never come', async () => {
  const { workbench } = await openProject();
  const ours = new Commands(workbench, undefined);
  const contributed = ['early', 'late', 'never'].map(name => ({ command: `vectorWorkbench.${name}` }));
  let finish;
  ours.register('early', () => 'early');
  ours.holdUntil(new Promise(resolve => (finish = resolve)), {
    extension: { packageJSON: { contributes: { commands: contributed } } },
  });
  const [early, late, never] = contributed.map(({ command }) => commands.executeCommand(command, 7));
  expect(await early).toBe('early');
  ours.register('late', number => number + 1);
  finish();
  expect(await late).toBe(8);
  await expect(never).rejects.toThrow('not found');
});

it('shows an error once, though a closing window refuses the message', async () => {
  showErrorMessage.mockImplementation(async () => {
    if (showErrorMessage.mock.calls.length < 10) throw new Error('Channel has been closed');
  });
  const { workbench } = await openProject();
  new Commands(workbench, undefined).showError(new Error('The disk is full'));
  await setImmediate();
  expect(showErrorMessage.mock.calls).toEqual([['The disk is full']]);
});
