import { stripVTControlCharacters } from 'node:util';
import type { Programs } from '../../../src/api';
import type { AgentDriver } from '../contract';
import { Transcript } from './transcript';

/** A command that reads the prompt on standard input, and whose standard output is the answer. */
export function headlessDriver(programs: Programs): AgentDriver {
  return {
    id: 'headless',
    commandFor: ({ headless }) => headless,
    async run(turn) {
      const { agent, prompt, cwd, env, signal, maxOutputBytes } = turn;
      // Its output is reported as it comes, and not again as a message.
      const transcript = new Transcript({
        ...turn,
        onEvent: event => event.type !== 'message' && turn.onEvent(event),
      });
      const { exitCode, stdout, truncated } = await programs.run({
        argv: agent.command,
        input: prompt,
        cwd,
        env,
        signal,
        maxOutputBytes,
        onOutput: (text, stream) => transcript.output(stream, text),
      });
      transcript.say(stdout);
      if (exitCode !== 0) transcript.failAtExit(exitCode);
      // The answer keeps its own line ends and indentation.
      return { ...transcript.result(exitCode), answer: stripVTControlCharacters(stdout), truncated };
    },
  };
}
