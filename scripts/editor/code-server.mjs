// Finds and starts code-server, which is real VS Code served to a browser.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const VERSION = '4.114.0';
export const toolsFolder = process.env.VWB_TOOLS ?? join(homedir(), '.cache', 'vector-workbench-tools');
const prefix = join(toolsFolder, 'code-server');

export function onPath(name) {
  const extensions = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders
    .flatMap(folder => extensions.map(extension => join(folder, name + extension)))
    .find(existsSync);
}

/** conda-forge's wrapper script splits arguments at spaces, so its entry point is run directly. */
function commandOf(program) {
  const home = dirname(dirname(realpathSync(program)));
  const entry = join(home, 'share/code-server/out/node/entry.js');
  return existsSync(entry) ? [join(home, 'bin/node'), entry] : [program];
}

/** The command that runs code-server, installing it first if micromamba or conda can. Undefined if neither is there. */
export function findCodeServer() {
  const own = join(prefix, 'bin/code-server');
  const found = existsSync(own) ? own : onPath('code-server');
  if (found) return commandOf(found);
  const installer = onPath('micromamba') ?? onPath('conda');
  if (!installer) return undefined;
  console.log(`Installing code-server ${VERSION} into ${prefix}...`);
  const args = [
    'create',
    '-y',
    '-q',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    `code-server=${VERSION}`,
  ];
  spawnSync(installer, args, { stdio: 'inherit' });
  return existsSync(own) ? commandOf(own) : undefined;
}

/** Serves on loopback with all of its state in `home`. Without a password, anyone on this machine can connect. */
export async function startCodeServer([program, ...leading], { home, extensions, password, env = {} }) {
  const config = join(home, 'config.yaml');
  writeFileSync(config, password ? `auth: password\npassword: "${password}"\n` : 'auth: none\n', {
    mode: 0o600,
  });
  const args = [
    ...leading,
    '--config',
    config,
    '--user-data-dir',
    join(home, 'data'),
    '--extensions-dir',
    join(home, 'extensions'),
  ];
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VSCODE_|CODE_SERVER_|PORT$|(HASHED_)?PASSWORD$)/.test(name),
  );
  const options = { env: { ...Object.fromEntries(inherited), EXTENSIONS_GALLERY: '{}', ...env } };
  const installed = spawnSync(
    program,
    [...args, ...extensions.flatMap(file => ['--install-extension', file])],
    options,
  );
  if (installed.status !== 0)
    throw new Error(`code-server could not install the extension:\n${installed.stdout}${installed.stderr}`);

  const serve = [
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-getting-started-override',
  ];
  const child = spawn(program, [...args, ...serve], {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = new Promise(resolve => child.once('exit', resolve));
  let output = '';
  const url = await new Promise((resolve, reject) => {
    const read = chunk => {
      output = (output + chunk).slice(-10_000);
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(output)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    void exited.then(() => reject(new Error(`code-server did not start:\n${output}`)));
  });
  const stop = async () => {
    try {
      // Its whole process group, extension hosts and terminals included.
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has already gone.
    }
    await exited;
  };
  return { url, exited, stop };
}
