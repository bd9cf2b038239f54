import { WorkbenchError, setBox, type Markdown } from '../../../src/api';

/**
 * Ticks the items that read as one of `wanted` or else hold it; without any, all.
 * What only looks like an item, as in code, is left alone.
 */
export async function tickChecklist(
  markdown: Markdown,
  body: string,
  wanted: readonly string[] = [],
): Promise<{ body: string; total: number; ticked: number }> {
  // The added line keeps a body that starts with a rule from reading as frontmatter.
  const lines = `\n${body}`.split('\n');
  const { checklist } = await markdown.outline(lines.join('\n'));
  const textAt = (line: number): string => lines[line - 1] ?? '';
  const named = wanted.flatMap(text => {
    const holding = text.trim() === '' ? [] : checklist.filter(({ line }) => textAt(line).includes(text));
    if (holding.length === 0) throw new WorkbenchError('not-found', `No checklist item holds "${text}".`);
    const exact = holding.filter(
      ({ line }) =>
        textAt(line)
          .replace(/^.*?\[.*?\]/, '')
          .trim() === text.trim(),
    );
    return exact.length > 0 ? exact : holding;
  });
  const open = checklist.filter(item => !item.done && (wanted.length === 0 || named.includes(item)));
  for (const { line } of open) lines[line - 1] = setBox(textAt(line), 1, 'x');
  return { body: lines.slice(1).join('\n'), total: checklist.length, ticked: open.length };
}
