import { WorkbenchError } from '../errors';

/**
 * The box that starts a checklist entry. Only `x` and `X` are done: people and other tools write `[~]`, `[o]` or
 * another sign for work that is under way, and `[]` by mistake. Other letters and digits are labels, as in Spec Kit's
 * `[P]` and a citation's `[1]`. Kiro marks an optional task with a star after its box.
 * @internal
 */
export const BOX = /^\[([^\S\n]*|[xXoO]|[^\p{L}\p{N}\s[\]\\]\uFE0F?| [xX] ?|[xX] )\](?!\(|\[(?!\[))/u;

/** Puts `mark`, such as `x` or a space, into the box on `line`. Every other byte stays. */
export function setBox(text: string, line: number, mark: string): string {
  const lines = text.split('\n');
  // An entry's text may start below its bullet, or after a footnote's label.
  const index = /^[\s>]*(?:[-*+]|\d+[.)])\s*$/.test(lines[line - 1] ?? '') ? line : line - 1;
  const old = lines[index] ?? '';
  const at = old.indexOf('[', /^\s*\[\^[^\]]*\]:/.exec(old)?.[0].length);
  const [box] = BOX.exec(old.slice(at)) ?? [];
  if (at === -1 || !box) throw new WorkbenchError('not-found', `Line ${line} has no checkbox.`);
  lines[index] = `${old.slice(0, at)}[${mark}]${old.slice(at + box.length)}`;
  return lines.join('\n');
}
