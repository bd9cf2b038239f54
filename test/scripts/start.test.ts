import { execFile } from 'node:child_process';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { openProject, repository } from '../support/project';

/** Runs the start script on a machine that has only Node, a shell and the given stand-in programs. */
async function start(programs = {}) {
  const project = await openProject({ only: true, files: { 'bin/.keep': '', ...programs } });
  for (const path of Object.keys(programs)) chmodSync(`${project.root}/${path}`, 0o755);
  symlinkSync(process.execPath, `${project.root}/bin/node`);
  symlinkSync('/bin/sh', `${project.root}/bin/sh`);
  const env = {
    ...project.env,
    PATH: `${project.root}/bin`,
    HOME: project.root,
    TMPDIR: project.root,
    SHELL: '/bin/sh',
    DISPLAY: ':9',
  };
  return {
    project,
    ...(await promisify(execFile)(process.execPath, ['scripts/start.mjs'], { cwd: repository, env })),
  };
}

// No PATH hides VS Code from the script on macOS, and a test must not open it.
const hasEditor = existsSync('/Applications/Visual Studio Code.app');

it.runIf(!hasEditor)(
  'says how to get an editor when there is none, and runs the example on the command line',
  async () => {
    expect((await start()).stdout).toMatch(
      /No editor was found[^]*# Start here[^]*fetched this over MCP[^]*The request is:\s+Let members renew a loan/,
    );
  },
);

it('prefers desktop VS Code, in a profile of its own', async () => {
  const { project } = await start({ 'bin/code': '#!/bin/sh\necho "$@" >> "$HOME/calls"\n' });
  expect(project.read('calls').trim().split('\n')).toEqual([
    expect.stringMatching(/^--user-data-dir .* --install-extension .*vector-workbench\.vsix$/),
    expect.stringMatching(/^--user-data-dir .* --new-window .*toolshed$/),
  ]);
});
