import { setImmediate } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { Commands } from '../../src/hosts/vscode/commands';
import { openProject } from '../support/project';

// A stand-in for a window that is closing. It relents in the end, so that a loop fails the test instead of hanging it.
const { showErrorMessage } = vi.hoisted(() => ({ showErrorMessage: vi.fn() }));
vi.mock('vscode', () => ({ window: { showErrorMessage } }));

it('shows an error once, though a closing window refuses the message', async () => {
  showErrorMessage.mockImplementation(async () => {
    if (showErrorMessage.mock.calls.length < 10) throw new Error('Channel has been closed');
  });
  const { workbench } = await openProject();
  new Commands(workbench, undefined).showError(new Error('The disk is full'));
  await setImmediate();
  expect(showErrorMessage.mock.calls).toEqual([['The disk is full']]);
});
