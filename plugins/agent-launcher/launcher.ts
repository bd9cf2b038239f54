import { WorkbenchError, codeOf, messageOf, type Disposable, type PluginContext } from '../../src/api';
import { candidatesFor, chooseAgent } from './choosing';
import { ActionsFile } from './config/actions-file';
import { AgentsFile } from './config/agents-file';
import {
  AGENTS_PATH,
  WELL_KNOWN_AGENTS,
  type AgentDefinition,
  LAUNCHES_TOPIC,
  type AgentChoice,
  type AgentInfo,
  type HeadlessAgent,
  type HeadlessRequest,
  type HeadlessResult,
  type Launch,
  type LaunchRequest,
  type PreparedAgent,
  type ProgramRequest,
} from './contract';
import { foreground } from './foreground';
import { handOver } from './handover';
import { InstructionFiles, checkSize } from './instructions';
import { withDefaultHeadless } from './known-clis';
import { approveChecks } from './own-server';
import { presetOf } from './presets';
import { Prompts, describeUnresolved } from './prompts';
import { Registrations } from './registration';
import { Runs } from './runs';
import { findPrograms } from './shell/programs';
import { PLACEHOLDER, fillCommand } from './shell/quoting';
import { shellAt, type Shell } from './shell/shells';
import type { Terminals } from './terminals';
import { runForText } from './text-result';
import { requireCliTrust } from './trust';
import { Turns } from './turns';

export class Launcher {
  readonly agentsFile: AgentsFile;
  readonly actionsFile: ActionsFile;
  readonly prompts: Prompts;
  readonly registrations: Registrations;
  readonly runs: Runs;
  readonly turns: Turns;
  private readonly instructions: InstructionFiles;
  private editorTerminals: Terminals | undefined;

  constructor(private readonly ctx: PluginContext) {
    this.agentsFile = new AgentsFile(ctx);
    this.actionsFile = new ActionsFile(ctx);
    this.prompts = new Prompts(ctx);
    this.registrations = new Registrations(ctx);
    this.runs = ctx.own(new Runs());
    this.turns = new Turns(ctx);
    this.instructions = ctx.own(new InstructionFiles(ctx.log));
  }

  useTerminals(terminals: Terminals): Disposable {
    this.editorTerminals = terminals;
    // A broken agents.yaml is in Problems already.
    this.agentsFile.folder().then(
      folder => this.instructions.sweep(folder),
      () => {},
    );
    return { dispose: () => (this.editorTerminals = undefined) };
  }

