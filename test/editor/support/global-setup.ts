import { mkdirSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';
import { fromRoot } from '../../../scripts/build/paths.mjs';
import { startServer } from '../../../scripts/editor/driver.mjs';

async function packScriptedModel() {
  mkdirSync(fromRoot('test-results'), { recursive: true });
  const packagePath = fromRoot('test-results/scripted-model.vsix');
  const cwd = fromRoot('test/editor/support/scripted-model');
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    skipLicense: true,
    allowMissingRepository: true,
  });
  return packagePath;
}

/** One server for all editor tests. */
export default async function setUp(project) {
  const { stop, ...server } = await startServer([await packScriptedModel()]);
  project.provide('server', server);
  return stop;
}
