// Some CLIs do no unattended work in a folder that the person has not trusted. We only ever pass on what they gave.
import { WorkbenchError, type PluginContext } from '../../src/api';
import type { PresetState } from './contract';
import { presetOf } from './presets';
import type { Preset } from './presets/preset';

const subjectOf = ({ name }: Preset): string => `let ${name} trust this project`;

/** Undefined if the person has not said, to the CLI or to us. */
async function isTrusted(ctx: PluginContext, preset: Preset): Promise<boolean | undefined> {
  if (!preset.trust) return true;
  return (await preset.trust.isGiven(ctx)) ?? ((await ctx.approvals.has(subjectOf(preset), '')) || undefined);
}

export async function presetStateOf(ctx: PluginContext, command: string): Promise<PresetState | undefined> {
  const preset = presetOf(command);
  if (!preset) return undefined;
  const trustRemedy = (await isTrusted(ctx, preset)) ? undefined : preset.trust?.remedy;
  return { needsRegistration: Boolean(preset.needsRegistration), trustRemedy };
}

/** The variables that carry the person's trust. It asks if they have not said, and throws without it. */
export async function requireCliTrust(
  ctx: PluginContext,
  preset: Preset | undefined,
): Promise<Record<string, string> | undefined> {
  if (!preset?.trust) return undefined;
  const { name, trust } = preset;
  const given = await isTrusted(ctx, preset);
  if (given) return trust.env;
  const question = {
    message: `Let ${name} trust this project?`,
    detail: `It works unattended only in a folder that it trusts, where it also loads the project's own hooks and MCP servers. This covers the project's worktrees too.`,
    accept: 'Trust',
  };
  if (given === false || !(await ctx.ui.confirm(question)))
    throw new WorkbenchError('untrusted', `${name} does not trust this project. ${trust.remedy}`);
  await ctx.approvals.grant(subjectOf(preset), '');
  return trust.env;
}
