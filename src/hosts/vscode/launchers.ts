import { delimiter, join } from 'node:path';
import * as vscode from 'vscode';
import { messageOf, type Disposable, type Log } from '../../api';
import { MAIN_LAUNCHER, writeLaunchers } from '../../core/launchers';

const SETTING = 'vectorWorkbench.terminal.addToPath';

/** Lets agents in the editor's terminals reach our programs with nothing else installed. */
export function installLaunchers(context: vscode.ExtensionContext, folder: string, log: Log): Disposable {
  writeLaunchers(folder, context.extensionPath).catch(error =>
    log.error(`The launchers were not written: ${messageOf(error)}`),
  );
  const variables = context.environmentVariableCollection;
  // A login shell resets PATH after the process starts, so it is set again once shell integration is up.
  const timing = { applyAtProcessCreation: true, applyAtShellIntegration: true };
  variables.description = 'Puts vwb and mcp-vector on the PATH';
  variables.replace('VECTOR_WORKBENCH', join(folder, MAIN_LAUNCHER));
  const apply = (): void => {
    if (vscode.workspace.getConfiguration().get(SETTING, true))
      variables.prepend('PATH', folder + delimiter, timing);
    else variables.delete('PATH');
  };
  apply();
  return vscode.workspace.onDidChangeConfiguration(event => event.affectsConfiguration(SETTING) && apply());
}
