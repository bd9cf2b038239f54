import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { WorkbenchError, messageOf, type PluginContext } from '../../src/api';
import { agentEnvironment } from './shell/environment';
import { processTree, signalAll } from './shell/process-tree';
import { argumentsToRun, shellAt } from './shell/shells';
import type { Terminals } from './terminals';

/** The command line's own terminal. With `stdoutIsReserved` the agent prints to standard error. */
export function foreground(ctx: PluginContext, stdoutIsReserved = false): Terminals {
  return {
    shell: () => shellAt(process.env.SHELL),
    async open({ shell, line, program, signal }) {
      const child = spawn(shell.path, argumentsToRun(shell, line, program.isShellDefined), {
        cwd: ctx.project.root,
        env: await agentEnvironment(ctx, program),
        stdio: ['inherit', stdoutIsReserved ? 2 : 'inherit', 'inherit'],
        windowsVerbatimArguments: shell.dialect === 'cmd',
      });
      await once(child, 'spawn').catch(error => {
        throw new WorkbenchError('no-terminal', `The shell did not start: ${messageOf(error)}`);
      });
      // A terminal sends Ctrl+C to the agent too, which decides for itself what it means.
      let agentGotCtrlC = false;
      const noteInterrupt = (): void => void (agentGotCtrlC = Boolean(process.stdin.isTTY));
      const terminate = async (): Promise<void> =>
        signalAll(await processTree(child.pid as number), 'SIGTERM');
      const abort = (): void => void (agentGotCtrlC || terminate());
      // Ctrl+C uses up `signal`, so a later request to stop is passed on from here.
      const passOn = (): void => void (agentGotCtrlC && terminate());
      process.prependListener('SIGINT', noteInterrupt).on('SIGTERM', passOn);
      signal?.addEventListener('abort', abort);
      if (signal?.aborted) abort();
      const ended = once(child, 'exit').then(([code]) => {
        process.off('SIGINT', noteInterrupt).off('SIGTERM', passOn);
        signal?.removeEventListener('abort', abort);
        return (code as number | null) ?? undefined;
      });
      return { ended, closed: ended, reveal() {} };
    },
  };
}
