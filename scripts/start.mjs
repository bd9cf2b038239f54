// `npm start`: opens a scratch copy of examples/ in the best editor that this machine has.
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import spawn from 'cross-spawn';
import { startRepository } from './example-repository.mjs';
import { dist, fromRoot } from './build/paths.mjs';
import { findCodeServer, onPath, startCodeServer } from './editor/code-server.mjs';

const VSIX = join(dist, 'vector-workbench.vsix');
const MAC_EDITOR = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

/** For a profile of its own, so that your settings and extensions are left alone. */
const SETTINGS = {
  'vectorWorkbench.startPage': 'doc/guide/guide-001-start-here.md',
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.enabled': false,
  'telemetry.telemetryLevel': 'off',
};

function node(args, options = {}) {
  const { status } = spawnSync(process.execPath, args, { stdio: 'inherit', ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function findDesktopEditor() {
  const hasScreen = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  const found =
    onPath('code') ?? onPath('code-insiders') ?? (existsSync(MAC_EDITOR) ? MAC_EDITOR : undefined);
  // In a remote or WSL terminal, `code` only talks to a window elsewhere, and takes no profile.
  return hasScreen && found && !found.includes('remote-cli') && !process.env.WSL_DISTRO_NAME
    ? found
    : undefined;
}

function openOnDesktop(editor, home, project) {
  const profile = ['--user-data-dir', join(home, 'data'), '--extensions-dir', join(home, 'extensions')];
  const run = args => spawn.sync(editor, [...profile, ...args], { stdio: 'inherit' }).status === 0;
  const isOpen = run(['--install-extension', VSIX]) && run(['--new-window', project]);
  console.log(isOpen ? `Opened ${project} in VS Code.` : 'Desktop VS Code did not start.');
  return isOpen;
}

async function serve(command, home, project) {
  const password = randomBytes(9).toString('base64url');
  const server = await startCodeServer(command, { home, password, extensions: [VSIX] });
  console.log(`\nOpen       ${server.url}/?${new URLSearchParams({ folder: project })}`);
  console.log(`Password   ${password}\n\nCtrl+C stops the server and removes the scratch copy.`);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void server.stop());
  await server.exited;
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

function runOnCommandLine(project) {
  console.log(`
No editor was found. Install VS Code (https://code.visualstudio.com) with its "code" command, or code-server, or
micromamba or conda to have code-server installed for you. Then run npm start again.
Until then, here are the same document and agent on the command line.`);
  const vwb = (...args) => {
    console.log(`\n$ vwb ${args.map(word => (word.includes(' ') ? `"${word}"` : word)).join(' ')}\n`);
    node([join(dist, 'bin/vector-workbench.cjs'), ...args], { cwd: project });
  };
  vwb('doc', 'show', 'guide-001-start-here');
  vwb(
    'agent',
    'run',
    '--profile',
    'code',
    '--prompt',
    'prompts-002-free-request',
    '--input',
    'request=Let members renew a loan',
  );
  console.log(`\nThe scratch copy is in ${project}.`);
}

const home = realpathSync(mkdtempSync(join(tmpdir(), 'vwb-')));
const project = join(home, 'toolshed');
cpSync(fromRoot('examples'), project, { recursive: true });
startRepository(project);
mkdirSync(join(home, 'data/User'), { recursive: true });
writeFileSync(join(home, 'data/User/settings.json'), JSON.stringify(SETTINGS, undefined, 2));

const desktop = findDesktopEditor();
if (!desktop || !openOnDesktop(desktop, home, project)) {
  const codeServer = findCodeServer();
  if (codeServer) await serve(codeServer, home, project);
  else runOnCommandLine(project);
}
