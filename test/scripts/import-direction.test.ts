import { expect, it } from 'vitest';
import { importFault } from '../../scripts/import-direction.mjs';

it.each([
  ['src/core/a.ts', '../api', true],
  ['src/core/a.ts', '../hosts/cli/main', false],
  ['src/core/a.ts', 'vscode', false],
  ['src/api/a.ts', '../core/scope', false],
  ['src/hosts/cli/a.ts', '../vscode/commands', false],
  ['src/hosts/vscode/a.ts', '../../../plugins/callouts/index', false],
  ['plugins/callouts/index.ts', '../../src/core/scope', false],
  ['plugins/callouts/index.ts', 'vscode', false],
  ['plugins/callouts/contract.ts', '../../src/api/token', true],
  ['plugins/callouts/contract.ts', '../../src/api/errors', false],
  ['plugins/callouts/vscode/index.ts', 'vscode', true],
  ['plugins/callouts/view/index.ts', '../../chat-input/view/contract', false],
  ['plugins/fence-form/view/index.ts', '../../chat-input/view/contract', true],
  ['plugins/fence-form/index.ts', '../chat-input/project-files', false],
])('%s importing %s is allowed: %s', (file, specifier, isAllowed) => {
  expect(importFault(file, specifier) === undefined).toBe(isAllowed);
});
