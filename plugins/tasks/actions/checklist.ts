import { WorkbenchError, type Markdown } from '../../../src/api';

/** Ticks the items that hold one of `wanted`, or all. What only looks like an item, as in code, is left alone. */
export async function tickChecklist(
  markdown: Markdown,
  body: string,
  wanted: readonly string[] = [],
): Promise<{ body: string; total: number; ticked: number }> {
  // The added line keeps a body that starts with a rule from reading as frontmatter.
  const lines = `\n${body}`.split('\n');
  const { checklist } = await markdown.outline(lines.join('\n'));
  const holds = (line: number, text: string): boolean => lines[line - 1]?.includes(text) ?? false;
  const missing = wanted.find(text => !checklist.some(({ line }) => holds(line, text)));
  if (missing !== undefined) throw new WorkbenchError('not-found', `No checklist item holds "${missing}".`);
  const open = checklist.filter(
    ({ done, line }) => !done && (wanted.length === 0 || wanted.some(text => holds(line, text))),
  );
  for (const { line } of open) lines[line - 1] = lines[line - 1]?.replace('[ ]', '[x]') ?? '';
  return { body: lines.slice(1).join('\n'), total: checklist.length, ticked: open.length };
}
