import * as vscode from 'vscode';
import { WorkbenchError, codeOf, inertMessage, messageOf, type Disposable } from '../../api';
import type { Workbench } from '../../core/workbench';
import type { ActionRunner } from './action-runner';

const OPEN_FILE = 'Open File';
const MANAGE_TRUST = 'Manage Trust';
/** About as many characters as fit on the one line of a notification without buttons. */
const ONE_LINE = 55;

function contributedCommands({ extension }: vscode.ExtensionContext): string[] {
  const { contributes } = extension.packageJSON as { contributes: { commands: { command: string }[] } };
  return contributes.commands.map(({ command }) => command);
}

export class Commands {
  private readonly registered = new Set<string>();
  private readonly waiting = new Map<string, Disposable>();

  constructor(
    private readonly workbench: Workbench,
    private readonly runner: ActionRunner,
  ) {}

  register<Args extends unknown[]>(name: string, handler: (...args: Args) => unknown): Disposable {
    const id = `vectorWorkbench.${name}`;
    this.waiting.get(id)?.dispose();
    this.waiting.delete(id);
    this.registered.add(id);
    return vscode.commands.registerCommand(id, async (...args: Args) => {
      try {
        return await handler(...args);
      } catch (error) {
        return this.showError(error);
      }
    });
  }

  /** Until `started`, a command whose plugin has not registered it yet waits, and does not fail as unknown. */
  holdUntil(started: Promise<unknown>, context: vscode.ExtensionContext): void {
    const released = started.finally(() => {
      for (const placeholder of this.waiting.values()) placeholder.dispose();
      this.waiting.clear();
    });
    for (const id of contributedCommands(context).filter(one => !this.registered.has(one))) {
      const runLater = (...args: unknown[]): Promise<unknown> =>
        released.then(() => vscode.commands.executeCommand(id, ...args));
      this.waiting.set(id, vscode.commands.registerCommand(id, runLater));
    }
  }

  showError(error: unknown): void {
    if (codeOf(error) === 'cancelled' || (error instanceof Error && error.name === 'AbortError')) return;
    const { log, ui } = this.workbench.host;
    if (!(error instanceof WorkbenchError))
      log.error(error instanceof Error ? (error.stack ?? '') : messageOf(error));
    const { remedy, path, line } =
      error instanceof WorkbenchError ? error.details : ({} as WorkbenchError['details']);
    const canOpen = path && !['not-found', 'outside-project'].includes(codeOf(error) ?? '');
    const message = inertMessage(messageOf(error));
    const buttons = [
      ...(remedy ? [remedy.label] : []),
      ...(canOpen ? [OPEN_FILE] : []),
      ...(codeOf(error) === 'untrusted' ? [MANAGE_TRUST] : []),
    ];
    // Only a notification with a button opens in full, and the end of an error says what to do.
    if (buttons.length === 0 && message.length > ONE_LINE) buttons.push('Close');
    const follow = async (choice: string | undefined): Promise<void> => {
      if (path && choice === OPEN_FILE) await ui.openSource(path, line);
      else if (choice === MANAGE_TRUST) await vscode.commands.executeCommand('workbench.trust.manage');
      else if (remedy && choice === remedy.label) await this.runner.runAndReport(remedy.action, remedy.input);
    };
    vscode.window.showErrorMessage(message, ...buttons).then(
      choice => follow(choice).catch(failure => this.showError(failure)),
      // A closing window refuses every message. Showing that as an error too would never end.
      () => {},
    );
  }
}

/** Shows all our commands in the palette of this window, or only the primary ones, and opens it. */
export async function showCommands(all: boolean): Promise<void> {
  await vscode.commands.executeCommand('setContext', 'vectorWorkbench.allCommands', all);
  await vscode.commands.executeCommand('workbench.action.quickOpen', '>Vector: ');
}

/** Without a folder there is no project, and every command says so. */
export function offerToOpenFolder(context: vscode.ExtensionContext): Disposable {
  const offer = async (): Promise<void> => {
    const choice = await vscode.window.showInformationMessage(
      'Vector Workbench needs an open folder.',
      'Open Folder',
    );
    if (choice) await vscode.commands.executeCommand('vscode.openFolder');
  };
  return vscode.Disposable.from(
    ...contributedCommands(context).map(id => vscode.commands.registerCommand(id, offer)),
  );
}
