import { EMPTY, Observable, defer, merge } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, WorkbenchError } from '../../../src/api';
import type { Memory } from '../contract';
import { TheService, type Service } from '../service';
import type { Context } from '../store';
import type { CommandName } from './commands';
import { askForToken, followDaemon } from './daemon';
import { DetailView } from './detail';
import { notices } from './notices';
import { quickRecall } from './quick-recall';
import { Recorder } from './recorder';
import { setContext } from './settings';
import { Sidebar } from './sidebar';
import { statusBar } from './status';
import type { TerminalWatch } from './terminal';

const MAX_QUERY = 2000;

function selectedText(): string {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return '';
  const { document, selection } = editor;
  const range = selection.isEmpty ? document.getWordRangeAtPosition(selection.active) : selection;
  return range ? document.getText(range).replace(/\s+/g, ' ').trim().slice(0, MAX_QUERY) : '';
}

/** All of the feature's editor parts, loaded once a project has memories or somebody runs a command. */
export class Session {
  readonly detail: DetailView;
  readonly commands: Record<CommandName, (argument: unknown) => unknown> = {
    quickRecall: () => quickRecall(this.ctx, this.detail),
    whatDoIKnow: () => quickRecall(this.ctx, this.detail, selectedText()),
    rememberDecision: () => this.recorder.rememberSelection('decision'),
    rememberError: () => this.recorder.rememberSelection('error'),
    rememberInsight: () => this.recorder.rememberSelection('insight'),
    rememberFailure: () => this.recorder.rememberFailure(this.terminal.lastFailure),
    retry: key => this.recorder.retry(typeof key === 'string' ? key : undefined),
    setToken: () => askForToken(this.ctx),
    open: async id =>
      typeof id === 'string'
        ? this.detail.open(id, true)
        : this.detail.open(await this.pick('Open Memory', await this.service.list())),
    restoreArchived: async () => {
      const archived = (await this.service.list({ archived: true })).filter(
        ({ state }) => state === 'archived',
      );
      await this.service.restore(await this.pick('Restore Archived Memory', archived));
    },
    refresh: async () => {
      await (this.service.daemon()?.then(daemon => daemon.reconnect()) ?? this.ctx.use(Editor).rescan());
    },
  };
  private readonly service: Service;
  private readonly recorder: Recorder;
  private readonly sidebar: Sidebar;

  constructor(
    private readonly ctx: Context,
    private readonly terminal: TerminalWatch,
  ) {
    this.service = ctx.use(TheService);
    this.detail = new DetailView(ctx);
    this.recorder = new Recorder(ctx, this.detail);
    this.sidebar = new Sidebar(ctx, this.recorder);
  }

  /** The views, the status bar item and the notices last as long as the subscription. */
  show(): Observable<unknown> {
    const { ctx, service } = this;
    const isDaemon = ctx.settings.store === 'mnemonic';
    const presence$ = new Observable(() => {
      setContext('present', true);
      setContext('daemon', isDaemon);
      return () => ['present', 'daemon', 'trouble'].forEach(key => setContext(key, false));
    });
    const renames$ = new Observable(() => {
      const listening = vscode.workspace.onDidRenameFiles(({ files }) => {
        const moves = files.flatMap(({ oldUri, newUri }): [string, string][] => {
          const [from, to] = [ctx.files.relative(oldUri.fsPath), ctx.files.relative(newUri.fsPath)];
          return from && to ? [[from, to]] : [];
        });
        service
          .embedded()
          ?.then(store => store.follow(new Map(moves)))
          .catch(ctx.use(Editor).showError);
      });
      return () => listening.dispose();
    });
    return merge(
      isDaemon ? followDaemon(ctx) : EMPTY,
      presence$,
      renames$,
      this.sidebar.follow(),
      defer(() => this.detail.reopenDraft()),
      statusBar(ctx),
      notices(ctx),
    );
  }

  private async pick(title: string, memories: readonly Memory[]): Promise<string> {
    if (memories.length === 0) this.ctx.ui.notify('info', 'There is no such memory yet.');
    const choices = memories.map(({ id, summary, type }) => ({
      label: summary,
      description: type,
      value: id,
    }));
    const id = choices.length > 0 ? await this.ctx.ui.pick(title, choices) : undefined;
    if (id === undefined) throw new WorkbenchError('cancelled', 'No memory was chosen.');
    return id;
  }
}
