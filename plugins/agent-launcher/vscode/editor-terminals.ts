import { tmpdir } from 'node:os';
import { delimiter } from 'node:path';
import {
  debounceTime,
  filter,
  firstValueFrom,
  fromEventPattern,
  map,
  race,
  timer,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import { WorkbenchError } from '../../../src/api';
import { programName, shellAt, type Shell } from '../shell/shells';
import type { TerminalRequest, TerminalSession, Terminals } from '../terminals';
import { TEMP_VARIABLE } from '../shell/environment';

const INTEGRATION_TIMEOUT_MS = 5000;
const SHELL_TIMEOUT_MS = 15_000;
const PROMPT_SETTLE_MS = 150;

function observe<T>(event: vscode.Event<T>): Observable<T> {
  return fromEventPattern(event, (_listener, listening: vscode.Disposable) => listening.dispose());
}

function expectsIntegration({ path }: Shell): boolean {
  const isOn = vscode.workspace.getConfiguration('terminal.integrated').get('shellIntegration.enabled', true);
  return isOn && ['bash', 'zsh', 'fish', 'pwsh', 'powershell'].includes(programName(path));
}

/** Types the command into the user's default shell, which stays open after the agent ends. */
export class EditorTerminals implements Terminals {
  constructor(private readonly root: string) {}

  /** A window that has just opened does not know the user's shell yet. */
  async shell(): Promise<Shell> {
    if (!vscode.env.shell)
      await firstValueFrom(
        race(observe(vscode.env.onDidChangeShell).pipe(filter(Boolean)), timer(SHELL_TIMEOUT_MS)),
      );
    return shellAt(vscode.env.shell);
  }

  async open({ name, shell, line, program, env }: TerminalRequest): Promise<TerminalSession> {
    const { searchPath } = program;
    const terminal = vscode.window.createTerminal({
      name: name.replace(/\p{Cc}/gu, ' '),
      cwd: this.root,
      iconPath: new vscode.ThemeIcon('sparkle'),
      // Naming the default shell would lose its profile's arguments.
      shellPath: shell.path === vscode.env.shell ? undefined : shell.path,
      env: {
        ...env,
        [TEMP_VARIABLE]: tmpdir(),
        ...(searchPath && { PATH: `${process.env.PATH}${delimiter}${searchPath}` }),
      },
    });
    const isOurs = (event: { terminal: vscode.Terminal }): boolean => event.terminal === terminal;
    const closed = firstValueFrom(
      observe(vscode.window.onDidCloseTerminal).pipe(
        filter(other => other === terminal),
        map(() => undefined),
      ),
    );
    terminal.show();

    // Shell integration reports the agent's end, and puts our launchers back on a PATH that the shell reset.
    if (expectsIntegration(shell)) {
      // VS Code holds a command back for seconds if it comes before the first prompt,
      // which follows closely on the shell reporting its folder.
      const integrated$ = observe(vscode.window.onDidChangeTerminalShellIntegration).pipe(
        filter(event => isOurs(event) && event.shellIntegration.cwd !== undefined),
        debounceTime(PROMPT_SETTLE_MS),
      );
      await firstValueFrom(race(integrated$, timer(INTEGRATION_TIMEOUT_MS), closed));
    }
    if (terminal.exitStatus)
      throw new WorkbenchError('no-terminal', 'The terminal closed before the agent started.');
    const execution = terminal.shellIntegration?.executeCommand(line);
    if (!execution) terminal.sendText(line);
    const finished$ = observe(vscode.window.onDidEndTerminalShellExecution).pipe(
      filter(event => isOurs(event)),
      // Integration that starts late still reports a typed line.
      filter(event => event.execution === execution || event.execution.commandLine.value === line),
      map(({ exitCode }) => exitCode),
    );
    return { ended: firstValueFrom(race(finished$, closed)), closed, reveal: () => terminal.show() };
  }
}
