import { firstValueFrom, race, timer } from 'rxjs';
import * as vscode from 'vscode';
import { plainName } from '../lenses';

/** A language server that is still starting must not hold up saving. */
const TIMEOUT_MS = 5000;
const SCOPES = new Set<vscode.SymbolKind>(
  (['Class', 'Enum', 'Function', 'Interface', 'Method', 'Struct'] as const).map(
    kind => vscode.SymbolKind[kind],
  ),
);

type FoundSymbol = vscode.DocumentSymbol | vscode.SymbolInformation;

/** The innermost function or class at a position, else whatever is declared there at the top level. */
function symbolAt(
  symbols: readonly FoundSymbol[],
  position: vscode.Position,
  isTop = true,
): string | undefined {
  const around = symbols.filter(symbol => {
    const { start, end } = 'range' in symbol ? symbol.range : symbol.location.range;
    return start.line <= position.line && position.line <= end.line;
  });
  const children = around.flatMap(symbol => ('children' in symbol ? symbol.children : []));
  const inner = children.length > 0 ? symbolAt(children, position, false) : undefined;
  return (
    inner ??
    around.findLast(({ kind, name }) => (isTop || SCOPES.has(kind)) && !/^<| callback$/.test(name))?.name
  );
}

export async function symbolsOf({ document, selection }: vscode.TextEditor): Promise<string[]> {
  const text = document.getText(selection);
  const start = document.positionAt(
    document.offsetAt(selection.start) + text.length - text.trimStart().length,
  );
  const asking = vscode.commands
    .executeCommand<FoundSymbol[] | undefined>('vscode.executeDocumentSymbolProvider', document.uri)
    .then(undefined, () => undefined);
  const found = await firstValueFrom(race(asking, timer(TIMEOUT_MS)));
  // Without language support, a declaration in the selection still names itself.
  const declared = /\b(?:function|class|def|func|fn|interface|struct)\s+([\w$]+)/.exec(text)?.[1];
  const name = symbolAt(found || [], start) ?? declared;
  return name ? [plainName(name)] : [];
}
