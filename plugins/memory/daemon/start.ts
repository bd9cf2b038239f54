import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { defer, first, firstValueFrom, merge, NEVER, repeat, switchMap, timeout, throwError } from 'rxjs';
import { WorkbenchError, type ActionCall, type Programs } from '../../../src/api';
import type { DaemonClient } from './client';
import { checkHealth } from './monitor';

const POLL_MS = 250;
const GIVE_UP_MS = 20_000;

/** Mnemonic reads config.yaml from its working folder, and its set-up guide puts that file in ~/.mnemonic. */
function startFolder(): string {
  const own = join(homedir(), '.mnemonic');
  return existsSync(join(own, 'config.yaml')) ? own : homedir();
}

/** Runs the user's start command, which may return or stay, and waits until something answers. */
export async function startDaemon(
  programs: Programs,
  client: DaemonClient,
  call: ActionCall,
): Promise<string> {
  const before = await checkHealth(client);
  if (before.state !== 'offline') return before.detail;
  const { start, endpoint } = await client.config();
  const [program = '', ...args] = start;
  const failure = (what: string): WorkbenchError =>
    new WorkbenchError(
      'daemon-offline',
      `"${start.join(' ')}" ${what}. Install Mnemonic, or set memory.start in your own config.yaml.`,
    );
  call.progress('Starting Mnemonic');
  const daemon = await programs
    // Not in the project, where Windows would find a program of that name first.
    .start({
      argv: [program, ...args],
      cwd: startFolder(),
      lifetime: 'detached',
      stdio: ['ignore', 'ignore', 'ignore'],
    })
    .catch(() => Promise.reject(failure('could not be run')));
  const failed$ = defer(() => daemon.ended).pipe(
    switchMap(code => (code ? throwError(() => failure(`ended with status ${code}`)) : NEVER)),
  );
  const answered$ = defer(() => (call.signal.throwIfAborted(), checkHealth(client))).pipe(
    repeat({ delay: POLL_MS }),
    first(({ state }) => state !== 'offline'),
    timeout({
      first: GIVE_UP_MS,
      with: () => throwError(() => failure(`ran, but nothing answers at ${endpoint}`)),
    }),
  );
  return (await firstValueFrom(merge(failed$, answered$))).detail;
}
