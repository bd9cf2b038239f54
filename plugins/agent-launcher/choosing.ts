import { WorkbenchError, answered, didYouMean, type PluginContext } from '../../src/api';
import type { AgentsConfig } from './config/agents-file';
import { AGENTS_PATH, firstAgentAdvice, type AgentChoice, type AgentDefinition } from './contract';
import { findPrograms, type Program } from './shell/programs';
import { programOf, type Shell } from './shell/shells';

export interface Candidate {
  name: string;
  command: string;
}

function refuse(reason: string): never {
  throw new WorkbenchError('no-agent', reason, { path: AGENTS_PATH });
}

function suggest(name: string, known: string[]): string {
  return didYouMean(name, known) || (known.length > 0 ? ` Choose from: ${known.join(', ')}.` : '');
}

/** The agents that a choice allows, in the profile's order. Never none. */
export function candidatesFor(
  config: AgentsConfig,
  { profile, agent, fallback }: AgentChoice,
): AgentDefinition[] {
  let { agents } = config;
  if (agents.length === 0) {
    if (fallback) return [fallback];
    throw new WorkbenchError('no-agent', `No agent is configured. ${firstAgentAdvice(profile)}`);
  }
  if (profile !== undefined) {
    const members =
      config.profiles.get(profile) ??
      refuse(`"profiles" has no "${profile}".${suggest(profile, [...config.profiles.keys()])}`);
    agents = [...new Set(members)].flatMap(member => config.agents.filter(({ name }) => name === member));
    if (agents.length === 0) refuse(`The profile "${profile}" lists no configured agent. Add one to it.`);
  }
  if (agent === undefined) return agents;
  const names = agents.map(({ name }) => name);
  const where = profile === undefined ? '' : ` in the profile "${profile}"`;
  if (!names.includes(agent)) refuse(`There is no agent "${agent}"${where}.${suggest(agent, names)}`);
  return agents.filter(({ name }) => name === agent);
}

function notInstalled(agents: readonly Candidate[]): never {
  const programs = [...new Set(agents.map(({ command }) => `"${programOf(command)}"`))].join(', ');
  const subject = agents.length === 1 ? `The agent "${agents[0]?.name}" is not` : 'None of the agents is';
  return refuse(
    `${subject} installed: your shell does not find ${programs}. Install it, or change the command.`,
  );
}

/** One installed agent starts directly, unless `alwaysAsk`. The picker lists the missing ones last. */
export async function chooseAgent<Agent extends Candidate>(
  ctx: PluginContext,
  candidates: readonly Agent[],
  { shell, title, alwaysAsk = false }: { shell: Shell; title: string; alwaysAsk?: boolean },
): Promise<Agent & { program: Program }> {
  const programs = await findPrograms(
    ctx,
    candidates.map(({ command }) => command),
    shell,
  );
  const all = candidates.map((agent, index) => ({ ...agent, program: programs[index] }));
  const installed = all.filter(({ program }) => program);
  if (installed.length === 0) notInstalled(all);
  let chosen = installed[0];
  if (installed.length > 1 || (alwaysAsk && all.length > 1 && ctx.ui.canAsk)) {
    if (!ctx.ui.canAsk) {
      const names = installed.map(({ name }) => name).join(', ');
      throw new WorkbenchError(
        'invalid-input',
        `Several agents are installed: ${names}. Choose one with --agent.`,
      );
    }
    const choices = [...installed, ...all.filter(({ program }) => !program)].map(agent => ({
      label: agent.name,
      description: agent.program ? agent.command : 'not installed',
      value: agent,
    }));
    chosen = await ctx.ui.pick(`Choose an agent: ${title}`, choices);
  }
  const agent = answered(chosen);
  return { ...agent, program: agent.program ?? notInstalled([agent]) };
}
