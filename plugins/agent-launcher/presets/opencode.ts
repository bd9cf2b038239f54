import { readFile, writeFile as write } from 'node:fs/promises';
import { join } from 'node:path';
import { WorkbenchError, decodeText } from '../../../src/api';
import { parseSettings } from '../config/mcp-settings';
import { runAcp } from '../drivers/acp';
import { recordOf } from '../drivers/transcript';
import { OPENCODE_SCHEMA } from '../known-clis';
import { ownArguments, splitCommand, takeOption } from '../shell/words';
import { TOOL_TIMEOUT_SECONDS, type Preset } from './preset';
import { awaitingServer } from './server-ready';

const CONFIG_VARIABLE = 'OPENCODE_CONFIG_CONTENT';

/** Options that `opencode acp` refuses. */
const TERMINAL_ONLY = ['run', '--auto', '--mini', '--no-replay', '-c', '--continue', '--fork', '.'];

/** Settings for one process, on top of any that the person gives in the same way. */
async function configured(settings: Record<string, unknown>): Promise<Record<string, string>> {
  const own = await parseSettings(CONFIG_VARIABLE, process.env[CONFIG_VARIABLE] ?? '').catch(() => {
    throw new WorkbenchError('mcp-settings', `The variable ${CONFIG_VARIABLE} is not a JSON object.`);
  });
  for (const [key, value] of Object.entries(settings))
    if (value) own[key] = typeof value === 'object' ? { ...recordOf(own[key]), ...value } : value;
  return { [CONFIG_VARIABLE]: JSON.stringify(own) };
}

/** OpenCode adds `$schema` to the project's settings when it starts, and that is no part of the work. */
async function keepingSettings<Result>(cwd: string, work: () => Promise<Result>): Promise<Result> {
  const files = ['opencode.json', 'opencode.jsonc'].map(name => join(cwd, name));
  const read = (file: string): Promise<string | undefined> =>
    readFile(file)
      .then(decodeText)
      .catch(() => undefined);
  const before = await Promise.all(files.map(read));
  try {
    return await work();
  } finally {
    for (const [index, file] of files.entries()) {
      const text = before[index];
      const withSchema = text?.replace(/^\s*\{/, () => `{\n  "$schema": "${OPENCODE_SCHEMA}",`);
      if (text !== undefined && (await read(file)) === withSchema) await write(file, text);
    }
  }
}

export const opencode: Preset = {
  name: 'opencode',
  attach: async ({ name, command, args, env }) => ({
    env: await configured({
      mcp: { [name]: { type: 'local', command: [command, ...args], environment: env, enabled: true } },
      experimental: { mcp_timeout: TOOL_TIMEOUT_SECONDS * 1000 },
    }),
  }),
  unattended: command =>
    [
      splitCommand(command).program,
      'acp',
      ...ownArguments(command, ['--prompt']).filter(word => !TERMINAL_ONLY.includes(word)),
    ].join(' '),
  async run(ctx, given, writeFile) {
    const { program, args } = splitCommand(given.agent.command);
    const env = await configured({
      // `opencode acp` takes these two only as settings.
      model: takeOption(args, '-m', '--model'),
      default_agent: takeOption(args, '--agent'),
      // It has no sandbox, and would run any command.
      permission: { bash: 'ask', webfetch: 'ask' },
      experimental: { continue_loop_on_deny: true, mcp_timeout: TOOL_TIMEOUT_SECONDS * 1000 },
    });
    const { turn, beforePrompt } = await awaitingServer(given, writeFile, 'See "opencode mcp list".');
    const command = [program, ...args].join(' ');
    return keepingSettings(turn.cwd, () => runAcp(ctx, turn, { command, env, beforePrompt }));
  },
};
