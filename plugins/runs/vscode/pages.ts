import { Subject, exhaustMap, filter, interval, merge } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, html, messageOf, type PluginContext } from '../../../src/api';
import { OpenReview, RunReviews, isFolded } from '../../review/contract';
import { RunRecords, isActive, progressOf, type LogCursor, type RunRecord } from '../../run-records/contract';
import { Runs } from '../contract';
import { Transcript } from '../transcript';
import type { FromPanel, PanelState, ToPanel } from '../view/messages';
import { CHOICES } from './choices';
import { pageHtml, type Changes } from './page-html';

const VIEW_TYPE = 'vectorWorkbench.runs.page';
const DRAW_MS = 300;
/** Listing the changed files runs git over the whole worktree. */
const CHANGES_MS = 3000;
const TAB_TITLE_LENGTH = 36;

const draftKey = (id: string): string => `runs.draft.${id}`;

class RunPage {
  private readonly transcript = new Transcript();
  private readonly records: RunRecords;
  private cursor: LogCursor | undefined;
  private changes: Changes | undefined;
  private listed = { at: 0, state: '' };
  private threads: { reviewedAt?: string; areAnswered?: boolean } = {};
  private drawn = '';
  private openRequests = 0;

  constructor(
    private readonly ctx: PluginContext<unknown>,
    readonly panel: vscode.WebviewPanel,
    private readonly id: string,
  ) {
    const editor = ctx.use(Editor);
    this.records = ctx.use(RunRecords);
    editor.loadPanel(panel.webview, { plugin: ctx.id, title: 'Run', body: html`<main></main>` });
    const ready$ = new Subject<void>();
    const tick$ = merge(ready$, interval(DRAW_MS)).pipe(filter(() => panel.visible));
    const following = tick$.subscribe(() => this.draw());
    following.add(tick$.pipe(exhaustMap(() => this.listChanges())).subscribe());
    following.add(tick$.pipe(exhaustMap(() => this.readThreads())).subscribe());
    following.add(
      editor.dialogClosed$.subscribe(() => panel.active && this.openRequests > 0 && panel.reveal()),
    );
    panel.onDidDispose(() => following.unsubscribe());
    panel.webview.onDidReceiveMessage((message: FromPanel) => {
      if (message.type !== 'ready') {
        this.openRequests++;
        return this.receive(message)
          .catch(editor.showError)
          .finally(() => this.openRequests--);
      }
      [this.drawn, this.listed.state] = ['', ''];
      this.post({ type: 'draft', text: editor.state.get(draftKey(id)) ?? '', was: '' });
      return ready$.next();
    });
  }

  private draw(): void {
    const run = this.records.find(this.id);
    const { events, cursor } = this.records.events(this.id, this.cursor);
    this.cursor = cursor;
    this.transcript.add(events);
    const page = run
      ? pageHtml(run, this.transcript, this.changes, progressOf(this.records, run), this.threads.areAnswered)
      : html`<p>This run has been cleaned up.</p>`;
    if (page.markup === this.drawn) return;
    this.drawn = page.markup;
    const title = run ? `${run.agent}: ${run.title}` : this.id;
    this.panel.title = title.length > TAB_TITLE_LENGTH ? `${title.slice(0, TAB_TITLE_LENGTH - 1)}…` : title;
    this.post({ type: 'page', id: this.id, html: page.markup });
  }

  private async listChanges(): Promise<void> {
    const run = this.records.find(this.id);
    if (!run?.base || run.pending) return;
    const state = `${run.status} ${run.start} ${run.turns}`;
    if (state === this.listed.state && !(isActive(run) && Date.now() - this.listed.at > CHANGES_MS)) return;
    this.changes = await this.changesOf(run).catch(error => ({ failure: messageOf(error) }));
    this.listed = { at: Date.now(), state };
  }

  private async readThreads(): Promise<void> {
    const { reviewedAt } = this.records.find(this.id) ?? {};
    if (reviewedAt === this.threads.reviewedAt) return;
    // The Reviews view reports a review that cannot be read.
    const open = await this.ctx
      .useOptional(RunReviews)
      ?.openThreads(this.id)
      .catch(() => undefined);
    this.threads = { reviewedAt, areAnswered: open?.areAnswered };
  }

  private async changesOf({ id }: RunRecord): Promise<Changes> {
    const [files, paths] = await Promise.all([this.ctx.use(Runs).changes(id), this.ctx.catalog.paths()]);
    return {
      work: files.filter(({ path }) => !isFolded(paths, path)),
      records: files.filter(({ path }) => isFolded(paths, path)),
    };
  }

  private async receive(message: Exclude<FromPanel, { type: 'ready' }>): Promise<void> {
    const { ctx, id } = this;
    if (message.type === 'draft')
      return ctx.use(Editor).state.update(draftKey(id), message.text || undefined);
    if (message.type !== 'click') {
      await ctx.use(Editor).runAction('run.send', { id, text: message.text });
      return this.post({ type: 'draft', text: '', was: message.text });
    }
    const { name, value } = message;
    if (name === 'file') await ctx.useOptional(OpenReview)?.(id, value);
    else if (name === 'task') await this.openTask(value);
    else if (name === 'item')
      for (const item of (await ctx.catalog.find(this.records.get(id).subject ?? '')).slice(0, 1))
        await ctx.catalog.open(item);
    else if (Object.hasOwn(CHOICES, name))
      await vscode.commands.executeCommand(`vectorWorkbench.runs.${name}`, {
        run: id,
        askedAt: value || undefined,
      });
  }

  /** Its run, or the task itself before it has one. */
  private async openTask(key: string): Promise<void> {
    const run = this.records.get(this.id).work?.tasks.find(task => task.id === key)?.run;
    if (run) await vscode.commands.executeCommand('vectorWorkbench.runs.open', { run });
    else for (const item of (await this.ctx.catalog.find(key)).slice(0, 1)) await this.ctx.catalog.open(item);
  }

  private post(message: ToPanel): void {
    void this.panel.webview.postMessage(message);
  }
}

/** One tab for each run. They come back after a reload. */
export class RunPages {
  private readonly pages = new Map<string, RunPage>();

  constructor(private readonly ctx: PluginContext<unknown>) {
    const deserializeWebviewPanel = async (panel: vscode.WebviewPanel, state?: PanelState): Promise<void> =>
      state?.id && !this.pages.has(state.id) ? this.attach(panel, state.id) : void panel.dispose();
    ctx.own(vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel }));
    ctx.own(() => this.pages.forEach(({ panel }) => panel.dispose()));
  }

  open(id: string): void {
    const known = this.pages.get(id);
    if (known) return known.panel.reveal();
    const options = { enableFindWidget: true, retainContextWhenHidden: true };
    this.attach(vscode.window.createWebviewPanel(VIEW_TYPE, id, vscode.ViewColumn.Active, options), id);
  }

  isVisible(id: string): boolean {
    return this.pages.get(id)?.panel.visible ?? false;
  }

  private attach(panel: vscode.WebviewPanel, id: string): void {
    this.pages.set(id, new RunPage(this.ctx, panel, id));
    panel.onDidDispose(() => this.pages.delete(id));
  }
}
