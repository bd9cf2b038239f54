import type { Observable } from 'rxjs';
import type { Disposable } from './disposable';
import type { Html } from './text/html';
import { token } from './token';

/** A page of a plugin's own, which loads what its `view/panel.ts` and `view/panel.css` were built into. */
export interface PanelPage {
  plugin: string;
  title: string;
  body: Html;
}

/** What the VS Code host adds for a plugin's `vscode/` part. */
export interface EditorServices {
  /** Registers `vectorWorkbench.<name>`, showing what it throws as {@link showError} does. Pass it to `ctx.own`. */
  command<Args extends unknown[]>(name: string, handler: (...args: Args) => unknown): Disposable;
  /** Shows an error with buttons for its remedy and its file. Stays silent about `cancelled`. */
  showError(error: unknown): void;
  /** Runs an action with progress and cancel, first asking for any required input that is missing. */
  runAction<Result = unknown>(id: string, input?: Record<string, unknown>): Promise<Result>;
  /**
   * Serves an entry of the manifest's `customEditors`. `attach` gets a tab's `TextDocument` and `WebviewPanel`, and
   * what it returns is subscribed to until the tab closes or the plugin stops. Pass the result to `ctx.own`.
   */
  textEditor<Document, Panel>(
    viewType: string,
    attach: (document: Document, panel: Panel) => Observable<unknown>,
  ): Disposable;
  /** Shows `page` in a `Webview`, which may load only the plugin's own files. */
  loadPanel(webview: { html: string; readonly cspSource: string }, page: PanelPage): void;
  /** The path by which the editor knows a project file. It differs from the real one below a symlink. */
  fsPathOf(path: string): string;
  /** Looks at every file again, for a Refresh command: a watcher may have missed a change. */
  rescan(): Promise<void>;
  /** The file in the active preview. */
  activePage(): string | undefined;
  activePage$: Observable<string | undefined>;
  /**
   * A dialog that stood for over a moment leaves the focus outside the panel whose button raised it.
   * @internal
   */
  dialogClosed$: Observable<void>;
  /** Per workspace and person. Start each key with the plugin's id. */
  state: { get<T>(key: string): T | undefined; update(key: string, value: unknown): PromiseLike<void> };
  secrets: {
    get(key: string): PromiseLike<string | undefined>;
    store(key: string, value: string): PromiseLike<void>;
    delete(key: string): PromiseLike<void>;
  };
}

export const Editor = token<EditorServices>('host.editor');

/** The part of a `TreeItem` that says what it is. */
interface TreeRow {
  label?: unknown;
  description?: unknown;
  tooltip?: unknown;
}

/** A screen reader is given a tree row's tooltip in place of its label. This gives it both. */
export function spoken<Row extends TreeRow>(row: Row): Row {
  const texts = [row.label, row.description, row.tooltip].filter(text => typeof text === 'string');
  const label = [...new Set(texts.flatMap(text => text.split('\n')))].filter(Boolean).join(', ');
  return { accessibilityInformation: { label }, ...row };
}

/** Notifications turn `[text](command:...)` into a link that runs the command, and our messages quote files. */
export function inertMessage(message: string): string {
  return message.replaceAll('](', ']\u200B(');
}

/** A quick pick or a lens would take the `$(pwd)` of a shell command for an icon, and draw nothing. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200B(');
}
