import { filter, take, takeWhile, timer, type Subscription } from 'rxjs';
import * as vscode from 'vscode';
import { readFrontmatter, type Disposable } from '../../api';

const RETRY_MS = 250;
const ATTEMPTS = 20;

/** The first visible stretch then ends with the first line. */
function isFolded({ visibleRanges }: vscode.TextEditor): boolean {
  return visibleRanges[0]?.end.line === 0;
}

function frontmatterOf(document: vscode.TextDocument): vscode.FoldingRange[] {
  const frontmatter = readFrontmatter(document.getText());
  // It ends on the line above the body, and the editor counts from 0.
  return frontmatter ? [new vscode.FoldingRange(0, frontmatter.bodyLine - 2)] : [];
}

/** Folds a read-only text's frontmatter to one labelled line. The text stays whole, and starts with its first sentence. */
export class FrontmatterFolder implements Disposable {
  private readonly label = vscode.window.createTextEditorDecorationType({
    after: {
      contentText: 'frontmatter',
      margin: '0 0 0 1em',
      color: new vscode.ThemeColor('descriptionForeground'),
    },
  });
  private readonly ranges: Disposable;
  private folding: Subscription | undefined;

  constructor(scheme: string) {
    this.ranges = vscode.languages.registerFoldingRangeProvider(
      { scheme, language: 'markdown' },
      { provideFoldingRanges: frontmatterOf },
    );
  }

  fold(editor: vscode.TextEditor): void {
    if (frontmatterOf(editor.document).length === 0) return;
    editor.setDecorations(this.label, [editor.document.lineAt(0).range]);
    // The editor drops a fold that comes before it has worked out the ranges, and does not say when it has.
    this.folding?.unsubscribe();
    this.folding = timer(0, RETRY_MS)
      .pipe(
        take(ATTEMPTS),
        takeWhile(() => !isFolded(editor)),
        filter(() => vscode.window.activeTextEditor === editor),
      )
      .subscribe(() => void vscode.commands.executeCommand('editor.fold', { selectionLines: [0] }));
  }

  dispose(): void {
    this.folding?.unsubscribe();
    this.label.dispose();
    this.ranges.dispose();
  }
}
