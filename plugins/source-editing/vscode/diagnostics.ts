import { Subject, concatMap, debounceTime, merge, startWith } from 'rxjs';
import * as vscode from 'vscode';
import { messageOf, type Disposable, type PluginContext } from '../../../src/api';
import { Validation } from '../../validation/contract';
import { correctionFor } from '../corrections';
import { brokenLinks } from '../links';
import { pathOf, rangeOf } from './places';

const SETTLE_MS = 300;
const SOURCE = 'Vector';

async function check(ctx: PluginContext, document: vscode.TextDocument): Promise<vscode.Diagnostic[]> {
  const path = pathOf(ctx, document);
  // Other Markdown, such as a website's, may follow other rules for links.
  if (!path || (await ctx.catalog.at(path)).length === 0) return [];
  return (await brokenLinks(ctx, path, document.getText())).map(link =>
    Object.assign(new vscode.Diagnostic(rangeOf(link), link.message, vscode.DiagnosticSeverity.Warning), {
      source: SOURCE,
      code: 'broken-link',
    }),
  );
}

export function checkOpenLinks(ctx: PluginContext): void {
  const collection = ctx.own(vscode.languages.createDiagnosticCollection('vectorWorkbench.links'));
  const edited$ = new Subject<void>();
  const isMarkdown = ({ languageId }: vscode.TextDocument): boolean => languageId === 'markdown';
  const note = (document: vscode.TextDocument): void => {
    if (isMarkdown(document)) edited$.next();
  };
  // Validate finds the same links, and Problems would list each twice.
  const claims = new Map<vscode.TextDocument, (Disposable | undefined)[]>();
  const claim = (document: vscode.TextDocument): void => {
    const path = pathOf(ctx, document);
    if (path && !claims.has(document))
      claims.set(
        document,
        ['broken-link', 'ambiguous-link'].map(rule => ctx.useOptional(Validation)?.takeOver(path, rule)),
      );
  };
  const release = (document: vscode.TextDocument): void => {
    collection.delete(document.uri);
    for (const held of claims.get(document) ?? []) held?.dispose();
    claims.delete(document);
  };
  ctx.own({ dispose: () => [...claims.values()].flat().forEach(held => held?.dispose()) });
  async function checkAll(): Promise<void> {
    for (const document of vscode.workspace.textDocuments.filter(isMarkdown)) {
      const { version } = document;
      const found = await check(ctx, document).catch(error => void ctx.log.warn(messageOf(error)));
      if (ctx.signal.aborted || document.isClosed || document.version !== version) continue;
      collection.set(document.uri, found);
      if (found?.length) claim(document);
    }
  }
  ctx.own(vscode.workspace.onDidOpenTextDocument(note));
  ctx.own(vscode.workspace.onDidChangeTextDocument(({ document }) => note(document)));
  ctx.own(vscode.workspace.onDidCloseTextDocument(release));
  ctx.own(
    merge(edited$, ctx.events.items$, ctx.events.files$)
      .pipe(startWith(undefined), debounceTime(SETTLE_MS), concatMap(checkAll))
      .subscribe(),
  );
}

function fixesFor(document: vscode.TextDocument, diagnostic: vscode.Diagnostic): vscode.CodeAction[] {
  const { start, end } = diagnostic.range;
  const fix = (title: string, from: number, to: number, text: string): vscode.CodeAction => {
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(start.line, from, start.line, to), text);
    return Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
      edit,
      diagnostics: [diagnostic],
    });
  };
  const fixes: vscode.CodeAction[] = [];
  const correction = correctionFor(diagnostic.message, document.getText(diagnostic.range));
  if (correction) {
    const { from, to, meant } = correction;
    fixes.push(
      Object.assign(fix(`Change to "${meant}"`, start.character + from, start.character + to, meant), {
        isPreferred: true,
      }),
    );
  }
  if (diagnostic.code !== 'broken-link') return fixes;
  const { text } = document.lineAt(start.line);
  const before = text.slice(0, start.character);
  const closing = /^(?:\\?\|([^\]]*))?\]\]/.exec(text.slice(end.character));
  if (/[^[(]#$/.test(before)) fixes.push(fix('Remove the anchor', start.character - 1, end.character, ''));
  else if (before.endsWith('[[') && closing)
    fixes.push(
      fix(
        'Turn the link into plain text',
        start.character - 2,
        end.character + closing[0].length,
        closing[1] ?? document.getText(diagnostic.range),
      ),
    );
  return fixes;
}

/** Serves the diagnostics of the core and of every plugin, in Markdown and YAML alike. */
export function provideQuickFixes(): vscode.Disposable {
  return vscode.languages.registerCodeActionsProvider(
    { scheme: 'file', pattern: '**/*.{md,yaml,yml,json}' },
    {
      provideCodeActions: (document, _range, { diagnostics }) =>
        diagnostics
          .filter(({ source }) => source === SOURCE)
          .flatMap(diagnostic => fixesFor(document, diagnostic)),
    },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}
