import * as vscode from 'vscode';
import { readFrontmatter, type PluginContext } from '../../../src/api';
import { follow, linksIn, type Destination } from '../links';
import { MARKDOWN, locationOf, pathOf, rangeOf } from './places';

const EXCERPT_LENGTH = 300;

async function linkAt(
  ctx: PluginContext,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<{ range: vscode.Range; to: Destination } | undefined> {
  const path = pathOf(ctx, document);
  if (!path) return undefined;
  const link = (await linksIn(ctx, document.getText())).find(other => rangeOf(other).contains(position));
  const to = link && (await follow(ctx, link.target, path));
  return link && to && { range: rangeOf(link), to };
}

async function excerptOf(
  { files, markdown }: PluginContext,
  { path, heading }: Destination,
): Promise<string> {
  const text = path.endsWith('.md') ? await files.read(path, { unsaved: true }).catch(() => '') : '';
  const description = readFrontmatter(text)?.fields.description;
  if (!heading && typeof description === 'string') return description;
  const { prose, headings } = await markdown.outline(text);
  const first = prose.find(
    ({ line }) => line > (heading?.line ?? 0) && !headings.some(other => other.line === line),
  );
  return first?.source.slice(0, EXCERPT_LENGTH) ?? '';
}

export function provideNavigation(ctx: PluginContext): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerHoverProvider(MARKDOWN, {
      async provideHover(document, position) {
        const link = await linkAt(ctx, document, position);
        if (!link?.to.item) return undefined;
        const { item, heading } = link.to;
        const content = new vscode.MarkdownString('**')
          .appendText([item.title.trim(), heading?.text].filter(Boolean).join(' › '))
          .appendMarkdown('**\n\n')
          .appendText([item.id, item.status, ...item.tags].filter(Boolean).join(' · '))
          .appendMarkdown('\n\n')
          .appendText(await excerptOf(ctx, link.to));
        // Plain spaces let a long excerpt wrap.
        content.value = content.value.replaceAll('&nbsp;', ' ');
        return new vscode.Hover(content, link.range);
      },
    }),
    vscode.languages.registerDefinitionProvider(MARKDOWN, {
      async provideDefinition(document, position) {
        const link = await linkAt(ctx, document, position);
        if (!link?.to.path) return undefined;
        const { uri, range } = locationOf(ctx, link.to.path, link.to.line);
        return [{ originSelectionRange: link.range, targetUri: uri, targetRange: range }];
      },
    }),
    vscode.languages.registerReferenceProvider(MARKDOWN, {
      async provideReferences(document, position) {
        const link = await linkAt(ctx, document, position);
        const target = link?.to.item ?? link?.to.path ?? pathOf(ctx, document);
        const incoming = target ? await ctx.catalog.linksTo(target) : [];
        return incoming
          .filter(({ from }) => from.path)
          .map(({ from, line }) => locationOf(ctx, from.path, line));
      },
    }),
  );
}
