import { posix } from 'node:path';
import {
  Subject,
  catchError,
  defer,
  filter,
  merge,
  mergeWith,
  of,
  switchMap,
  throttleTime,
  timer,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import {
  WorkbenchError,
  codeOf,
  findAnchor,
  html,
  lineOfSymbol,
  messageOf,
  touches,
  type Heading,
  type PageLocation,
} from '../../../api';
import { ItemCatalog } from '../../../core/catalog/item-catalog';
import { Links } from '../../../core/catalog/links';
import { FileService } from '../../../core/files/file-service';
import { LiveData } from '../../../core/pages/live-data';
import { PageExtensions } from '../../../core/pages/page-extensions';
import type { PaintedPage } from '../../../core/pages/page-painter';
import type { PageRequest } from '../../../core/pages/page-parser';
import { PageService } from '../../../core/pages/page-service';
import { Scope } from '../../../core/scope';
import type { Workbench } from '../../../core/workbench';
import type { FromPage, PageRequestMessage, ToPage } from '../../../webview/messages';
import { withProgress } from '../action-runner';
import type { Commands } from '../commands';
import type { WindowProject } from '../window-project';
import type { PageAssets } from './page-assets';
import type { PageMemory } from './page-memory';
import { revisionOf, tick } from './ticking';

const RENDER_INTERVAL_MS = 60;
/** The editor builds the frame only once it hears that the tab is resolved. Rendering at once would hold that answer up. */
const ANSWER_FIRST_MS = 30;

/** As the built-in preview's, so that it differs from the tab of the source. */
const tabTitleOf = (path: string): string => `Preview ${posix.basename(path)}`;

export interface PanelServices {
  workbench: Workbench;
  window: WindowProject;
  commands: Commands;
  assets: PageAssets;
  memory: PageMemory;
  isTocShown(): boolean | undefined;
  rememberToc(shown: boolean): void;
  /** The panel's page, path or focus changed. */
  changed(): void;
}

/** One preview tab. It follows its file through edits and moves, whatever address the tab was opened with. */
export class PreviewPanel {
  page: PaintedPage | undefined;
  /** Whether the tab's own address is out of date. */
  hasMoved = false;
  /** How many of the page's requests await their answer. */
  openRequests = 0;
  readonly refresh$ = new Subject<void>();
  private readonly scope: Scope;
  private readonly live = new LiveData();
  /** Where scroll and drafts are remembered: the item's key, which a move does not change, or else the path. */
  private key: string | undefined;
  private headings: readonly Heading[] = [];
  private hasShell = false;
  private isListening = false;
  private isRestored = false;
  private lastSent = '';

  constructor(
    readonly view: vscode.WebviewPanel,
    public path: string,
    private location: PageLocation | undefined,
    private readonly services: PanelServices,
  ) {
    const { workbench, window, commands } = services;
    const { installFolder, cacheFolder, root } = workbench.host.project;
    const scope = (this.scope = new Scope(error => workbench.host.log.error(messageOf(error))));
    const localResourceRoots = [installFolder, root, cacheFolder].map(folder => vscode.Uri.file(folder));
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
    view.title = tabTitleOf(path);

    scope.own(
      view.webview.onDidReceiveMessage((message: FromPage) =>
        this.receive(message).catch(error => commands.showError(error)),
      ),
    );
    scope.own(
      view.onDidChangeViewState(() => {
        // A hidden webview is destroyed, and announces itself again when it is shown.
        if (!view.visible) this.isListening = false;
        services.changed();
      }),
    );
    scope.own(
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => window.pathOf(document.uri) === this.path && this.refresh$.next(),
      ),
    );
    scope.own(
      this.pages$().subscribe(page => {
        this.page = page;
        this.send();
        services.changed();
      }),
    );
  }

  goTo(location: PageLocation): void {
    this.location = location;
    this.page = undefined;
    this.refresh$.next();
  }

  post(message: ToPage): void {
    void this.view.webview.postMessage(message);
  }

  topLine(): number {
    return this.services.memory.get(this.key ?? '').scroll?.line || 1;
  }

  dispose(): Promise<void> {
    return this.scope.dispose();
  }

  private pages$(): Observable<PaintedPage> {
    const { workbench } = this.services;
    const { files$, items$, plugins$, config$ } = workbench.events;
    const extensions = workbench.get(PageExtensions);
    const concerned = (): string[] => [
      this.path,
      ...[...this.live.links.values()].flatMap(link => link?.path ?? []),
    ];
    const hasUnknownTargets = (): boolean =>
      this.live.images.size > 0 || [...this.live.links.values()].includes(null);
    const relevantFiles$ = files$.pipe(
      filter(change => hasUnknownTargets() || concerned().some(path => touches(change, path))),
    );
    const imageUrl = (file: string): string =>
      this.view.webview.asWebviewUri(vscode.Uri.file(file)).toString();
    return merge(relevantFiles$, items$, plugins$, config$, extensions.refresh$, this.refresh$).pipe(
      mergeWith(timer(ANSWER_FIRST_MS)),
      throttleTime(RENDER_INTERVAL_MS, undefined, { leading: true, trailing: true }),
      switchMap(() =>
        defer(() => this.locate()).pipe(
          switchMap(request => workbench.get(PageService).renderProgressively(request, this.live, imageUrl)),
          catchError(error => of(this.failurePage(error))),
        ),
      ),
    );
  }

  /** Finds the file again if it has moved, by the name that links to it use. */
  private async locate(): Promise<PageRequest> {
    const { workbench, memory } = this.services;
    if ((await workbench.get(FileService).kind(this.path)) === undefined) {
      // The watcher may not have told the catalog yet.
      if (this.page?.itemKey) workbench.events.files$.next({ paths: 'all' });
      for (const name of [this.key, posix.parse(this.path).name]) {
        const found = name === undefined ? undefined : await workbench.get(Links).resolve(name);
        if (!found?.item) continue;
        [this.path, this.hasMoved] = [found.path, true];
        this.view.title = tabTitleOf(found.path);
        break;
      }
    }
    const key = (await workbench.get(ItemCatalog).at(this.path))[0]?.key ?? this.key ?? this.path;
    memory.move(this.key ?? key, key);
    this.key = key;
    if (this.location) memory.update(key, { variables: this.location.variables });
    // A new page starts at its top anyway, and sending it there would lay all of it out before the first paint.
    if (!this.hasShell && this.location?.line === 1 && !this.location.anchor) {
      memory.update(key, { scroll: undefined });
      this.location = undefined;
    }
    return { path: this.path, variables: memory.get(key).variables, withSections: true };
  }

  private failurePage(error: unknown): PaintedPage {
    const { path } = this;
    const message =
      codeOf(error) === 'not-found'
        ? `${path} was deleted or moved. It will show again if it comes back.`
        : messageOf(error);
    const markup = html`<h1>${posix.basename(path)}</h1>
      <div class="problem" role="alert"><p>${message}</p></div>`;
    return {
      path,
      title: path,
      itemKey: undefined,
      text: '',
      html: markup.markup,
      headings: [],
      problems: [],
    };
  }

  /** `isJump`: the reader has been reading this page, so a move within it can be gone back from. */
  private send(isJump = true): void {
    const { page, location, services } = this;
    if (!page || (this.hasShell && !this.isListening)) return;
    this.headings = page.headings;
    const headings = page.headings.map(({ level, text, anchor }) => ({ level, text, anchor }));
    const content = {
      html: page.html,
      revision: revisionOf(page.text),
      headings,
      assets: services.assets.ofPlugins(this.view.webview),
    };
    const signature = JSON.stringify(content);
    const { scroll, drafts } = services.memory.get(this.key ?? '');
    const first = {
      type: 'page',
      ...content,
      restore: { scroll, drafts, isTocShown: services.isTocShown() },
    } as const;
    if (!this.hasShell) {
      // The page is drawn as its frame loads, a round trip sooner than if it had to ask.
      this.view.webview.html = services.assets.shell(this.view.webview, first);
      [this.hasShell, this.lastSent] = [true, signature];
      return;
    }
    if (!this.isRestored) this.post(first);
    else if (signature !== this.lastSent) this.post({ type: 'page', ...content });
    if (location?.anchor || location?.line)
      this.post({ type: 'reveal', anchor: this.idOf(location.anchor), line: location.line, isJump });
    [this.lastSent, this.isRestored, this.location] = [signature, true, undefined];
  }

  private async receive(message: FromPage): Promise<void> {
    const { memory, workbench } = this.services;
    const key = this.key ?? this.path;
    switch (message.type) {
      case 'ready':
        [this.isListening, this.isRestored] = [true, message.hasPage];
        return this.send(false);
      case 'scrolled':
        return memory.update(key, { scroll: message.position });
      case 'draft':
        return memory.setDraft(key, message.key, message.value);
      case 'toc':
        return this.services.rememberToc(message.isShown);
      case 'source':
        return workbench.host.ui.openSource(this.path, message.line);
      case 'tick':
        return tick(workbench, this.path, message);
      case 'link':
        return this.follow(message.target);
      case 'external':
        if (/^(https?|mailto):/i.test(message.url))
          await vscode.env.openExternal(vscode.Uri.parse(message.url));
        return;
      case 'request':
        this.openRequests++;
        return this.answer(message.id, message.request).finally(() => this.openRequests--);
    }
  }

  private idOf(anchor: string | undefined): string | undefined {
    return anchor && (findAnchor({ headings: this.headings }, anchor)?.anchor ?? anchor);
  }

  private async follow(target: string): Promise<void> {
    const { workbench, window } = this.services;
    const link = await workbench.get(Links).resolve(target, this.path);
    if (!link) throw new WorkbenchError('broken-link', `The link is broken: nothing is called "${target}".`);
    const { path, item, anchor } = link;
    if (path === this.path)
      return this.post({
        type: 'reveal',
        anchor: this.idOf(anchor),
        line: anchor ? undefined : 1,
        isJump: true,
      });
    if (item) return workbench.get(ItemCatalog).open(item, { anchor });
    if (path.endsWith('.md')) return workbench.host.ui.openPage(path, { anchor });
    if ((await workbench.get(FileService).kind(path)) === 'folder')
      return vscode.commands.executeCommand('revealInExplorer', window.uriOf(path));
    const text =
      link.anchor &&
      (await workbench
        .get(FileService)
        .read(path, { unsaved: true })
        .catch(() => ''));
    await workbench.host.ui.openSource(path, link.anchor ? lineOfSymbol(text ?? '', link.anchor) : undefined);
  }

  private async answer(id: number, request: PageRequestMessage): Promise<void> {
    const { workbench, commands } = this.services;
    try {
      const result = await withProgress(this.page?.title ?? this.path, 'editor', async call => {
        if (request.kind === 'block')
          return workbench.get(PageService).handle(await this.locate(), request, call);
        workbench.actions.describe(request.action, 'preview');
        return workbench.actions.run(request.action, request.input, { ...call, surface: 'preview' });
      });
      if (!this.scope.signal.aborted) this.post({ type: 'response', id, result });
    } catch (error) {
      if (request.kind === 'block') commands.showError(error);
      if (!this.scope.signal.aborted) this.post({ type: 'response', id, error: messageOf(error) });
    }
  }
}
