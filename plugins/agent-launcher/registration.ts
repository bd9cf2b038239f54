// An agent fetches its instruction from our MCP server, so its own settings must name that server.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import {
  answered,
  codeOf,
  decodeText,
  isRecord,
  problemFrom,
  type PluginContext,
  type Problem,
} from '../../src/api';
import { ourServers, parseSettings, withServer } from './config/mcp-settings';
import type { AgentDefinition, RegistrationState } from './contract';
import { cliOf, type KnownCli } from './known-clis';

/** Options by which a command brings its own servers. */
const OWN_SERVERS = /--(additional-)?mcp-config\b|\bmcp_servers\./;

export interface Registration {
  cli: string;
  path: string;
  /** False if the project had it already. */
  added: boolean;
}

/** Our server, as a settings file names it. */
interface Entry {
  path: string;
  server: unknown;
}

export class Registrations {
  constructor(private readonly ctx: PluginContext) {}

  /** In the project, for the whole team, whatever this user's own settings hold. */
  async add(cli: KnownCli): Promise<Registration> {
    const existing = await this.inProject(cli);
    if (existing) return { cli: cli.name, path: existing.path, added: false };
    const path = await this.fileToExtend(cli);
    await this.ctx.files.edit([{ path, change: text => withServer(path, text ?? cli.emptyFile ?? '', cli) }]);
    return { cli: cli.name, path, added: true };
  }

  /** Nothing can be said about a CLI that we do not know, or a command that brings its own servers. */
  async stateOf({ command }: AgentDefinition): Promise<RegistrationState | undefined> {
    const cli = cliOf(command);
    if (!cli || OWN_SERVERS.test(command)) return undefined;
    const faults: Problem[] = [];
    const entry = (await this.inProject(cli, faults)) ?? (await this.inUserSettings(cli, faults));
    return {
      cli: cli.name,
      isRegistered: Boolean(entry),
      lost: entry && lostProgramOf(entry),
      switchedOffIn: isRecord(entry?.server) && entry.server.enabled === false ? entry.path : undefined,
      fault: entry ? undefined : faults[0],
    };
  }

  /** Offers a registration that is missing. */
  async offer(agent: AgentDefinition): Promise<void> {
    const { ui, approvals } = this.ctx;
    const cli = cliOf(agent.command);
    const state = await this.stateOf(agent);
    if (!cli || state?.isRegistered !== false) return;
    const subject = `launch ${cli.name} without an MCP registration`;

    if (await approvals.has(subject, '')) return;
    // Nothing can be added to a broken file, and it may well hold the server.
    if (state.fault) {
      const { path, line, message } = state.fault;
      return ui.notify(
        'warning',
        `${cli.name} may not find the Vector MCP server. ${path}:${line}: ${message}`,
      );
    }
    const notice = `${cli.name} cannot fetch its instruction: the Vector MCP server is not registered with it.`;
    if (!ui.canAsk) return ui.notify('warning', `${notice} Run: vwb agent register ${cli.name}`);
    const answer = await ui.pick(notice, [
      {
        label: 'Register and launch',
        description: `Adds it to ${await this.fileToExtend(cli)}`,
        value: 'add',
      },
      { label: 'Launch anyway', value: 'once' },
      { label: 'Launch, and do not ask again', description: 'It is registered elsewhere', value: 'always' },
    ]);
    if (answered(answer) === 'add') await this.add(cli);
    if (answer === 'always') await approvals.grant(subject, '');
  }

  private async fileToExtend({ projectFiles }: KnownCli): Promise<string> {
    for (const path of projectFiles) if (await this.ctx.files.kind(path)) return path;
    return projectFiles[0];
  }

  private async inProject(cli: KnownCli, faults: Problem[] = []): Promise<Entry | undefined> {
    for (const path of cli.projectFiles) {
      const [server] = ourServers(await settingsIn(path, this.ctx.files.read(path), faults), cli);
      if (server !== undefined) return { path, server };
    }
    return undefined;
  }

  private async inUserSettings(cli: KnownCli, faults: Problem[]): Promise<Entry | undefined> {
    const { root } = this.ctx.project;
    for (const path of cli.userFiles()) {
      const settings = await settingsIn(path, readFile(path).then(decodeText), faults);
      // Claude keeps a user's servers for one project under that project's path.
      const projects = isRecord(settings.projects) ? settings.projects : {};
      const scopes = [projects[root], projects[root.replaceAll('\\', '/')], settings];
      const [server] = scopes.flatMap(scope => ourServers(scope, cli));
      if (server !== undefined) return { path, server };
    }
    return undefined;
  }
}

/** Only a plain local path can be checked: the agent's own PATH and variables decide the rest. */
function lostProgramOf({ path, server }: Entry): RegistrationState['lost'] {
  const fields = isRecord(server) ? server : {};
  const [program] = [fields.command].flat();
  if (!program && !Object.keys(fields).some(key => /url$/i.test(key))) return { path, program: '' };
  const isPlain = typeof program === 'string' && isAbsolute(program) && !/^[\\/]{2}|[${%]/.test(program);
  return isPlain && !existsSync(program) ? { path, program } : undefined;
}

/** A missing or broken file registers nothing. What is wrong with a broken one is added to `faults`. */
async function settingsIn(
  path: string,
  text: Promise<string>,
  faults: Problem[],
): Promise<Record<string, unknown>> {
  try {
    return await parseSettings(path, await text);
  } catch (error) {
    if (!['not-found', 'ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? ''))
      faults.push(problemFrom(error, path));
    return {};
  }
}
