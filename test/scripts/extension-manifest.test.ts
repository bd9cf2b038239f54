import { expect, it } from 'vitest';
import { extensionManifest } from '../../scripts/build/extension-manifest.mjs';

it('joins what several plugins contribute to one chat participant', () => {
  const plugin = (id, participant) => ({ manifest: { id, vscode: { chatParticipants: [participant] } } });
  const { contributes } = extensionManifest({}, [
    plugin('first', { id: 'shared', commands: [{ name: 'one' }] }),
    plugin('owner', { id: 'shared', name: 'vector' }),
    plugin('second', { id: 'shared', commands: [{ name: 'two' }] }),
  ]);
  expect(contributes.chatParticipants).toEqual([
    {
      id: 'shared',
      name: 'vector',
      commands: [
        { name: 'one', when: '!vectorWorkbench.off.first' },
        { name: 'two', when: '!vectorWorkbench.off.second' },
      ],
    },
  ]);
});
