import { WorkbenchError, messageOf, type PluginContext } from '../../src/api';
import { agentEnvironment } from './shell/environment';
import { argumentsToRun, shellAt } from './shell/shells';
import type { Terminals } from './terminals';

/** The command line's own terminal. With `stdoutIsReserved` the agent prints to standard error. */
export function foreground(ctx: PluginContext, stdoutIsReserved = false): Terminals {
  return {
    shell: () => shellAt(process.env.SHELL),
    async open({ shell, line, program, env, signal }) {
      const child = await ctx.programs
        .start({
          argv: [shell.path, ...argumentsToRun(shell, line, program.isShellDefined)],
          env: { ...agentEnvironment(program), ...env },
          lifetime: 'foreground',
          stdio: ['inherit', stdoutIsReserved ? 2 : 'inherit', 'inherit'],
        })
        .catch(error => {
          throw new WorkbenchError('no-terminal', `The shell did not start: ${messageOf(error)}`);
        });
      // A terminal sends Ctrl+C to the agent too, which decides for itself what it means.
      let agentGotCtrlC = false;
      const noteInterrupt = (): void => void (agentGotCtrlC = Boolean(process.stdin.isTTY));
      const abort = (): void => void (agentGotCtrlC || child.stop());
      // Ctrl+C uses up `signal`, so a later request to stop is passed on from here.
      const passOn = (): void => void (agentGotCtrlC && child.stop());
      process.prependListener('SIGINT', noteInterrupt).on('SIGTERM', passOn);
      signal?.addEventListener('abort', abort);
      if (signal?.aborted) abort();
      const ended = child.ended.finally(() => {
        process.off('SIGINT', noteInterrupt).off('SIGTERM', passOn);
        signal?.removeEventListener('abort', abort);
      });
      return { ended, closed: ended, reveal() {} };
    },
  };
}
