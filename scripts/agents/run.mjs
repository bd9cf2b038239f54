// Runs test/agents with real agent CLIs, cut off from the network, from other processes and from the user's
// environment. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fromRoot } from '../build/paths.mjs';
import { onPath, toolsFolder } from '../editor/code-server.mjs';
import { AGENT_PROGRAMS, installAgents } from './install.mjs';

const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';
const NAMESPACES = ['--user', '--map-root-user', '--net', '--pid', '--fork', '--kill-child', '--mount-proc'];

/** The shell stays as process 1, which reaps orphans. When it ends, so does all that an agent left behind. */
function isolated(command, options) {
  const script = 'ip link set lo up && "$@"; exit $?';
  return spawnSync('unshare', [...NAMESPACES, 'sh', '-c', script, 'sh', ...command], options);
}

const probe = isolated(['tmux', '-V'], { env: { PATH: SYSTEM_PATH }, encoding: 'utf8' });
if (probe.status !== 0) {
  const cause = probe.error?.message ?? probe.stderr.trim();
  console.error(
    `No agent was started. The rig needs Linux with user, network and PID namespaces, and unshare, ip and tmux: ${cause}`,
  );
  process.exit(process.env.CI ? 1 : 0);
}

installAgents();
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'vwb-rig-')));
const [bin, home, temp] = ['bin', 'home', 'tmp'].map(name => join(scratch, name));
for (const folder of [bin, home, temp]) mkdirSync(folder);
for (const [name, program] of Object.entries({ ...AGENT_PROGRAMS, node: process.execPath }))
  symlinkSync(program, join(bin, name));

const env = {
  PATH: `${bin}:${SYSTEM_PATH}`,
  HOME: home,
  TMPDIR: temp,
  LANG: 'C.UTF-8',
  NO_COLOR: process.env.NO_COLOR,
  VWB_RIG: scratch,
  VWB_TOOLS: toolsFolder,
  VWB_CHROMIUM: process.env.VWB_CHROMIUM ?? onPath('chromium'),
  VWB_CORPORA: process.env.VWB_CORPORA,
};
const vitest = [process.execPath, fromRoot('node_modules/vitest/vitest.mjs'), 'run', '--project', 'agents'];
const { status } = isolated([...vitest, ...process.argv.slice(2)], {
  cwd: fromRoot('.'),
  env,
  stdio: ['ignore', 'inherit', 'inherit'],
});
rmSync(scratch, { recursive: true, force: true });
process.exit(status ?? 1);
