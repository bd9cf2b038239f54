import { Observable, Subject, debounceTime, startWith, switchMap, tap } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, definePlugin, withoutIcons, type PluginContext } from '../../../src/api';
import { SearchIndex } from '../../search-index/contract';
import { Search, type SearchHit } from '../contract';
import { isQuestion } from '../question';
import { showProgress, toggleMeaning } from './meaning';

const LIMIT = 50;
/** Below the best hits, and still in view. */
const OFFER_ROW = 3;
const TYPING_PAUSE_MS = 80;
const ICONS: Record<string, string> = {
  document: 'book',
  task: 'checklist',
  thread: 'comment-discussion',
  memory: 'lightbulb',
  workflow: 'type-hierarchy-sub',
  run: 'history',
};

interface Row extends vscode.QuickPickItem {
  hit?: SearchHit;
}

const OFFER: Row = {
  label: '$(sparkle) Search by meaning too…',
  detail: 'A small local model also finds what is put in other words.',
  alwaysShow: true,
};

function rowOf(hit: SearchHit): Row {
  const { title, id, kind, role, status, files } = hit.item;
  const place = [hit.heading, hit.snippet === title ? '' : hit.snippet].filter(Boolean).join(' › ');
  const iconPath = new vscode.ThemeIcon(ICONS[kind] ?? 'file');
  return {
    hit,
    iconPath,
    label: withoutIcons(title),
    // A thread's id is generated, and tells nobody anything.
    description: [role === 'thread' ? files[0] : id, status].filter(Boolean).join(' · '),
    detail: withoutIcons(place),
    alwaysShow: true,
  };
}

function rows$(ctx: PluginContext, query: string, mayOffer: () => Promise<boolean>): Observable<Row[]> {
  async function find(signal: AbortSignal): Promise<Row[]> {
    if (query.trim() === '') return [];
    const hits = await ctx.use(Search).find(query, { limit: LIMIT, signal });
    const rows = hits.length > 0 ? hits.map(rowOf) : [{ label: 'Nothing matches', alwaysShow: true }];
    return isQuestion(query) && (await mayOffer()) ? rows.toSpliced(OFFER_ROW, 0, OFFER) : rows;
  }
  return new Observable(subscriber => {
    const superseded = new AbortController();
    find(superseded.signal).then(
      rows => subscriber.next(rows),
      error => superseded.signal.aborted || ctx.use(Editor).showError(error),
    );
    return () => superseded.abort();
  });
}

function findAnything(ctx: PluginContext, initial: string): void {
  const pick = vscode.window.createQuickPick<Row>();
  const typed$ = new Subject<string>();
  pick.placeholder = 'Find anything by id or words, or ask a question';
  // The offer is made once, and stays for as long as this list is open.
  let offering: Promise<boolean> | undefined;
  const mayOffer = (): Promise<boolean> => (offering ??= ctx.use(SearchIndex).shouldOfferMeaning());
  pick.value = initial;
  pick.matchOnDetail = true;
  // Otherwise VS Code moves rows whose label matches above better hits. The typings lack this property.
  Object.assign(pick, { sortByLabel: false });
  const searching = typed$
    .pipe(
      startWith(initial),
      tap(() => (pick.busy = true)),
      debounceTime(TYPING_PAUSE_MS),
      switchMap(query => rows$(ctx, query, mayOffer)),
    )
    .subscribe(rows => {
      pick.items = rows;
      pick.activeItems = rows.slice(0, 1);
      pick.busy = false;
    });
  pick.onDidChangeValue(value => typed$.next(value));
  pick.onDidAccept(() => {
    const [row] = pick.selectedItems;
    if (row === OFFER) {
      pick.hide();
      toggleMeaning(ctx).catch(ctx.use(Editor).showError);
    }
    const hit = row?.hit;
    if (!hit) return;
    pick.hide();
    ctx.catalog.open(hit.item, { line: hit.line }).catch(ctx.use(Editor).showError);
  });
  pick.onDidHide(() => {
    searching.unsubscribe();
    pick.dispose();
  });
  pick.show();
}

export default definePlugin({
  activate(ctx) {
    ctx.own(showProgress(ctx));
    ctx.own(ctx.use(Editor).command('searchByMeaning', () => toggleMeaning(ctx)));
    ctx.own(
      ctx
        .use(Editor)
        .command('findAnything', (query?: unknown) =>
          findAnything(ctx, typeof query === 'string' ? query : ''),
        ),
    );
  },
});
