import { parseArgs } from 'node:util';
import { Command, CommanderError } from 'commander';
import { openInProcess, unattendedUi, warnings$, writeError } from '../process-host';
import { WorkbenchError, messageOf, type ActionDeclaration } from '../../api';
import type { ActionRegistry } from '../../core/actions/action-registry';
import { ApprovalStore } from '../../core/approvals';
import { TOGGLES_PATH } from '../../core/plugins/toggles';
import { ProblemStore } from '../../core/problems';
import type { Workbench } from '../../core/workbench';
import type { McpOptions } from '../mcp/server';
import { formatSafely } from '../text-style';
import { bindAction } from './action-command';
import { print, printFailure, printJson, showProgress, styleFor } from './output';
import { terminalUi } from './terminal-ui';

interface Globals {
  root: string | undefined;
  json: boolean;
  allowPlugins: boolean;
  words: string[];
  /** Whether the words start with this action's command. */
  isTyped(action: ActionDeclaration): boolean;
}

/** The commands depend on the project, so its root is needed before the real parse. */
function readGlobals(args: string[]): Globals {
  const options = { root: { type: 'string' }, json: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ args, options, strict: false });
  return {
    root: typeof values.root === 'string' ? values.root : undefined,
    json: values.json === true,
    allowPlugins: values['allow-plugins'] === true,
    words: positionals,
    isTyped: ({ cli }) => `${positionals.join(' ')} `.startsWith(`${cli?.command} `),
  };
}

function parseInput(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new WorkbenchError('invalid-input', `--input is not valid JSON: ${messageOf(error)}`);
  }
}

class Program {
  exitCode = 0;
  private readonly actions: ActionRegistry;
  private readonly root: Command;

  constructor(
    private readonly workbench: Workbench,
    private readonly globals: Globals,
    private readonly onAction: (id: string) => void,
  ) {
    this.actions = workbench.actions;
    this.root = new Command('vector-workbench')
      .description('Direct coding agents from plain files in your repository.')
      .version(workbench.host.project.version)
      .option('--root <dir>', 'the project (default: the nearest one at or above this folder)')
      .option('--json', 'print JSON for programs')
      .option('--allow-plugins', "run the project's plugins without stored approval, for CI")
      .configureHelp({ showGlobalOptions: true, sortSubcommands: true })
      .configureOutput({ outputError: () => {} })
      .exitOverride();
  }

  async run(args: readonly string[]): Promise<void> {
    const all = this.actions.list('cli');
    // Help and suggestions need every command, and a start would spend its time on them.
    const typed = all.filter(({ cli }) => cli?.command.split(' ')[0] === args[0]);
    for (const action of typed.length > 0 ? typed : all) {
      if (!action.cli) continue;
      try {
        bindAction(this.commandAt(action.cli.command), action, this.workbench.paths, input =>
          this.perform(action.id, input),
        );
      } catch (error) {
        writeError(
          `warning: plugin "${action.plugin}": the command "${action.cli.command}" is unusable: ${messageOf(error)}`,
        );
      }
    }
    this.commandAt('action run')
      .description('Run any action')
      .argument('<id>')
      .option('--input <json>', "the action's input", '{}')
      .action((id: string, { input }: { input: string }) => this.perform(id, parseInput(input)));
    this.commandAt('mcp')
      .description('Serve MCP on standard input and output')
      .option('--toolsets <list>', 'offer only the tools of these plugins, separated by commas', list =>
        list.split(','),
      )
      .option('--job <name>', 'offer only the few tools for this job, such as task')
      .option('--allow-run', 'also offer tools that start programs')
      .action(async (options: McpOptions) =>
        (await import('../mcp/server')).serveMcp(
          this.workbench,
          this.workbench.get(ApprovalStore),
          options,
          warnings$,
        ),
      );
    for (const group of this.root.commands.filter(
      command => command.commands.length > 0 && !command.description(),
    )) {
      group.description(
        group.commands
          .map(command => command.name())
          .sort()
          .join(', '),
      );
    }
    this.refuseSwitchedOff();
    await this.root.parseAsync(args, { from: 'user' });
  }

  private commandAt(words: string): Command {
    const child = (parent: Command, name: string): Command =>
      parent.commands.find(command => command.name() === name) ?? parent.command(name);
    return words.split(' ').reduce(child, this.root);
  }

  /** "Unknown command" would hide the real reason. */
  private refuseSwitchedOff(): void {
    const { isTyped } = this.globals;
    const owner = this.workbench.plugins.find(manifest => manifest.actions?.some(isTyped));
    const action = owner?.package.manifest.actions?.find(isTyped);
    if (action) this.actions.describe(action.id);
  }

  private async perform(id: string, input: unknown): Promise<void> {
    this.actions.describe(id, 'cli');
    this.onAction(id);
    const interrupted = new AbortController();
    const interrupt = (): void => interrupted.abort();
    // The first signal asks the action to stop and clean up. A second one ends the process.
    process.once('SIGINT', interrupt).once('SIGTERM', interrupt).once('SIGHUP', interrupt);
    const call = {
      surface: 'cli',
      signal: interrupted.signal,
      progress: showProgress,
      stdoutIsReserved: this.globals.json,
    } as const;
    const result = await this.actions.run(id, input, call).finally(() => showProgress(''));
    const handler = this.actions.handlerOf(id);
    if (this.globals.json) printJson(result);
    else if (handler?.format)
      print(formatSafely(style => handler.format?.(result, style, input) ?? '', styleFor(process.stdout)));
    else if (result !== undefined)
      print(typeof result === 'string' ? result : JSON.stringify(result, undefined, 2));
    this.exitCode = handler?.exitCode?.(result) ?? 0;
  }
}

function warnAboutToggles(workbench: Workbench): void {
  for (const { path, line, message } of workbench.get(ProblemStore).all()) {
    if (path === TOGGLES_PATH) writeError(`warning: ${path}:${line}: ${message}`);
  }
}

/** Returns the exit code. */
export async function runProgram(
  installFolder: string,
  args: string[],
  onAction: (id: string) => void,
): Promise<number> {
  const globals = readGlobals(args);
  const host = globals.words[0] === 'mcp' ? 'mcp' : 'cli';
  const listsFaults = (action: ActionDeclaration): boolean =>
    Boolean(action.cli?.listsFaults) && globals.isTyped(action);
  let workbench: Workbench | undefined;
  try {
    workbench = await openInProcess({
      host,
      installFolder,
      root: globals.root,
      allowPlugins: globals.allowPlugins,
      listsFailures: plugins =>
        globals.words.join(' ') === 'plugin list' ||
        plugins.some(({ manifest }) => manifest.actions?.some(listsFaults)),
      ui: host === 'mcp' ? unattendedUi : terminalUi(),
    });
    if (!workbench.actions.list('cli').some(listsFaults)) warnAboutToggles(workbench);
    const program = new Program(workbench, globals, onAction);
    await program.run(args);
    return program.exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError))
      return printFailure(error, globals.json, workbench?.actions.list() ?? []);
    if (error.exitCode === 0) return 0;
    const isHelpShown = error.code === 'commander.help';
    if (isHelpShown && !globals.json) return 2;
    const reason = isHelpShown ? 'Give a command.' : error.message.replace(/^error: /, '');
    return printFailure(new WorkbenchError('invalid-input', reason), globals.json, []);
  } finally {
    await workbench?.dispose();
  }
}
