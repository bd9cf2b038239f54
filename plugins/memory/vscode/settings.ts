import { fromEventPattern, type Observable } from 'rxjs';
import * as vscode from 'vscode';

export const PREFIX = 'vectorWorkbench.memory';

/** Declared, with their defaults, in plugin.json. */
interface Settings {
  'inlineHints.enabled': boolean;
  'inlineHints.minSalience': number;
  'notifications.sessionStart': boolean;
  'notifications.patterns': boolean;
  'sidebar.autoRefresh': number;
  maxRelatedMemories: number;
  fileChangeDebounceMs: number;
  terminalErrorMonitoring: boolean;
  endpoint: string;
  websocketEnabled: boolean;
  healthPollIntervalMs: number;
}

export type Switch = 'notifications.sessionStart' | 'notifications.patterns' | 'terminalErrorMonitoring';

export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  return vscode.workspace.getConfiguration(PREFIX).get(name) as Settings[Name];
}

export function streamOf<T>(event: vscode.Event<T>): Observable<T> {
  return fromEventPattern(event, (_listener, listening: vscode.Disposable) => listening.dispose());
}

export function settingChanged$(...names: string[]): Observable<unknown> {
  return streamOf(listener =>
    vscode.workspace.onDidChangeConfiguration(
      event => names.some(name => event.affectsConfiguration(`${PREFIX}.${name}`)) && listener(event),
    ),
  );
}

export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', `${PREFIX}.${key}`, value);
}
