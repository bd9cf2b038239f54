import { isAbsolute, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { Editor, type PluginContext } from '../../../src/api';
import type { PlacedLink } from '../links';

export const MARKDOWN: vscode.DocumentFilter = { language: 'markdown', scheme: 'file' };

/** Undefined outside the project. */
export function pathOf(ctx: PluginContext, { uri }: vscode.TextDocument): string | undefined {
  if (uri.scheme !== 'file') return undefined;
  const path = relative(ctx.use(Editor).fsPathOf(''), uri.fsPath);
  return isAbsolute(path) || path.split(sep)[0] === '..'
    ? ctx.files.relative(uri.fsPath)
    : path.replaceAll(sep, '/');
}

export function locationOf(ctx: PluginContext, path: string, line: number): vscode.Location {
  return new vscode.Location(
    vscode.Uri.file(ctx.use(Editor).fsPathOf(path)),
    new vscode.Position(line - 1, 0),
  );
}

export function rangeOf({ line, from, to }: PlacedLink): vscode.Range {
  return new vscode.Range(line - 1, from, line - 1, to);
}
