// How memories read in the editor's own widgets.
import * as vscode from 'vscode';
import { inertMessage, withoutIcons } from '../../../src/api';
import type { Memory } from '../contract';
import type { Context } from '../store';
import { PREFIX, type Switch } from './settings';

const TURN_OFF = 'Turn Off';
const ICONS = new Map([
  ['decision', 'law'],
  ['error', 'bug'],
  ['insight', 'lightbulb'],
  ['learning', 'mortar-board'],
]);

export const iconOf = ({ type }: Memory): vscode.ThemeIcon => new vscode.ThemeIcon(ICONS.get(type) ?? 'note');

/** Widgets draw `$(name)` as an icon, and notifications run `[text](command:...)`. A memory's text must do neither. */
export const inert = (text: string): string => withoutIcons(inertMessage(text));

/** The project file that an editor shows. */
export function fileIn({ files }: Context, editor: vscode.TextEditor | undefined): string | undefined {
  return editor?.document.uri.scheme === 'file' ? files.relative(editor.document.uri.fsPath) : undefined;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : `${noun.replace(/y$/, 'ie')}s`}`;
}

/** Such as "2 decisions, 1 error". */
export function breakdownOf(memories: readonly Memory[]): string {
  const counts = new Map<string, number>();
  for (const { type } of memories) {
    const noun = ICONS.has(type) ? type : 'note';
    counts.set(noun, (counts.get(noun) ?? 0) + 1);
  }
  return [...counts].map(([noun, count]) => counted(count, noun)).join(', ');
}

export function dayOf(time: string): string {
  return time ? new Date(time).toLocaleDateString(vscode.env.language, { dateStyle: 'medium' }) : '';
}

/** For this person everywhere, unless the workspace's own value would override that. */
async function turnOff(kind: Switch): Promise<void> {
  const settings = vscode.workspace.getConfiguration(PREFIX);
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await settings.update(kind, false, settings.inspect(kind)?.workspaceValue ? Workspace : Global);
}

/** A notice that nobody asked for, so it carries the button that ends its kind. */
export async function offer(
  kind: Switch,
  message: string,
  buttons: Record<string, () => unknown>,
): Promise<void> {
  const choice = await vscode.window.showInformationMessage(
    inert(message),
    ...Object.keys(buttons),
    TURN_OFF,
  );
  if (choice === TURN_OFF) await turnOff(kind);
  else if (choice) await buttons[choice]?.();
}
