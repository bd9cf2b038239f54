// Installs the real agent CLIs that the rig runs, from their makers' packages, outside the repository.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolsFolder } from '../editor/code-server.mjs';

/** Exact versions, since flags and output formats change often. docs/tested.md lists them too. */
const PACKAGES = {
  '@github/copilot': '1.0.102',
  '@google/gemini-cli': '0.72.0',
  '@openai/codex': '0.177.3',
  'opencode-ai': '1.19.5',
};

const folder = join(toolsFolder, 'agents');
const modules = join(folder, 'node_modules');

export const AGENT_PROGRAMS = {
  codex: join(modules, '.bin/codex'),
  copilot: join(modules, '.bin/copilot'),
  gemini: join(modules, '.bin/gemini'),
  // Its install script, which is not run, would put this binary in place.
  opencode: join(modules, `opencode-linux-${process.arch}/bin/opencode`),
};

function isInstalled([name, version]) {
  const manifest = join(modules, name, 'package.json');
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
}

export function installAgents() {
  if (Object.entries(PACKAGES).every(isInstalled) && Object.values(AGENT_PROGRAMS).every(existsSync)) return;
  console.log(`Installing the agent CLIs into ${folder}...`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: PACKAGES }));
  const args = ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
  if (spawnSync('npm', args, { cwd: folder, stdio: 'inherit' }).status !== 0)
    throw new Error('The agent CLIs could not be installed.');
}
