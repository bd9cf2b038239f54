import { homedir } from 'node:os';
import { defer, first, firstValueFrom, merge, Observable, repeat, timeout, throwError } from 'rxjs';
import { WorkbenchError, type ActionCall } from '../../../src/api';
import type { DaemonClient } from './client';
import { checkHealth } from './monitor';

const POLL_MS = 250;
const GIVE_UP_MS = 20_000;

/** Runs the user's start command, which may return or stay, and waits until something answers. */
export async function startDaemon(client: DaemonClient, call: ActionCall): Promise<string> {
  const before = await checkHealth(client);
  if (before.state !== 'offline') return before.detail;
  const [{ default: spawn }, { start, endpoint }] = await Promise.all([
    import('cross-spawn'),
    client.config(),
  ]);
  const [program = '', ...args] = start;
  const failure = (what: string): WorkbenchError =>
    new WorkbenchError(
      'daemon-offline',
      `"${start.join(' ')}" ${what}. Install Mnemonic, or set memory.start in your own config.yaml.`,
    );
  call.progress('Starting Mnemonic');
  const failed$ = new Observable<never>(observer => {
    // Not in the project, where Windows would find a program of that name first.
    spawn(program, args, { cwd: homedir(), detached: true, stdio: 'ignore', windowsHide: true })
      .on('error', () => observer.error(failure('could not be run')))
      .on('exit', code => code && observer.error(failure(`ended with status ${code}`)))
      .unref();
  });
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
