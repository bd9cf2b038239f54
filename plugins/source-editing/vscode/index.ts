import * as vscode from 'vscode';
import { definePlugin, type PluginContext } from '../../../src/api';
import { complete } from '../completion';
import { checkOpenLinks, provideQuickFixes } from './diagnostics';
import { provideNavigation } from './navigation';
import { MARKDOWN, pathOf } from './places';

const { Reference, Property, EnumMember, File, Module } = vscode.CompletionItemKind;
const KINDS = { item: File, anchor: Reference, key: Property, value: EnumMember, fence: Module };

function completionProvider(ctx: PluginContext): vscode.CompletionItemProvider {
  return {
    async provideCompletionItems(document, position) {
      const path = pathOf(ctx, document);
      if (!path) return undefined;
      const found = await complete(ctx, {
        path,
        text: document.getText(),
        line: position.line + 1,
        column: position.character,
      });
      if (!found) return undefined;
      const range = new vscode.Range(
        position.translate(0, -found.typed),
        position.translate(0, found.rest ?? 0),
      );
      return found.suggestions.map(({ kind, label, detail, insert }) => ({
        label: { label, description: detail },
        kind: KINDS[kind],
        insertText: insert ?? label,
        filterText: kind === 'item' ? `${label} ${detail}` : label,
        range,
      }));
    },
  };
}

export default definePlugin({
  activate(ctx) {
    ctx.own(vscode.languages.registerCompletionItemProvider(MARKDOWN, completionProvider(ctx), '[', '#'));
    ctx.own(provideNavigation(ctx));
    ctx.own(provideQuickFixes());
    checkOpenLinks(ctx);
  },
});
