import {
  codeOf,
  messageOf,
  readUserConfig,
  type ActionCall,
  type PluginContext,
  type PluginStatus,
  type Problem,
  type Project,
} from '../../src/api';
import { AGENTS_PATH, AgentLauncher, type RegistrationState } from '../agent-launcher/contract';
import { Git } from '../git/contract';
import type { Report } from '../validation/contract';
import { examineRuns } from './runs';

export interface Finding {
  area: 'config' | 'plugins' | 'git' | 'agents' | 'mcp' | 'runs';
  severity: 'ok' | Problem['severity'];
  message: string;
  /** How to mend it. */
  fix?: string;
  path?: string;
  line?: number;
}

const CONFIG_FILE = /^(\.beans\.yml|\.vector\/([^/]+|dashboards\/.*)\.ya?ml)$/;

function fixFor({ path, line, rule, message }: Problem): string {
  if (message.includes('vwb agent migrate')) return 'Run "vwb agent migrate".';
  if (rule === 'bad-encoding') return `Save ${path} as UTF-8, with LF or CRLF line endings.`;
  if (rule === 'merge-conflict') return `Resolve the conflict in ${path}.`;
  return `Correct line ${line} of ${path}.`;
}

/** Validation covers only the project. Whichever section is asked for, the whole file must parse. */
async function examineUserConfig(project: Project): Promise<Finding[]> {
  const message = await readUserConfig(project, 'memory', () => undefined).catch(messageOf);
  const fix = 'Correct that file, which holds your own server addresses, or delete it.';
  return message ? [{ area: 'config', severity: 'warning', message, fix }] : [];
}

async function examineConfig(
  { actions, files, problems, project }: PluginContext,
  call: ActionCall,
): Promise<Finding[]> {
  const area = 'config';
  if (!(await files.kind('.vector')) && !(await files.kind('.beans.yml')) && !(await files.kind('.beans'))) {
    const fix = 'Run "vwb init" for documents and agents, or "vwb task init" for tasks.';
    return [{ area, severity: 'warning', message: 'This project has neither .vector/ nor .beans/.', fix }];
  }
  const canValidate = actions.list().some(({ id }) => id === 'validate');
  const all = canValidate
    ? (await actions.run<Report>('validate', {}, call)).problems
    : await problems.current();
  const faults = await examineUserConfig(project);
  for (const problem of all.filter(({ path }) => CONFIG_FILE.test(path))) {
    const { path, line, severity, message } = problem;
    const isGone = await files.kind(path).then(
      kind => !kind,
      () => false,
    );
    const fix = isGone ? `Restore ${path}, or run "vwb init" for a new one.` : fixFor(problem);
    faults.push({ area, severity, message, fix, path, line });
  }
  return faults.length > 0 ? faults : [{ area, severity: 'ok', message: 'The config files are valid.' }];
}

async function examinePlugins({ actions }: PluginContext, config: readonly Finding[]): Promise<Finding[]> {
  const area = 'plugins';
  const statuses = await actions.run<PluginStatus[]>('plugin.list');
  const faults = statuses.flatMap(({ id, state, reason }): Finding[] => {
    // A fault in its settings is already listed, with its line.
    const [, summary, fault] = /^(.*?): (.+)/s.exec(reason ?? '') ?? [];
    const isListed = fault && config.some(({ message }) => message.endsWith(fault));
    const message = `The plugin "${id}" is not running. ${isListed ? `${summary}.` : reason}`;
    if (state === 'unapproved')
      return [{ area, severity: 'warning', message, fix: `Read it, then run "vwb plugin approve ${id}".` }];
    const fix = `Mend it, or set "${id}: false" under "plugins" in .vector/workbench.yaml.`;
    return state === 'failed' ? [{ area, severity: 'error', message, fix }] : [];
  });
  const on = statuses.filter(({ state }) => state === 'on').length;
  return faults.length > 0
    ? faults
    : [{ area, severity: 'ok', message: `${on} of ${statuses.length} plugins are on.` }];
}

async function examineGit(ctx: PluginContext): Promise<Finding[]> {
  const area = 'git';
  const git = ctx.useOptional(Git);
  if (!git) return [];
  try {
    if (String(await git.run(['rev-parse', '--is-shallow-repository'])).trim() !== 'true')
      return [{ area, severity: 'ok', message: 'The project is in a git repository.' }];
    return [
      {
        area,
        severity: 'warning',
        message: 'This is a shallow clone, so drift cannot be judged.',
        fix: 'Run "git fetch --unshallow".',
      },
    ];
  } catch (error) {
    const fixes: Record<string, string> = {
      'no-git': 'Install git.',
      'no-repository': 'Run "git init", and commit.',
      untrusted: 'Trust this workspace.',
    };
    const fix = fixes[codeOf(error) ?? ''] ?? 'Make "git status" work in this folder.';
    return [{ area, severity: 'warning', message: `Reviews and drift need git. ${messageOf(error)}`, fix }];
  }
}

function judgeRegistration(agent: string, state: RegistrationState): Finding {
  const { cli, isRegistered, lost, switchedOffIn, fault } = state;
  const failure = (message: string, fix: string): Finding => ({
    area: 'mcp',
    severity: 'error',
    message,
    fix,
  });
  if (fault) {
    const message = `The MCP settings of ${cli} cannot be read. ${fault.message}`;
    return { ...failure(message, fixFor(fault)), path: fault.path, line: fault.line };
  }
  if (switchedOffIn)
    return failure(
      `The MCP server is switched off in ${cli}, so "${agent}" cannot fetch its instruction.`,
      `In ${switchedOffIn}, set its "enabled" to true.`,
    );
  if (lost)
    return failure(
      lost.program
        ? `${cli} starts the MCP server as ${lost.program}, which does not exist.`
        : `${cli} has no command to start the MCP server with.`,
      `In ${lost.path}, set its command to "mcp-vector".`,
    );
  if (!isRegistered)
    return failure(
      `The MCP server is not registered with ${cli}, so "${agent}" cannot fetch its instruction.`,
      `Run "vwb agent register ${cli}".`,
    );
  return { area: 'mcp', severity: 'ok', message: `The MCP server is registered with ${cli}.` };
}

async function examineAgents(ctx: PluginContext): Promise<Finding[]> {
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
        fix: 'Mend that, and run this again.',
      },
    ];
  if (agents.length === 0) {
    const fix = `Add one to ${AGENTS_PATH}, such as: agents: { claude: { command: "claude '<instruction>'" } }. If there is no such file, "vwb init" writes one.`;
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
    const registration = await launcher.registrationOf(agent);
    if (registration) findings.push(judgeRegistration(name, registration));
  }
  return findings;
}

export async function examine(ctx: PluginContext, call: ActionCall): Promise<Finding[]> {
  // Validation starts the plugins, which is when a faulty one fails.
  const config = await examineConfig(ctx, call);
  return [
    ...config,
    ...(
      await Promise.all([examinePlugins(ctx, config), examineGit(ctx), examineAgents(ctx), examineRuns(ctx)])
    ).flat(),
  ];
}