  async launch(request: LaunchRequest): Promise<Launch> {
    const { ctx } = this;
    this.requireTrust();
    if (!this.editorTerminals && ctx.project.host !== 'cli')
      throw new WorkbenchError(
        'no-terminal',
        'There is no terminal here. Use the editor or the command line.',
      );
    const terminals = this.editorTerminals ?? foreground(ctx, request.stdoutIsReserved);
    const { title, strict, job = 'document' } = request;
    const config = await this.agentsFile.read();
    const candidates = candidatesFor(config, request);
    const { text, unresolved } = await this.prompts.resolve(request);
    if (strict && unresolved.length > 0)
      throw new WorkbenchError(
        'unresolved-variables',
        `${describeUnresolved(unresolved)} Add it to the "input" of the action or the block.`,
      );
    checkSize(text);

    const shell = await terminals.shell();
    const { name, command, program } = await chooseAgent(ctx, candidates, {
      shell,
      title,
      alwaysAsk: strict,
    });
    const target = { ...shell, ...program };
    // What cannot be quoted is refused before anybody is asked to approve it.
    fillCommand(command, config.message, target);
    await ctx.approvals.allowRun(
      `the agent "${name}"`,
      `${command}\n\nwhere ${PLACEHOLDER} is: ${config.message}`,
    );
    if (presetOf(command)?.needsRegistration) await this.registrations.offer({ name, command });
    if (unresolved.length > 0)
      ctx.ui.notify('warning', `${describeUnresolved(unresolved)} The agent gets it as written.`);
    if (!this.editorTerminals) await this.instructions.sweep(config.folder);
    await ctx.demand(LAUNCHES_TOPIC);

    const { line, env, remove } = await handOver(ctx, this.instructions, {
      command,
      target,
      config,
      text,
      job,
    });
    try {
      const signal = this.signalFor(request);
      if (signal.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
      const session = await terminals.open({ name: `${name}: ${title}`, shell, line, program, env, signal });
      void session.closed.then(remove);
      const run = this.runs.start({ ...request, agent: name, mode: 'terminal' }, session.reveal);
      void session.ended.then(exitCode => this.runs.end(run, exitCode));
      return { run, ended: session.ended };
    } catch (error) {
      remove();
      throw error;
    }
  }

  async prepareAgent(choice: AgentChoice, title = 'unattended work'): Promise<PreparedAgent> {
    const { ctx } = this;
    this.requireTrust();
    const isUnconfigured = !choice.profile && !choice.fallback && !(await ctx.files.kind(AGENTS_PATH));
    const config = await this.agentsFile.read();
    const offered = isUnconfigured ? await this.installedWellKnown() : config.agents;
    const agents = candidatesFor({ ...config, agents: offered }, choice);
    const candidates: PreparedAgent[] = [];
    for (const agent of agents) {
      const route = await this.turns.routeOf(agent);
      if (route) candidates.push({ name: agent.name, ...route });
    }
    if (candidates.length === 0) {
      const names = agents.map(({ name }) => `"${name}"`).join(' or ');
      const reason = `Unattended work needs a "headless" command, which reads the prompt on standard input, or an "acp" command. Add one to ${names}.`;
      throw new WorkbenchError('no-agent', reason, { path: AGENTS_PATH });
    }
    const { program, ...agent } = await chooseAgent(ctx, candidates, { shell: await this.shell(), title });
    await ctx.approvals.allowRun(`the agent "${agent.name}" unattended`, agent.command);
    const { searchPath } = program;
    // A plain command is given no server, so there is nothing more to approve.
    if (agent.driver === 'headless') return { ...agent, searchPath };
    const env = await requireCliTrust(ctx, presetOf(agent.command));
    return { ...agent, searchPath, env, checks: await approveChecks(ctx) };
  }

  async runHeadless(request: HeadlessRequest): Promise<HeadlessResult> {
    return (await this.prepareHeadless(request, request.title)).run(request);
  }

  async prepareHeadless(choice: AgentChoice, title?: string): Promise<HeadlessAgent> {
    const agent = await this.prepareAgent(choice, title);
    return { name: agent.name, run: request => this.runAnnounced(agent, request) };
  }

  private async runAnnounced(agent: PreparedAgent, request: HeadlessRequest): Promise<HeadlessResult> {
    const { name } = agent;
    if (this.signalFor(request).aborted)
      return {
        agent: name,
        outcome: 'cancelled',
        exitCode: undefined,
        stdout: '',
        stderr: '',
        truncated: false,
      };
    await this.ctx.demand(LAUNCHES_TOPIC);
    const run = this.runs.start({ ...request, agent: name, mode: 'headless' });
    const { result, printed } = await runForText(this.turns, { ...request, agent });
    this.runs.end(run, result.exitCode, result);
    return { agent: name, ...printed };
  }

  async agentNames(): Promise<string[]> {
    return (await this.agentsFile.read()).agents.map(({ name }) => name);
  }

  async runProgram(request: ProgramRequest): Promise<Omit<HeadlessResult, 'agent'>> {
    return this.ctx.programs.run({ ...request, signal: this.signalFor(request) }).catch(error => {
      throw codeOf(error) === 'no-program' ? new WorkbenchError('no-agent', messageOf(error)) : error;
    });
  }

  async installedWellKnown(): Promise<AgentDefinition[]> {
    this.requireTrust();
    const programs = await findPrograms(
      this.ctx,
      WELL_KNOWN_AGENTS.map(({ command }) => command),
      await this.shell(),
    );
    return WELL_KNOWN_AGENTS.filter((_, index) => programs[index]);
  }

  async agents(): Promise<AgentInfo[]> {
    this.requireTrust();
    const { agents, profiles } = await this.agentsFile.read();
    const programs = await findPrograms(
      this.ctx,
      agents.map(({ command }) => command),
      await this.shell(),
    );
    const routes = await Promise.all(agents.map(agent => this.turns.routeOf(agent)));
    return agents.map((agent, index) => ({
      ...withDefaultHeadless(agent),
      unattended: routes[index],
      installed: programs[index] !== undefined,
      profiles: [...profiles].filter(([, members]) => members.includes(agent.name)).map(([name]) => name),
    }));
  }

  async areInstalled(commands: readonly string[]): Promise<boolean[]> {
    this.requireTrust();
    return (await findPrograms(this.ctx, commands, await this.shell())).map(Boolean);
  }

  private async shell(): Promise<Shell> {
    return this.editorTerminals?.shell() ?? shellAt(process.env.SHELL);
  }

  private signalFor({ signal }: { signal?: AbortSignal }): AbortSignal {
    return AbortSignal.any(signal ? [signal, this.ctx.signal] : [this.ctx.signal]);
  }

  /** Ahead of the approval, since even looking for a program starts a shell. */
  private requireTrust(): void {
    if (!this.ctx.project.isTrusted())
      throw new WorkbenchError('untrusted', 'Nothing runs in Restricted Mode. Trust this workspace first.');
  }
}
