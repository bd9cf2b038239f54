import { join } from 'node:path';
import { BehaviorSubject } from 'rxjs';
import * as vscode from 'vscode';
import { WorkbenchError, messageOf, type PageLocation, type Problem } from '../../../api';
import { ItemCatalog } from '../../../core/catalog/item-catalog';
import { Scope } from '../../../core/scope';
import type { Workbench } from '../../../core/workbench';
import type { Commands } from '../commands';
import type { WindowProject } from '../window-project';
import { PageAssets } from './page-assets';
import { PageMemory } from './page-memory';
import { PreviewPanel, type PanelServices } from './preview-panel';
import { keepThroughRenames } from './renames';

export const VIEW_TYPE = 'vectorWorkbench.preview';
const TOC_KEY = 'preview.toc';

/** A custom editor opened as a preview tab, which gives tab reuse, Go Back, Go Forward and find natively. */
export class Previews implements vscode.CustomReadonlyEditorProvider {
  readonly activePage$ = new BehaviorSubject<string | undefined>(undefined);
  readonly problems$ = new BehaviorSubject<Problem[]>([]);
  private readonly panels = new Set<PreviewPanel>();
  /** Where a tab that is about to open should go. */
  private readonly pending = new Map<string, PageLocation>();
  private readonly services: PanelServices;
  private readonly scope: Scope;

  constructor(
    context: vscode.ExtensionContext,
    private readonly workbench: Workbench,
    private readonly window: WindowProject,
    commands: Commands,
  ) {
    const { log, ui } = workbench.host;
    const scope = (this.scope = new Scope(error => log.error(messageOf(error))));
    const storage = (context.storageUri ?? context.globalStorageUri).fsPath;
    this.services = {
      workbench,
      window,
      commands,
      assets: new PageAssets(workbench),
      memory: scope.own(new PageMemory(join(storage, 'pages.json'), log)),
      isTocShown: () => context.workspaceState.get<boolean>(TOC_KEY),
      rememberToc: shown => void context.workspaceState.update(TOC_KEY, shown),
      changed: () => this.announce(),
    };
    const options = { webviewOptions: { enableFindWidget: true }, supportsMultipleEditorsPerDocument: true };
    scope.own(vscode.window.registerCustomEditorProvider(VIEW_TYPE, this, options));
    scope.own(keepThroughRenames(VIEW_TYPE));
    scope.own(commands.register('preview.open', (target?: unknown) => this.openFromCommand(target)));
    scope.own(commands.register('preview.refresh', () => workbench.refresh()));
    scope.own(commands.register('preview.toggleToc', () => this.active()?.post({ type: 'toggleToc' })));
    scope.own(
      commands.register('preview.openSource', () => {
        const panel = this.active();
        return panel && ui.openSource(panel.path, panel.topLine());
      }),
    );
  }

  async open(path: string, location: PageLocation = {}): Promise<void> {
    const showing = [...this.panels].find(panel => panel.path === path);
    if (showing) {
      showing.goTo(location);
      return showing.view.reveal(undefined, location.preserveFocus);
    }
    const current = this.active() ?? [...this.panels].findLast(({ view }) => view.visible);
    const options = {
      preview: true,
      viewColumn: current?.view.viewColumn,
      preserveFocus: location.preserveFocus,
    };
    if (current?.hasMoved) {
      // Go Back forgets a file that moved, so it is shown the new address before the reader leaves.
      await this.openTab(current.path, options);
      current.view.dispose();
    }
    this.pending.set(path, location);
    await this.openTab(path, options);
  }

  /** A dialog that stood for over a moment leaves the focus outside the page whose button raised it. */
  refocus(): void {
    const panel = this.active();
    if (panel?.openRequests) panel.view.reveal();
  }

  /** Opens the page that the settings name, in a window that shows nothing else. */
  async openStartPage(): Promise<void> {
    const path = vscode.workspace.getConfiguration().get('vectorWorkbench.startPage', '');
    if (path !== '' && vscode.window.tabGroups.all.every(({ tabs }) => tabs.length === 0))
      // Not as a preview tab, which the first link that is followed would replace.
      await this.openTab(path, { preview: false });
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose() {} };
  }

  resolveCustomEditor({ uri }: vscode.CustomDocument, view: vscode.WebviewPanel): void {
    // A data folder may lie outside the project. Reading it is refused there unless it was approved.
    const path = this.window.pathOf(uri) ?? this.workbench.paths.normalize(uri.fsPath);
    const panel = new PreviewPanel(view, path, this.pending.get(path), this.services);
    const lease = this.scope.lend(panel);
    this.pending.delete(path);
    this.panels.add(panel);
    view.onDidDispose(() => {
      this.panels.delete(panel);
      lease.dispose();
      this.announce();
    });
    this.announce();
  }

  dispose(): Promise<void> {
    return this.scope.dispose();
  }

  private async openTab(path: string, options: vscode.TextDocumentShowOptions): Promise<void> {
    const uri = this.window.uriOf(path);
    // Go Back tells editors apart by address alone, and would skip a preview that follows its own source.
    const followsSource = vscode.window.activeTextEditor?.document.uri.toString() === uri.toString();
    await vscode.commands.executeCommand(
      'vscode.openWith',
      followsSource ? uri.with({ query: 'preview' }) : uri,
      VIEW_TYPE,
      options,
    );
  }

  private active(): PreviewPanel | undefined {
    return [...this.panels].find(({ view }) => view.active);
  }

  private announce(): void {
    const path = this.active()?.path;
    if (path !== this.activePage$.value) this.activePage$.next(path);
    const problems = [...this.panels].flatMap(({ page }) => page?.problems ?? []);
    if (JSON.stringify(problems) !== JSON.stringify(this.problems$.value)) this.problems$.next(problems);
  }

  /** Takes a project path or a Uri; else the Markdown file being edited; else asks. */
  private async openFromCommand(target: unknown): Promise<void> {
    if (typeof target === 'string') return this.open(target);
    const editor = vscode.window.activeTextEditor;
    const uri =
      target instanceof vscode.Uri
        ? target
        : editor?.document.languageId === 'markdown'
          ? editor.document.uri
          : undefined;
    if (uri) {
      const path = this.window.pathOf(uri);
      if (path === undefined)
        throw new WorkbenchError('outside-project', 'The preview shows only files of the project.');
      const isShown = editor?.document.uri.toString() === uri.toString();
      return this.open(path, { line: isShown ? (editor.visibleRanges[0]?.start.line ?? 0) + 1 : undefined });
    }
    const items = (await this.workbench.get(ItemCatalog).list()).filter(({ path }) => path.endsWith('.md'));
    const path = await this.workbench.host.ui.pick(
      'Open Preview',
      items.map(item => ({ label: item.title, description: item.id, value: item.path })),
    );
    if (path !== undefined) await this.open(path);
  }
}
