// An agent fetches its instruction from our MCP server, so its own settings must name that server.
import { readFile } from 'node:fs/promises';
import { WorkbenchError, isRecord, type PluginContext } from '../../src/api';
import { hasServer, parseSettings, withServer } from './config/mcp-settings';
import type { AgentDefinition } from './contract';
import { cliOf, type KnownCli } from './known-clis';

/** Options by which a command brings its own servers. */
const OWN_SERVERS = /--(additional-)?mcp-config\b|\bmcp_servers\./;

export interface Registration {
  cli: string;
  path: string;
  /** False if the project had it already. */
  added: boolean;
}

export class Registrations {
  constructor(private readonly ctx: PluginContext) {}

  /** In the project, for the whole team, whatever this user's own settings hold. */
  async add(cli: KnownCli): Promise<Registration> {
    const existing = await this.projectFileWithServer(cli);
    if (existing) return { cli: cli.name, path: existing, added: false };
    const path = await this.fileToExtend(cli);
    await this.ctx.files.edit([{ path, change: text => withServer(path, text ?? '', cli) }]);
    return { cli: cli.name, path, added: true };
  }

  /** Nothing can be said about a CLI that we do not know, or a command that brings its own servers. */
  async stateOf({ command }: AgentDefinition): Promise<{ cli: string; isRegistered: boolean } | undefined> {
    const cli = cliOf(command);
    if (!cli || OWN_SERVERS.test(command)) return undefined;
    return {
      cli: cli.name,
      isRegistered: Boolean(await this.projectFileWithServer(cli)) || (await this.userHasServer(cli)),
    };
  }

  /** Offers a registration that is missing. */
  async offer(agent: AgentDefinition): Promise<void> {
    const { ui, approvals } = this.ctx;
    const cli = cliOf(agent.command);
    if (!cli || (await this.stateOf(agent))?.isRegistered !== false) return;
    const subject = `launch ${cli.name} without an MCP registration`;

    if (await approvals.has(subject, '')) return;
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
    if (answer === undefined) throw new WorkbenchError('cancelled', 'Cancelled.');
    if (answer === 'add') await this.add(cli);
    if (answer === 'always') await approvals.grant(subject, '');
  }

  private async fileToExtend({ projectFiles }: KnownCli): Promise<string> {
    for (const path of projectFiles) if (await this.ctx.files.kind(path)) return path;
    return projectFiles[0];
  }

  private async projectFileWithServer(cli: KnownCli): Promise<string | undefined> {
    for (const path of cli.projectFiles)
      if (hasServer(await settingsIn(path, this.ctx.files.read(path)), cli)) return path;
    return undefined;
  }

  private async userHasServer(cli: KnownCli): Promise<boolean> {
    const { root } = this.ctx.project;
    for (const path of cli.userFiles()) {
      const settings = await settingsIn(path, readFile(path, 'utf8'));
      // Claude keeps a user's servers for one project under that project's path.
      const projects = isRecord(settings.projects) ? settings.projects : {};
      const scopes = [settings, projects[root], projects[root.replaceAll('\\', '/')]];
      if (scopes.some(scope => hasServer(scope, cli))) return true;
    }
    return false;
  }
}

/** A missing or broken file registers nothing. */
function settingsIn(path: string, text: Promise<string>): Promise<Record<string, unknown>> {
  return text.then(source => parseSettings(path, source)).catch(() => ({}));
}
