import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { runAcp } from '../drivers/acp';
import { ownArguments, splitCommand } from '../shell/words';
import { TRUST_VARIABLE, isTrustedByGemini } from './gemini-trust';
import type { Preset } from './preset';
import { awaitingServer } from './server-ready';

/** Over ACP, since on standard input it rewrites each `@`. */
export const gemini: Preset = {
  name: 'gemini',
  // It takes no server on its command line. The registered one inherits these variables.
  attach: ({ env }) => ({ env }),
  needsRegistration: true,
  /** Once one `@` names a file, it puts a space before every other. */
  altersPrompt: (prompt, root) =>
    /\S@/.test(prompt) &&
    [...prompt.matchAll(/@([^\s,;!?()[\]{}]*\w)/g)].some(([, path = '']) => existsSync(resolve(root, path))),
  unattended: command =>
    [
      splitCommand(command).program,
      ...ownArguments(command, ['-i', '--prompt-interactive', '-p', '--prompt']),
      '--acp',
    ].join(' '),
  trust: {
    isGiven: isTrustedByGemini,
    env: { [TRUST_VARIABLE]: 'true' },
    remedy: `Start gemini in the project's folder and trust it, or set ${TRUST_VARIABLE}=true.`,
  },
  async run(ctx, given, writeFile) {
    const advice = 'Check that its settings allow the server "vector", and that its sandbox can reach it.';
    const { turn, beforePrompt } = await awaitingServer(given, writeFile, advice);
    return runAcp(ctx, turn, { command: turn.agent.command, beforePrompt });
  },
};
