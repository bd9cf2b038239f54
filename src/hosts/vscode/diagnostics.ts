import {
  Subject,
  auditTime,
  combineLatest,
  concatMap,
  debounceTime,
  map,
  merge,
  startWith,
  switchMap,
} from 'rxjs';
import * as vscode from 'vscode';
import type { Problem } from '../../api';
import { ItemCatalog } from '../../core/catalog/item-catalog';
import { outlineOf } from '../../core/markdown/lazy';
import { BlockRegistry } from '../../core/pages/block-registry';
import { ProblemStore } from '../../core/problems';
import type { Scope } from '../../core/scope';
import type { Workbench } from '../../core/workbench';
import type { Previews } from './preview/previews';
import type { WindowProject } from './window-project';

const SETTLE_MS = 250;
const WHOLE_LINE = 10_000;

function toDiagnostic({ line, message, severity, rule }: Problem): vscode.Diagnostic {
  const level = severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(line - 1, 0, line - 1, WHOLE_LINE),
    message,
    level,
  );
  return Object.assign(diagnostic, { source: 'Vector', code: rule });
}

/** Fills Problems from config files, the catalog, and the fences of whatever is open as source or in the preview. */
export function showDiagnostics(
  workbench: Workbench,
  window: WindowProject,
  previews: Previews,
  scope: Scope,
): void {
  const collection = scope.own(vscode.languages.createDiagnosticCollection('vectorWorkbench'));
  const { items$, plugins$ } = workbench.events;
  const store = workbench.get(ProblemStore);
  const edited$ = new Subject<void>();
  const noteEdit = (document: vscode.TextDocument): void => {
    if (document.languageId === 'markdown') edited$.next();
  };
  scope.own(vscode.workspace.onDidOpenTextDocument(noteEdit));
  scope.own(vscode.workspace.onDidCloseTextDocument(noteEdit));
  scope.own(vscode.workspace.onDidChangeTextDocument(({ document }) => noteEdit(document)));

  async function checkOpenSources(): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const document of vscode.workspace.textDocuments.filter(
      ({ languageId }) => languageId === 'markdown',
    )) {
      const path = window.pathOf(document.uri);
      if (path)
        problems.push(
          ...(await workbench.get(BlockRegistry).check(path, (await outlineOf(document.getText())).fences)),
        );
    }
    return problems;
  }

  const none: Problem[] = [];
  const sources = [
    store.changed$.pipe(
      startWith(undefined),
      map(() => store.all()),
    ),
    previews.problems$,
    merge(items$, plugins$).pipe(
      startWith(undefined),
      auditTime(SETTLE_MS),
      concatMap(() => workbench.get(ItemCatalog).problems()),
      startWith(none),
    ),
    merge(edited$, plugins$).pipe(
      startWith(undefined),
      debounceTime(SETTLE_MS),
      switchMap(checkOpenSources),
      startWith(none),
    ),
  ];
  scope.own(
    combineLatest(sources)
      .pipe(auditTime(0))
      .subscribe(lists => {
        const unique = new Map(
          lists.flat().map(problem => [`${problem.path}:${problem.line}:${problem.message}`, problem]),
        );
        collection.clear();
        collection.set(
          [...unique.values()].map(problem => [window.uriOf(problem.path), [toDiagnostic(problem)]] as const),
        );
      }),
  );
}
