// What the project's settings need from this machine: programs, an agent, a server's address.
import { didYouMean, isRecord, messageOf, parseYaml, type PluginContext } from '../../src/api';
import { AGENTS_PATH, AgentLauncher } from '../agent-launcher/contract';
import { CHECKS_PATH, Gates } from '../gates/contract';
import { Mimir } from '../mimir/contract';
import type { Finding } from './finding';

const SETTINGS_PATH = '.vector/workbench.yaml';

type Settings = (plugin: string) => Record<string, unknown>;

/** A file that does not parse is reported with the other config files. */
async function readSettings({ files }: PluginContext): Promise<Settings> {
  const root = await files
    .read(SETTINGS_PATH)
    .then(text => parseYaml(text).value)
    .catch(() => undefined);
  const plugins = isRecord(root) && isRecord(root.plugins) ? root.plugins : {};
  return id => (isRecord(plugins[id]) ? plugins[id] : {});
}

async function examineRunner(
  ctx: PluginContext,
  { runner, agent }: Record<string, unknown>,
): Promise<Finding[]> {
  const fault = { area: 'config', severity: 'error', path: SETTINGS_PATH } as const;
  if (runner === 'mimir') {
    const mimir = ctx.useOptional(Mimir);
    const cause = mimir
      ? await mimir.requireAddress().then(() => '', messageOf)
      : 'The plugin "mimir" is off.';
    const fix = `Set the address, or choose "runner: local" in ${SETTINGS_PATH}.`;
    return cause ? [{ ...fault, message: `Workflows are set to run on a server. ${cause}`, fix }] : [];
  }
  const known = await ctx
    .useOptional(AgentLauncher)
    ?.agentNames()
    .catch(() => undefined);
  if (typeof agent !== 'string' || !known || known.includes(agent)) return [];
  const message = `Workflows are set to use the agent "${agent}", which ${AGENTS_PATH} does not have.${didYouMean(agent, known)}`;
  return [{ ...fault, message, fix: `Add it there, or name another in ${SETTINGS_PATH}.` }];
}

async function examinePrograms(
  ctx: PluginContext,
  { store, cliPath = 'beans' }: Record<string, unknown>,
): Promise<Finding[]> {
  const launcher = ctx.useOptional(AgentLauncher);
  if (!launcher || !ctx.project.isTrusted()) return [];
  const checks =
    (await ctx
      .useOptional(Gates)
      ?.checks()
      .catch(() => [])) ?? [];
  const agents = await launcher.agents().catch(() => []);
  const needs = [
    ...checks.map(({ name, command }) => ({ command, user: `The check "${name}"`, path: CHECKS_PATH })),
    ...agents.flatMap(({ name, installed, unattended }) =>
      installed && unattended
        ? [{ command: unattended.command, user: `Unattended, the agent "${name}"`, path: AGENTS_PATH }]
        : [],
    ),
    ...(store === 'beans-cli'
      ? [{ command: `"${String(cliPath)}"`, user: 'The task store', path: SETTINGS_PATH }]
      : []),
  ];
  const found = needs.length > 0 ? await launcher.areInstalled(needs.map(({ command }) => command)) : [];
  return needs
    .filter((_, index) => !found[index])
    .map(({ command, user, path }) => ({
      area: 'config',
      severity: 'warning',
      message: `${user} runs a program that your shell does not find: ${command}`,
      fix: `Install it, or change it in ${path}.`,
      path,
    }));
}

export async function examineNeeds(ctx: PluginContext): Promise<Finding[]> {
  const settingsOf = await readSettings(ctx);
  return [
    ...(await examineRunner(ctx, settingsOf('workflows'))),
    ...(await examinePrograms(ctx, settingsOf('tasks'))),
  ];
}
