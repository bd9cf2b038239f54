import { auditTime } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, definePlugin } from '../../../src/api';
import { CodeLenses, type CodeSymbol, type Lens } from '../contract';

const REFRESH_MS = 150;

type FoundSymbol = vscode.DocumentSymbol | vscode.SymbolInformation;

function flatten(symbols: readonly FoundSymbol[]): CodeSymbol[] {
  return symbols.flatMap(symbol => {
    const { start, end } = 'range' in symbol ? symbol.range : symbol.location.range;
    return [
      { name: symbol.name, line: start.line + 1, endLine: end.line + 1 },
      ...flatten('children' in symbol ? symbol.children : []),
    ];
  });
}

async function symbolsOf({ uri }: vscode.TextDocument): Promise<CodeSymbol[]> {
  return flatten(
    (await vscode.commands.executeCommand<FoundSymbol[] | undefined>(
      'vscode.executeDocumentSymbolProvider',
      uri,
    )) ?? [],
  );
}

function toCodeLens(lens: Lens): vscode.CodeLens {
  const { title, tooltip, run } = lens;
  const line = Math.max(0, lens.line - 1);
  const command = { title, tooltip, command: run ? 'vectorWorkbench.codelens.run' : '', arguments: [lens] };
  return new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command);
}

export default definePlugin({
  activate(ctx) {
    const service = ctx.use(CodeLenses);
    const changed = ctx.own(new vscode.EventEmitter<void>());
    ctx.own(service.changed$.pipe(auditTime(REFRESH_MS)).subscribe(() => changed.fire()));
    ctx.own(ctx.use(Editor).command('codelens.run', (lens: Lens) => lens.run?.()));
    const provider: vscode.CodeLensProvider = {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses(document) {
        const path = ctx.files.relative(document.uri.fsPath);
        if (path === undefined) return [];
        let symbols: Promise<CodeSymbol[]> | undefined;
        const lenses = await service.lensesOf({
          path,
          text: document.getText(),
          symbols: () => (symbols ??= symbolsOf(document)),
        });
        return lenses.map(toCodeLens);
      },
    };
    ctx.own(vscode.languages.registerCodeLensProvider({ scheme: 'file' }, provider));
  },
});
