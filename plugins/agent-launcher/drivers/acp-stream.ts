// The SDK's own stream skips what is not JSON and waits for ever. This one says what is wrong.
import type { Readable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import type { RunningProgram } from '../../../src/api';
import { jsonLines } from './lines';
import type { Transcript } from './transcript';

/** Programs print banners and warnings, so a few stray lines are only logged. */
const STRAY_LINES = 200;
const SILENCE_AFTER_STRAY_MS = 20_000;

export function acpStream(program: RunningProgram, transcript: Transcript): Stream {
  const lines = jsonLines(program.stdout as Readable);
  let hasSpoken = false;
  let silence: NodeJS.Timeout | undefined;
  const giveUp = (fault: string): void => {
    transcript.fail(`The agent does not speak the Agent Client Protocol (ACP): ${fault}`);
    void program.stop();
  };

  async function nextMessage(): Promise<AnyMessage | undefined> {
    let printed: string | undefined;
    for (let strays = 0; strays < STRAY_LINES; strays++) {
      const { done, value: line } = await lines.next();
      if (done) return printed && !hasSpoken ? void giveUp(printed) : undefined;
      if (line.isTooLong) return void giveUp('it sent a line of over 8 MiB.');
      if (line.value?.jsonrpc === '2.0') {
        hasSpoken = true;
        return line.value as AnyMessage;
      }
      transcript.output('stdout', `${line.text}\n`);
      const fault = (printed ??= `it printed "${line.text.slice(0, 200)}"`);
      if (!line.value && line.text.startsWith('{')) return void giveUp(`it sent invalid JSON: ${line.text}`);
      if (!hasSpoken) silence ??= setTimeout(giveUp, SILENCE_AFTER_STRAY_MS, fault);
    }
    return void giveUp(printed ?? '');
  }

  return {
    readable: new ReadableStream({
      async pull(controller) {
        const message = await nextMessage().finally(() => clearTimeout(silence));
        if (message) controller.enqueue(message);
        else controller.close();
      },
    }),
    writable: new WritableStream({
      write: message => void program.stdin?.write(`${JSON.stringify(message)}\n`),
    }),
  };
}
