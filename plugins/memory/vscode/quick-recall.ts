import { debounceTime, firstValueFrom, startWith, switchMap, takeUntil, tap } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf } from '../../../src/api';
import type { Hit, Memory } from '../contract';
import { TheService } from '../service';
import type { Context } from '../store';
import type { DetailView } from './detail';
import { iconOf, inert } from './display';
import { streamOf } from './settings';

const TYPING_MS = 200;
const LIMIT = 20;
const TITLE = 'Quick Recall';
const FAILED_QUERY_KEY = 'memory.failedQuery';

const button = (icon: string, tooltip: string): vscode.QuickInputButton => ({
  iconPath: new vscode.ThemeIcon(icon),
  tooltip,
});
const COPY = button('copy', 'Copy');
const INSERT = button('comment', 'Insert as Comment');
const HELPFUL = button('thumbsup', 'Helpful');
const IRRELEVANT = button('thumbsdown', 'Irrelevant');

type Row = vscode.QuickPickItem & { memory?: Memory; error?: unknown };

function rowOf(memory: Memory | Hit): Row {
  const why = 'why' in memory && memory.why !== 'matches' && memory.why;
  const facts = [memory.type, ...memory.symbols, ...memory.files, why, memory.stale && 'from the cache'];
  return {
    memory,
    label: inert(memory.summary),
    detail: inert(facts.filter(Boolean).join(' · ')),
    iconPath: iconOf(memory),
    alwaysShow: true,
    buttons: [COPY, INSERT, HELPFUL, IRRELEVANT],
  };
}

/** The editor knows each language's comments, so the text goes in plain and is then commented out. */
async function insertAsComment(target: vscode.TextEditor | undefined, { content }: Memory): Promise<void> {
  if (!target) return void vscode.window.showWarningMessage('Open a file first, to insert a comment there.');
  const editor = await vscode.window.showTextDocument(target.document, target.viewColumn);
  const { text, lineNumber, firstNonWhitespaceCharacterIndex } = editor.document.lineAt(
    editor.selection.start,
  );
  const prose = content.replace(/^(`{3,})[^]*?^\1$/gm, '').trim() || content;
  // Where the only comments are blocks, the text must not end one.
  const lines = prose.replace(/\*\/|-->/g, end => `${end.slice(0, -1)} ${end.slice(-1)}`).split('\n');
  const indent = text.slice(0, firstNonWhitespaceCharacterIndex);
  const block = lines.map(line => `${line && indent}${line}\n`).join('');
  const start = new vscode.Position(lineNumber, 0);
  if (!(await editor.edit(edit => edit.insert(start, block)))) return;
  const end = editor.document.lineAt(lineNumber + lines.length - 1).range.end;
  editor.selection = new vscode.Selection(start, end);
  await vscode.commands.executeCommand('editor.action.addCommentLine');
}

export async function quickRecall(ctx: Context, detail: DetailView, query?: string): Promise<void> {
  const service = ctx.use(TheService);
  const { state, showError } = ctx.use(Editor);
  const target = vscode.window.activeTextEditor;
  const picker = vscode.window.createQuickPick<Row>();
  // Where the editor honours it, this keeps our order when a label happens to hold the query.
  Object.assign(picker, { title: TITLE, sortByLabel: false });
  picker.placeholder = 'Words, identifiers or an error message';
  picker.value = query ?? state.get(FAILED_QUERY_KEY) ?? '';

  async function search(text: string): Promise<Row[]> {
    try {
      const found = text.trim()
        ? await service.recall(text, { limit: LIMIT })
        : (await service.list()).slice(0, LIMIT);
      if (state.get(FAILED_QUERY_KEY)) await state.update(FAILED_QUERY_KEY, undefined);
      const nothing = text.trim() ? 'No memory has these words.' : 'Nothing is remembered yet.';
      return found.length > 0 ? found.map(rowOf) : [{ label: nothing, alwaysShow: true }];
    } catch (error) {
      await state.update(FAILED_QUERY_KEY, text);
      return [
        { label: '$(warning) Cannot search now', detail: inert(messageOf(error)), error, alwaysShow: true },
      ];
    }
  }

  async function act(chosen: vscode.QuickInputButton, memory: Memory): Promise<void> {
    if (chosen === HELPFUL || chosen === IRRELEVANT) {
      await service.rate(memory.id, chosen === HELPFUL ? 'helpful' : 'irrelevant');
      picker.title = `${TITLE}: rated ${chosen.tooltip?.toLowerCase()}`;
      return;
    }
    picker.hide();
    await (chosen === COPY
      ? vscode.env.clipboard.writeText(memory.content)
      : insertAsComment(target, memory));
    // Using a result is a rating too, and not one to trouble anybody about.
    await service.rate(memory.id, 'helpful').catch(error => ctx.log.debug(messageOf(error)));
  }

  /** The query that the rows belong to. */
  let answered: string | undefined;
  async function accept(): Promise<void> {
    // Enter can come before the rows have caught up with the typing.
    const [row] = picker.value === answered ? picker.selectedItems : await search(picker.value);
    if (row?.error) {
      // The row has room only for the start of the message.
      picker.hide();
      throw row.error;
    }
    if (!row?.memory) return;
    picker.hide();
    await detail.open(row.memory.id);
  }

  const hidden$ = streamOf(picker.onDidHide);
  streamOf(picker.onDidChangeValue)
    .pipe(
      debounceTime(TYPING_MS),
      startWith(picker.value),
      tap(() => (picker.busy = true)),
      switchMap(async text => ({ text, items: await search(text) })),
      takeUntil(hidden$),
    )
    .subscribe(({ text, items }) => {
      answered = text;
      Object.assign(picker, { items, busy: false });
    });
  picker.onDidTriggerItemButton(
    ({ button: chosen, item }) => item.memory && act(chosen, item.memory).catch(showError),
  );
  picker.onDidAccept(() => accept().catch(showError));
  picker.show();
  await firstValueFrom(hidden$);
  picker.dispose();
}
