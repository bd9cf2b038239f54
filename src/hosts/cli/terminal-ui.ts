import type { Ui } from '../../api';
import { unattendedUi, writeError } from '../process-host';

/** Undefined if the user ends the input or presses Ctrl+C. */
async function ask(question: string): Promise<string | undefined> {
  const { createInterface } = await import('node:readline');
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string | undefined>(resolve => {
    reader.on('close', () => resolve(undefined)).question(question, resolve);
  }).finally(() => reader.close());
}

export function terminalUi(): Ui {
  if (!process.stderr.isTTY || !process.stdin.isTTY) return unattendedUi;
  return {
    ...unattendedUi,
    canAsk: true,
    async confirm({ message, detail }) {
      if (detail) writeError(detail);
      return /^y(es)?$/i.test((await ask(`${message} [y/N] `))?.trim() ?? '');
    },
    async pick(title, choices) {
      choices.forEach(({ label, description = '' }, index) =>
        writeError(`${index + 1}. ${label}  ${description}`),
      );
      return choices[Number(await ask(`${title} [1-${choices.length}] `)) - 1]?.value;
    },
    async input(title, initial) {
      const answer = await ask(initial ? `${title} [${initial}]: ` : `${title}: `);
      return answer === '' ? (initial ?? '') : answer;
    },
  };
}
