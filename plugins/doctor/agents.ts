// Whether each agent is installed, and would get our tools.
import { messageOf, type PluginContext } from '../../src/api';
import {
  AGENTS_PATH,
  AgentLauncher,
  firstAgentAdvice,
  type AgentInfo,
  type RegistrationState,
} from '../agent-launcher/contract';
import { fixFor, type Finding } from './finding';

type Fault = Pick<Finding, 'message' | 'fix'>;

function registrationFault({ cli, isRegistered, lost, switchedOffIn }: RegistrationState): Fault | undefined {
  if (switchedOffIn)
    return {
      message: `The MCP server is switched off in ${cli}.`,
      fix: `In ${switchedOffIn}, set its "enabled" to true.`,
    };
  if (lost)
    return {
      message: lost.program
        ? `${cli} starts the MCP server as ${lost.program}, which does not exist.`
        : `${cli} has no command to start the MCP server with.`,
      fix: `In ${lost.path}, set its command to "mcp-vector".`,
    };
  if (isRegistered) return undefined;
  return {
    message: `The MCP server is not registered with ${cli}.`,
    fix: `Run "vwb agent register ${cli}".`,
  };
}

async function examineTools(launcher: AgentLauncher, agent: AgentInfo): Promise<Finding[]> {
  const area = 'mcp';
  const { name, unattended } = agent;
  const preset = await launcher.presetStateOf(agent);
  if (!preset) {
    const message = `"${name}" has no built-in preset: in a terminal, it has our tools only if its own settings start mcp-vector.`;
    return [{ area, severity: 'ok', message }];
  }
  const findings: Finding[] = [];
  const registration = await launcher.registrationOf(agent);
  const fault = registration && registrationFault(registration);
  if (registration?.fault) {
    const { path, line, message: cause } = registration.fault;
    const message = `The MCP settings of ${registration.cli} cannot be read. ${cause}`;
    findings.push({ area, severity: 'error', message, fix: fixFor(registration.fault), path, line });
  } else if (fault && preset.needsRegistration) {
    const message = `${fault.message} So "${name}" lacks our tools in a terminal.`;
    findings.push({ ...fault, area, severity: 'error', message });
  } else if (fault && registration.isRegistered) {
    const message = `${fault.message} So it lacks our tools when you start it yourself.`;
    findings.push({ ...fault, area, severity: 'warning', message });
  }
  if (preset.trustRemedy) {
    const message = `"${name}" does not trust this project, so it starts no MCP server here.`;
    findings.push({ area, severity: 'error', message, fix: preset.trustRemedy });
  }
  if (unattended?.driver === 'headless') {
    const message = `"${name}" has its own "headless" command, which is not given our server, and may be refused our tools without saying so.`;
    findings.push({
      area,
      severity: 'warning',
      message,
      fix: `Remove "headless" from it in ${AGENTS_PATH}, to use the preset.`,
    });
  }
  if (findings.length > 0) return findings;
  return [{ area, severity: 'ok', message: `"${name}" gets our tools, in a terminal and unattended.` }];
}

export async function examineAgents(ctx: PluginContext): Promise<Finding[]> {
  const launcher = ctx.useOptional(AgentLauncher);
  if (!launcher) return [];
  const where = { area: 'agents', path: AGENTS_PATH } as const;
  const agents = await launcher.agents().catch(messageOf);
  if (typeof agents === 'string')
    return [
      {
        ...where,
        severity: 'error',
        message: `The agents cannot be checked. ${agents}`,
        fix: 'Fix that, and run this again.',
      },
    ];
  if (agents.length === 0) {
    const fix = `${firstAgentAdvice()}. Or, if there is no such file, "vwb init" writes one.`;
    return [{ ...where, severity: 'warning', message: 'No agent is configured.', fix }];
  }
  const findings: Finding[] = [];
  for (const agent of agents) {
    const { name, command } = agent;
    if (!agent.installed) {
      // A team may list several agents, of which each person has one.
      const severity = agents.some(({ installed }) => installed) ? 'warning' : 'error';
      findings.push({
        ...where,
        severity,
        message: `Your shell does not find the agent "${name}" (${command}).`,
        fix: `Install it, or change its command in ${AGENTS_PATH}.`,
      });
      continue;
    }
    findings.push({ ...where, severity: 'ok', message: `The agent "${name}" is installed.` });
    findings.push(...(await examineTools(launcher, agent)));
  }
  const fault = await launcher.serverFault();
  if (!fault) return findings;
  const message = `Our MCP server does not start, so no agent gets our tools. ${fault}`;
  const fix = 'Run "vwb mcp" here to see why.';
  const standing = findings.filter(({ area, severity }) => area !== 'mcp' || severity !== 'ok');
  return [...standing, { area: 'mcp', severity: 'error', message, fix }];
}
