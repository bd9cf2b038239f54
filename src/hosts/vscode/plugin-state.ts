import { startWith } from 'rxjs';
import * as vscode from 'vscode';
import { isRecord, messageOf, type Disposable } from '../../api';
import type { Scope } from '../../core/scope';
import type { Workbench } from '../../core/workbench';
import type { ActionRunner } from './action-runner';
import type { Commands } from './commands';

export const OVERRIDES_SETTING = 'vectorWorkbench.plugins';

export function personalOverrides(): Record<string, unknown> {
  // VS Code hands out a proxy, which cannot be cloned as it is.
  const overrides: unknown = JSON.parse(
    JSON.stringify(vscode.workspace.getConfiguration().get(OVERRIDES_SETTING) ?? {}),
  );
  return isRecord(overrides) ? overrides : {};
}

function setContext(key: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `vectorWorkbench.${key}`, value);
}

/** Keeps menus, views and each action's command in step with which plugins are on. */
export function followPlugins(
  workbench: Workbench,
  commands: Commands,
  runner: ActionRunner,
  scope: Scope,
): void {
  const registered = new Map<string, Disposable>();
  const off = new Set<string>();

  function apply(): void {
    for (const { id, state } of workbench.plugins.statuses()) {
      const isOff =
        state !== 'on' && workbench.plugins.find(manifest => manifest.id === id)?.status.state !== 'on';
      if (isOff !== off.has(id)) setContext(`off.${id}`, isOff);
      off[isOff ? 'add' : 'delete'](id);
    }
    const ids = new Set(workbench.actions.list('editor').map(({ id }) => id));
    for (const [id, command] of registered) if (!ids.has(id) && registered.delete(id)) command.dispose();
    for (const id of [...ids].filter(candidate => !registered.has(candidate))) {
      // A menu passes its own objects, such as a Uri, and those are no input.
      const inputOf = (arg: unknown) =>
        isRecord(arg) && Object.getPrototypeOf(arg) === Object.prototype ? arg : {};
      try {
        registered.set(
          id,
          scope.lend(commands.register(id, (arg: unknown) => runner.runAndReport(id, inputOf(arg)))),
        );
      } catch (error) {
        workbench.host.log.warn(`The action "${id}" has no command of its own: ${messageOf(error)}`);
      }
    }
  }

  setContext('active', true);
  scope.own(workbench.events.plugins$.pipe(startWith(undefined)).subscribe(apply));
  scope.own(vscode.workspace.onDidGrantWorkspaceTrust(() => workbench.refresh()));
  scope.own(
    vscode.workspace.onDidChangeConfiguration(
      event => event.affectsConfiguration(OVERRIDES_SETTING) && workbench.reconfigure(),
    ),
  );
}
