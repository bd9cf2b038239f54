import type { Subject } from 'rxjs';
import * as vscode from 'vscode';
import { inertMessage, type Choice, type Ui } from '../../api';
import type { Scope } from '../../core/scope';
import { FrontmatterFolder } from './fold-frontmatter';
import type { Previews } from './preview/previews';
import type { WindowProject } from './window-project';

const TEXT_SCHEME = 'vector-workbench-text';
const REPORT = 'vector-report';

/** A quick pick would draw `$(name)` as an icon. */
function withoutIcons<Value>({ label, description, value }: Choice<Value>): Choice<Value> {
  const escape = (text: string): string => text.replace(/\$\([\w~-]+\)/g, '\\$&');
  return { label: escape(label), description: description && escape(description), value };
}

function readOnlyTexts(scope: Scope): Ui['showText'] {
  const texts = new Map<string, string>();
  let count = 0;
  let folder: FrontmatterFolder | undefined;
  const provider = { provideTextDocumentContent: (uri: vscode.Uri) => texts.get(uri.query) ?? '' };
  scope.own(vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, provider));
  scope.own(
    vscode.workspace.onDidCloseTextDocument(
      ({ uri }) => uri.scheme === TEXT_SCHEME && texts.delete(uri.query),
    ),
  );
  return async (name, text) => {
    const query = String(++count);
    texts.set(query, text);
    const uri = vscode.Uri.from({ scheme: TEXT_SCHEME, path: `/${name.replaceAll('/', ' ')}`, query });
    let document = await vscode.workspace.openTextDocument(uri);
    // A language of our own wraps the sentences of a report.
    if (name.endsWith('.txt')) document = await vscode.languages.setTextDocumentLanguage(document, REPORT);
    const { Active, Beside } = vscode.ViewColumn;
    const { all, activeTabGroup } = vscode.window.tabGroups;
    // A text that follows another gets a tab next to it, since ever narrower columns are unreadable.
    const withText = all.find(({ tabs }) =>
      tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === TEXT_SCHEME),
    );
    const viewColumn = withText?.viewColumn ?? (activeTabGroup.activeTab ? Beside : Active);
    const editor = await vscode.window.showTextDocument(document, { viewColumn, preview: !withText });
    if (name.endsWith('.md')) (folder ??= scope.own(new FrontmatterFolder(TEXT_SCHEME))).fold(editor);
  };
}

export function editorUi(
  window: WindowProject,
  scope: Scope,
  previews: () => Pick<Previews, 'open' | 'refocus'>,
  dialogClosed$: Subject<void>,
): Ui {
  const {
    showInformationMessage: info,
    showWarningMessage: warning,
    showErrorMessage: error,
  } = vscode.window;
  return {
    canAsk: true,
    openPage: (path, location) => previews().open(path, location),
    showText: readOnlyTexts(scope),
    notify: (level, message) => void { info, warning, error }[level](inertMessage(message)),
    async confirm({ message, detail, accept }) {
      const answer = await warning(message, { modal: true, detail }, accept);
      previews().refocus();
      dialogClosed$.next();
      return answer === accept;
    },
    // A webview takes the focus back a moment after the palette closes, which would dismiss the list.
    pick: async (title, choices) =>
      (
        await vscode.window.showQuickPick(choices.map(withoutIcons), {
          title,
          matchOnDescription: true,
          ignoreFocusOut: true,
        })
      )?.value,
    input: async (title, value) => vscode.window.showInputBox({ title, value, ignoreFocusOut: true }),
    async openSource(path, line) {
      const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
      await vscode.commands.executeCommand('vscode.open', window.uriOf(path), { selection, preview: false });
    },
  };
}
