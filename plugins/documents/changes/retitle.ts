import {
  anchorOf,
  escapeMarkdown,
  findAnchor,
  html,
  lineEndingOf,
  type Catalog,
  type PluginContext,
} from '../../../src/api';
import { withFields } from './new-text';

/** The anchors that links to a file name, its own links included. */
export async function anchorsInto(catalog: Catalog, path: string): Promise<string[]> {
  const linking = (await catalog.linksTo(path)).map(({ from }) => from);
  const anchors: string[] = [];
  for (const item of new Set([...linking, ...(await catalog.at(path))])) {
    for (const { target } of item.links.filter(link => link.target.includes('#'))) {
      const found = await catalog.resolve(target, item.path);
      if (found?.path === path && found.anchor) anchors.push(found.anchor);
    }
  }
  return anchors;
}

/**
 * Sets the field, a description that only repeats it, and the first heading if it spells the old title. Those of
 * `anchors` that lead to that heading are kept above it.
 */
export async function withNewTitle(
  ctx: PluginContext,
  text: string,
  title: string,
  anchors: readonly string[],
): Promise<string> {
  const outline = await ctx.markdown.outline(text);
  const { title: old, description } = outline.frontmatter?.fields ?? {};
  const [first] = outline.headings;
  const written =
    typeof old === 'string' && [escapeMarkdown(old), old].find(form => first?.source.endsWith(form));
  const lines = text.split('\n');
  if (written && first?.level === 1 && old !== title) {
    const line = lines[first.line - 1] ?? '';
    const at = line.lastIndexOf(written);
    const linked = anchors.filter(anchor => findAnchor(outline, anchor)?.heading === first);
    // A link may give the heading's text, which is no valid id.
    const ids = new Set(
      linked.map(anchor => (/^[\p{L}\p{N}_-]+$/u.test(anchor) ? anchor : anchorOf(anchor))),
    );
    const marks = [...ids].map(anchor => html`<a id="${anchor}"></a>`).join('');
    const mark = marks && marks + lineEndingOf(text).repeat(2);
    if (at >= 0)
      lines[first.line - 1] =
        mark + line.slice(0, at) + escapeMarkdown(title) + line.slice(at + written.length);
  }
  return withFields(lines.join('\n'), { title, description: old && description === old ? title : undefined });
}
