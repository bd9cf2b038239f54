import * as vscode from 'vscode';
import { definePlugin } from '../../../src/api';
import { TagSetToken, type TagSet } from '../tag-set';
import { showTagsView } from './tags-view';

/** All extensions' comment boxes share one scheme. A new comment's box has its controller's id as the authority. */
function tagCompletion(tags: TagSet): vscode.CompletionItemProvider {
  return {
    provideCompletionItems(document, position) {
      const typed = /(?<=^|\s)\/[\w-]*$/.exec(
        document.lineAt(position).text.slice(0, position.character),
      )?.[0];
      if (typed === undefined || !/^vectorWorkbench\./i.test(document.uri.authority)) return [];
      const range = new vscode.Range(position.translate(0, -typed.length), position);
      return tags.known().map((tag, index) => ({
        label: `/${tag}`,
        insertText: `/${tag} `,
        kind: vscode.CompletionItemKind.EnumMember,
        sortText: String(index).padStart(4, '0'),
        range,
      }));
    },
  };
}

export default definePlugin({
  activate(ctx) {
    const tags = ctx.use(TagSetToken);
    tags.personal = () => vscode.workspace.getConfiguration().get<string[]>('vectorWorkbench.tags.extra', []);
    ctx.own(vscode.languages.registerCompletionItemProvider({ scheme: 'comment' }, tagCompletion(tags), '/'));
    showTagsView(ctx);
  },
});
