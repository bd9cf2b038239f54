import { WorkbenchError, lineEndingOf } from '../../src/api';
import { Lines } from './anchors';
import type { Thread } from './format';

interface Suggestion {
  /** The lines that it expects, where it says. */
  old?: string[];
  lines: string[];
}

function fenced(body: string, language: string): string[] | undefined {
  const found = new RegExp(`^(\`{3,})${language}[ \\t]*\\n([^]*?)^\\1`, 'm').exec(
    body.replaceAll('\r\n', '\n'),
  );
  return found?.[2]?.split('\n').slice(0, -1);
}

/** In a fence longer than any run of backticks in the code. */
export function inFence(code: string, language = ''): string {
  const fence = '`'.repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map(run => run.length)) + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

/** A `suggestion` fence with the new lines, or version 1's marked `diff` fence. */
export function suggestionIn(body: string): Suggestion | undefined {
  const lines = fenced(body, 'suggestion');
  if (lines) return { lines };
  const diff = body.includes('**Suggestion:**') ? fenced(body, 'diff') : undefined;
  const signed = (sign: string): string[] =>
    diff?.filter(line => line.startsWith(sign)).map(line => line.slice(2)) ?? [];
  return diff && { old: signed('-'), lines: signed('+') };
}

/** Refuses unless the thread's lines are still those that the suggestion was made for. */
export function applySuggestion(
  text: string,
  thread: Thread,
  { old, lines: replacement }: Suggestion,
  suggestedFor = thread.anchor?.range,
): string {
  const lines = new Lines(text);
  const range = lines.locate(thread);
  const current = range && lines.hashOf(range);
  const expected = old ? new Lines(old.join('\n')).hash : (suggestedFor ?? current);
  if (!range || current !== expected) {
    throw new WorkbenchError(
      'outdated',
      'The lines have changed since this was suggested. Make the change by hand.',
    );
  }
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const pieces = text.slice(bom.length).split(/(?<=\n)/);
  const ending = /\r?\n$/.exec(pieces[range.endLine - 1] ?? '')?.[0] ?? '';
  const inserted = replacement.length > 0 ? replacement.join(lineEndingOf(text)) + ending : '';
  return bom + pieces.toSpliced(range.startLine - 1, range.endLine - range.startLine + 1, inserted).join('');
}
