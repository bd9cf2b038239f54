import { WorkbenchError, codeOf, messageOf, type Disposable, type PluginContext } from '../../src/api';
import { candidatesFor, chooseAgent, type Candidate } from './choosing';
import { ActionsFile } from './config/actions-file';
import { AgentsFile, ID_PLACEHOLDER } from './config/agents-file';
import {
  AGENTS_PATH,
  type AgentChoice,
  type AgentInfo,
  type HeadlessAgent,
  type HeadlessRequest,
  type HeadlessResult,
  type Launch,
  type LaunchRequest,
  type ProgramRequest,
} from './contract';
import { foreground } from './foreground';
import { InstructionFiles, checkSize } from './instructions';
import { withDefaultHeadless } from './known-clis';
import { Prompts, describeUnresolved } from './prompts';
import { Registrations } from './registration';
import { Runs } from './runs';
import { agentEnvironment } from './shell/environment';
import { findPrograms, type Program } from './shell/programs';
import { PLACEHOLDER, fillCommand } from './shell/quoting';
import { shellAt, type Shell } from './shell/shells';
import type { Terminals } from './terminals';

export class Launcher {
  readonly agentsFile: AgentsFile;
  readonly actionsFile: ActionsFile;
  readonly prompts: Prompts;
  readonly registrations: Registrations;
  readonly runs: Runs;
  private readonly instructions: InstructionFiles;
  private editorTerminals: Terminals | undefined;

  constructor(private readonly ctx: PluginContext) {
    this.agentsFile = new AgentsFile(ctx);
    this.actionsFile = new ActionsFile(ctx);
    this.prompts = new Prompts(ctx);
    this.registrations = new Registrations(ctx);
    this.runs = ctx.own(new Runs());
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
    const { title, strict } = request;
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
    const lineFor = (message: string): string => fillCommand(command, message, { ...shell, ...program });
    // What cannot be quoted is refused before anybody is asked to approve it.
    lineFor(config.message);
    await ctx.approvals.allowRun(
      `the agent "${name}"`,
      `${command}\n\nwhere ${PLACEHOLDER} is: ${config.message}`,
    );
    await this.registrations.offer({ name, command });
    if (unresolved.length > 0)
      ctx.ui.notify('warning', `${describeUnresolved(unresolved)} The agent gets it as written.`);
    if (!this.editorTerminals) await this.instructions.sweep(config.folder);

    const instruction = await this.instructions.write(config.folder, text);
    try {
      const signal = this.signalFor(request);
      if (signal.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
      const line = lineFor(config.message.replaceAll(ID_PLACEHOLDER, instruction.id));
      const session = await terminals.open({ name: `${name}: ${title}`, shell, line, program, signal });
      void session.closed.then(instruction.remove);
      const run = this.runs.start({ ...request, agent: name, mode: 'terminal' }, session.reveal);
      void session.ended.then(exitCode => this.runs.end(run, exitCode));
      return { run, ended: session.ended };
    } catch (error) {
      instruction.remove();
      throw error;
    }
  }

  async chooseHeadless(
    choice: AgentChoice,
    title = 'unattended work',
  ): Promise<Candidate & { program: Program }> {
    this.requireTrust();
    const agents = candidatesFor(await this.agentsFile.read(), choice).map(withDefaultHeadless);
    const candidates = agents.flatMap(({ name, headless }) =>
      headless ? [{ name, command: headless }] : [],
    );
    if (candidates.length === 0) {
      const names = agents.map(({ name }) => `"${name}"`).join(' or ');
      const reason = `Unattended work needs a "headless" command, which reads the prompt on standard input. Add one to ${names}.`;
      throw new WorkbenchError('no-agent', reason, { path: AGENTS_PATH });
    }
    const chosen = await chooseAgent(this.ctx, candidates, { shell: await this.shell(), title });
    await this.ctx.approvals.allowRun(`the agent "${chosen.name}" unattended`, chosen.command);
    return chosen;
  }

  async runHeadless(request: HeadlessRequest): Promise<HeadlessResult> {
    return (await this.prepareHeadless(request, request.title)).run(request);
  }

  async prepareHeadless(choice: AgentChoice, title?: string): Promise<HeadlessAgent> {
    const agent = await this.chooseHeadless(choice, title);
    const env = agentEnvironment(agent.program);
    return { name: agent.name, run: request => this.runChosen(agent, { ...env, ...request.env }, request) };
  }

  private async runChosen(
    { name: agent, command }: Candidate,
    env: Record<string, string>,
    request: HeadlessRequest,
  ): Promise<HeadlessResult> {
    const signal = this.signalFor(request);
    let result: Omit<HeadlessResult, 'agent'> = {
      outcome: 'cancelled',
      exitCode: undefined,
      stdout: '',
      stderr: '',
      truncated: false,
    };
    if (signal.aborted) return { agent, ...result };
    const run = this.runs.start({ ...request, agent, mode: 'headless' });
    try {
      result = await this.runProgram({ ...request, argv: command, env, input: request.prompt });
      return { agent, ...result };
    } finally {
      this.runs.end(run, result.exitCode);
    }
  }

  async agentNames(): Promise<string[]> {
    return (await this.agentsFile.read()).agents.map(({ name }) => name);
  }

  async runProgram(request: ProgramRequest): Promise<Omit<HeadlessResult, 'agent'>> {
    return this.ctx.programs.run({ ...request, signal: this.signalFor(request) }).catch(error => {
      throw codeOf(error) === 'no-program' ? new WorkbenchError('no-agent', messageOf(error)) : error;
    });
  }

  async agents(): Promise<AgentInfo[]> {
    this.requireTrust();
    const { agents, profiles } = await this.agentsFile.read();
    const programs = await findPrograms(
      this.ctx,
      agents.map(({ command }) => command),
      await this.shell(),
    );
    return agents.map((agent, index) => ({
      ...withDefaultHeadless(agent),
      installed: programs[index] !== undefined,
      profiles: [...profiles].filter(([, members]) => members.includes(agent.name)).map(([name]) => name),
    }));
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
