import { addAbortListener } from 'node:events';
import type { Readable } from 'node:stream';
import type { Programs } from '../../../src/api';
import type { Turn, TurnResult } from '../contract';
import { jsonLines } from './lines';
import { Transcript } from './transcript';

/** Reads one event of a CLI's own JSON Lines output. Returns `stop` if the turn cannot succeed. */
export type EventReader = (event: Record<string, unknown>, transcript: Transcript) => 'stop' | void;

export interface StructuredRun {
  /** A line for the system's shell. It reads the prompt on standard input. */
  command: string;
  read: EventReader;
  /** Sees standard error, where some refusals are reported. */
  readErrors?(text: string, transcript: Transcript): void;
}

export async function runStructured(
  programs: Programs,
  turn: Turn,
  { command, read, readErrors }: StructuredRun,
): Promise<TurnResult> {
  const transcript = new Transcript(turn);
  const program = await programs.start({ argv: command, cwd: turn.cwd, env: turn.env });
  const stopping = addAbortListener(turn.signal, () => void program.stop());
  // A daemon that it leaves behind may hold the output open.
  void program.ended.then(program.stop);
  try {
    program.stdin?.end(turn.prompt);
    program.stderr?.setEncoding('utf8').on('data', (text: string) => {
      transcript.output('stderr', text);
      readErrors?.(text, transcript);
    });
    for await (const { text, value } of jsonLines(program.stdout as Readable)) {
      if (!value) transcript.output('stdout', `${text}\n`);
      else if (read(value, transcript) === 'stop') void program.stop();
    }
    await program.ended;
  } finally {
    stopping[Symbol.dispose]();
    await program.stop();
  }
  const exitCode = await program.ended;
  if (exitCode !== 0) transcript.failAtExit(exitCode);
  return transcript.result(exitCode);
}
