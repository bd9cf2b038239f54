// Reads the trust that a person gave in Gemini CLI, by Gemini's own rules.
import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { decodeText, type PluginContext } from '../../../src/api';
import { parseSettings } from '../config/mcp-settings';
import { recordOf } from '../drivers/transcript';
import { geminiFolder } from '../known-clis';
import { isInside } from '../permissions';

export const TRUST_VARIABLE = 'GEMINI_CLI_TRUST_WORKSPACE';

/** A file that is missing or broken gives no trust. */
function settingsIn(file: string): Promise<Record<string, unknown>> {
  return readFile(file)
    .then(bytes => parseSettings(file, decodeText(bytes)))
    .catch(() => ({}));
}

/** The longest rule that covers the folder wins. */
async function trustOf(folder: string, rules: Record<string, unknown>): Promise<boolean | undefined> {
  for (const [path, level] of Object.entries(rules).sort(([a], [b]) => b.length - a.length)) {
    const covered = await realpath(level === 'TRUST_PARENT' ? dirname(path) : path).catch(() => undefined);
    if (covered && isInside(covered, folder)) return level === 'TRUST_FOLDER' || level === 'TRUST_PARENT';
  }
  return undefined;
}

/** A worktree that has no rule of its own has the main checkout's. */
export async function isTrustedByGemini({ project }: PluginContext): Promise<boolean | undefined> {
  const { env } = process;
  if (env[TRUST_VARIABLE] === 'false' || env.GEMINI_RESTRICTED_MODE === 'true') return false;
  if (env[TRUST_VARIABLE] === 'true') return true;
  const { security } = await settingsIn(join(geminiFolder(), 'settings.json'));
  if (recordOf(recordOf(security).folderTrust).enabled === false) return true;
  const rules = await settingsIn(
    env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(geminiFolder(), 'trustedFolders.json'),
  );
  return (
    (await trustOf(project.root, rules)) ?? trustOf(project.repository()?.mainRoot ?? project.root, rules)
  );
}
