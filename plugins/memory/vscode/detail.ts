import { Subject, auditTime, merge, switchMap, takeUntil } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError, codeOf, html, messageOf } from '../../../src/api';
import type { Memory } from '../contract';
import { shortened } from '../format';
import { TheService, type Service } from '../service';
import type { Context } from '../store';
import type { FromPanel, ToPanel } from '../view/messages';
import { detailHtml, failureHtml } from './detail-html';
import { Drafts } from './drafts';
import { screenSecrets } from './screening';
import { PREFIX, streamOf } from './settings';

const SETTLE_MS = 100;
const TAB_TITLE_LENGTH = 30;

/** One panel, which shows one memory at a time and follows its changes. */
export class DetailView {
  private panel: vscode.WebviewPanel | undefined;
  private id = '';
  private readonly redraw$ = new Subject<void>();
  private readonly service: Service;
  private readonly drafts: Drafts;

  constructor(private readonly ctx: Context) {
    this.service = ctx.use(TheService);
    this.drafts = new Drafts(ctx.project);
    ctx.own(() => this.panel?.dispose());
  }

  async open(id: string, preserveFocus = false): Promise<void> {
    this.id = id;
    if (this.panel) this.panel.reveal(undefined, preserveFocus);
    else this.panel = this.create(preserveFocus);
    this.redraw$.next();
  }

  /** Brings back an edit that a reload cut short. */
  async reopenDraft(): Promise<void> {
    const id = this.drafts.latestId();
    if (id !== undefined && !this.panel) await this.open(id, true);
  }

  private create(preserveFocus: boolean): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(`${PREFIX}.detail`, 'Memory', {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus,
    });
    const { webview } = panel;
    this.ctx
      .use(Editor)
      .loadPanel(webview, { plugin: this.ctx.id, title: 'Memory', body: html`<main></main>` });
    merge(this.redraw$, this.service.changed$.pipe(auditTime(SETTLE_MS)))
      .pipe(
        switchMap(() => this.draw(this.id)),
        takeUntil(streamOf(panel.onDidDispose)),
      )
      .subscribe(({ title, ...page }) => {
        panel.title = shortened(title, TAB_TITLE_LENGTH);
        this.post({ type: 'page', ...page, draft: this.drafts.get(page.id) });
      });
    panel.onDidDispose(() => (this.panel = undefined));
    webview.onDidReceiveMessage((message: FromPanel) =>
      this.receive(message).catch(error => {
        if (codeOf(error) !== 'cancelled')
          this.post({ type: 'notice', text: messageOf(error), isError: true });
      }),
    );
    return panel;
  }

  private post(message: ToPanel): void {
    void this.panel?.webview.postMessage(message);
  }

  private async draw(id: string): Promise<{ id: string; title: string; html: string; content: string }> {
    try {
      const details = await this.service.details(id);
      const { summary, content } = details.memory;
      return { id, title: summary || 'Memory', content, html: detailHtml(details).markup };
    } catch (error) {
      return { id, title: 'Memory', content: '', html: failureHtml(messageOf(error)).markup };
    }
  }

  private async receive(message: FromPanel): Promise<void> {
    if (message.type === 'ready') return this.redraw$.next();
    if (message.type === 'draft') return this.drafts.set(message.id, message.draft);
    if (message.type === 'save') return this.save(message);
    const { id, name, value } = message;
    const { service, ctx } = this;
    if (name === 'memory') return this.open(value);
    if (name === 'helpful' || name === 'irrelevant') {
      await service.rate(id, name);
      return this.post({ type: 'notice', text: `Rated ${name}.` });
    }
    const memory = await service.get(id);
    if (name === 'file') return this.openFile(memory, value);
    if (name === 'source' && memory.path) return ctx.ui.openSource(memory.path);
    if (name === 'restore') await service.restore(id);
    const question = {
      message: 'Archive this memory?',
      detail: 'A Mnemonic daemon cannot restore it.',
      accept: 'Archive',
    };
    if (name === 'archive' && (memory.path || (await ctx.ui.confirm(question)))) await service.archive(id);
  }

  private async openFile({ files }: Memory, cited: string): Promise<void> {
    const path = (await (await this.service.embedded())?.moved())?.get(cited) ?? cited;
    if (!files.includes(cited) || (await this.ctx.files.kind(path)) !== 'file')
      throw new WorkbenchError('not-found', `There is no file ${path}.`);
    await vscode.window.showTextDocument(vscode.Uri.file(this.ctx.use(Editor).fsPathOf(path)), {
      viewColumn: vscode.ViewColumn.One,
    });
  }

  private async save({ id, text, base }: Extract<FromPanel, { type: 'save' }>): Promise<void> {
    const question = { message: 'This memory changed while you were editing it.', accept: 'Overwrite' };
    const { content } = await this.service.get(id);
    if (
      content !== base &&
      !(await this.ctx.ui.confirm({ ...question, detail: `It now says:\n\n${content.slice(0, 1000)}` }))
    )
      return;
    const screened = await screenSecrets(text);
    if (!screened) return;
    await this.service.amend(id, { content: screened.clean(text) }, screened);
    this.drafts.set(id, undefined);
    this.post({ type: 'saved', id });
  }
}
