// Related Memories and Project Context. Each is loaded only while it is visible.
import {
  auditTime,
  debounce,
  filter,
  map,
  merge,
  startWith,
  switchMap,
  tap,
  timer,
  type Observable,
} from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf } from '../../../src/api';
import type { Hit, Memory } from '../contract';
import { summaryOf } from '../format';
import { TheService, type Service } from '../service';
import type { Context } from '../store';
import { breakdownOf, counted, dayOf, fileIn, iconOf } from './display';
import type { Recorder, Unsaved } from './recorder';
import { PREFIX, setting, settingChanged$, streamOf } from './settings';

const SETTLE_MS = 100;
const SHOWN = { patterns: 10, recent: 8, episodes: 5, members: 50 };
const STALE = 'Mnemonic does not answer. These are the last results that it gave.';
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

type Row = vscode.TreeItem & { children?: Row[] };

interface Content {
  rows: Row[];
  description?: string;
  isStale?: boolean;
}

/** `parent` keeps ids distinct, since one memory may be in several groups. */
function rowsOf(parent: string, memories: readonly (Memory | Hit)[]): Row[] {
  return memories.map(memory => ({
    id: `${parent}/${memory.id}`,
    label: memory.summary,
    description: memory.symbols.join(', '),
    iconPath: iconOf(memory),
    tooltip: [
      memory.content.slice(0, 1000),
      [memory.type, dayOf(memory.created), 'why' in memory && memory.why].filter(Boolean).join(' · '),
    ].join('\n\n'),
    accessibilityInformation: { label: `${memory.type}: ${memory.summary}` },
    command: { title: 'Open', command: `${PREFIX}.open`, arguments: [memory.id] },
  }));
}

function section(label: string, children: Row[]): Row[] {
  return children.length > 0 ? [{ id: label, label, children, collapsibleState: Expanded }] : [];
}

function group(
  id: string,
  label: string,
  icon: string,
  description: string,
  members: readonly Memory[],
): Row {
  const children = rowsOf(id, members.slice(0, SHOWN.members));
  const collapsibleState = children.length > 0 ? Collapsed : undefined;
  return { id, label, description, children, collapsibleState, iconPath: new vscode.ThemeIcon(icon) };
}

function unsavedRow({ key, memory }: Unsaved): Row {
  return {
    id: key,
    label: summaryOf(memory.content),
    iconPath: new vscode.ThemeIcon('warning'),
    command: { title: 'Retry', command: `${PREFIX}.retry`, arguments: [key] },
  };
}

function episodeRows(memories: readonly Memory[]): Row[] {
  const episodes = [...new Set(memories.flatMap(({ episode }) => episode ?? []))].slice(0, SHOWN.episodes);
  return episodes.map(episode => {
    const members = memories.filter(memory => memory.episode === episode).reverse();
    return group(
      `episode:${episode}`,
      dayOf(members[0]?.created ?? '') || 'Undated',
      'history',
      breakdownOf(members),
      members,
    );
  });
}

async function projectContext(service: Service): Promise<Content> {
  const [memories, patterns] = await Promise.all([service.list(), service.patterns().catch(() => [])]);
  const patternRows = patterns.slice(0, SHOWN.patterns).map(({ id, kind, title, evidence }) => {
    const ids = new Set(evidence);
    const members = memories.filter(memory => ids.has(memory.id));
    return group(id, title, kind.includes('error') ? 'bug' : 'tag', counted(ids.size, 'memory'), members);
  });
  const recent = memories
    .filter(({ type }) => type === 'decision' || type === 'insight')
    .slice(0, SHOWN.recent);
  return {
    isStale: memories[0]?.stale,
    rows: [
      ...section('Patterns', patternRows),
      ...section('Recent decisions and insights', rowsOf('recent', recent)),
      ...section('Work sessions', episodeRows(memories)),
    ],
  };
}

class Tree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<Row>;
  private readonly id: string;
  private rows: Row[] = [];

  constructor(ctx: Context, name: string) {
    this.id = `${PREFIX}.${name}`;
    this.view = ctx.own(vscode.window.createTreeView(this.id, { treeDataProvider: this }));
    ctx.own(this.changed);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] {
    return row?.children ?? this.rows;
  }

  follow(cause$: Observable<unknown>, load: () => Promise<Content>): Observable<unknown> {
    return merge(cause$, streamOf(this.view.onDidChangeVisibility)).pipe(
      startWith(undefined),
      filter(() => this.view.visible),
      switchMap(async () => vscode.window.withProgress({ location: { viewId: this.id } }, load)),
      tap(({ rows, description, isStale }) => {
        this.rows = rows;
        Object.assign(this.view, { description, message: isStale ? STALE : undefined });
        this.changed.fire();
        // The editor takes a tree for empty until it has drawn the rows. The text for that would flash, and take the focus with it.
        void vscode.commands.executeCommand('setContext', `${this.id}.empty`, rows.length === 0);
      }),
    );
  }
}

export class Sidebar {
  private readonly related: Tree;
  private readonly context: Tree;

  constructor(
    private readonly ctx: Context,
    private readonly recorder: Recorder,
  ) {
    this.related = new Tree(ctx, 'related');
    this.context = new Tree(ctx, 'context');
  }

  follow(): Observable<unknown> {
    const { ctx, recorder } = this;
    const service = ctx.use(TheService);
    const changed$ = service.changed$.pipe(auditTime(SETTLE_MS));
    // The status bar and the views' welcome text say what is wrong.
    const failed = (error: unknown): Content => (ctx.log.debug(messageOf(error)), { rows: [] });

    let path = this.activeFile(undefined);
    const switched$ = merge(
      streamOf(vscode.window.onDidChangeActiveTextEditor),
      streamOf(vscode.window.tabGroups.onDidChangeTabs),
      ctx.use(Editor).activePage$,
    ).pipe(
      debounce(() => timer(setting('fileChangeDebounceMs'))),
      map(() => this.activeFile(path)),
      filter(active => active !== path),
      tap(active => (path = active)),
    );
    async function related(): Promise<Content> {
      if (path === undefined) return { rows: [] };
      const description = path.split('/').at(-1);
      const hits = await service.forFile(path, { limit: setting('maxRelatedMemories') });
      return { rows: rowsOf('related', hits), description, isStale: hits.some(({ stale }) => stale) };
    }
    return merge(
      this.related.follow(merge(changed$, switched$, settingChanged$('maxRelatedMemories')), () =>
        related().catch(failed),
      ),
      this.context.follow(merge(changed$, recorder.unsaved$), async () => {
        const content = await projectContext(service).catch(failed);
        return {
          ...content,
          rows: [...section('Not saved yet', recorder.unsaved$.value.map(unsavedRow)), ...content.rows],
        };
      }),
    );
  }

  /** While the focus is in a webview or a terminal, the last file stays for as long as it can be seen. */
  private activeFile(last: string | undefined): string | undefined {
    const visible = vscode.window.visibleTextEditors.flatMap(editor => fileIn(this.ctx, editor) ?? []);
    const active = fileIn(this.ctx, vscode.window.activeTextEditor) ?? this.ctx.use(Editor).activePage();
    return active ?? visible.find(path => path === last) ?? visible[0];
  }
}
