import type { Comparison, Place } from './comparison';
import { numberOf, present, type ReviewFile, type Thread } from './format';
import type { Review } from './store';
import { inFence } from './suggestions';

const MAX_QUOTED_LINES = 30;

export function nameOf({ sourceBranch, targetBranch }: ReviewFile): string {
  return `${sourceBranch} → ${targetBranch}`;
}

/** A run's branch says little to a person. */
export function labelOf({ file, run }: Review): string {
  return run ? `${run.agent}: ${run.title}` : nameOf(file);
}

export function describePlace(thread: Thread, place: Place | undefined): string {
  if (!place) return 'whole review';
  const { path, side, range } = place;
  const lines =
    range && (range.endLine > range.startLine ? `${range.startLine}-${range.endLine}` : range.startLine);
  return (
    (range ? `${path}:${lines}` : `${path}, outdated (was line ${thread.startLine ?? 1})`) +
    (range?.isChanged ? ', changed since' : '') +
    (side === 'base' ? ', old side' : '')
  );
}

async function codeOf(
  thread: Thread,
  place: Place | undefined,
  comparison: Comparison,
): Promise<string | undefined> {
  if (!place?.range) return place && thread.anchorText;
  const { startLine, endLine } = place.range;
  return (await comparison.lines(place.path, place.side))?.raw
    .slice(startLine - 1, Math.min(endLine, startLine - 1 + MAX_QUOTED_LINES))
    .join('\n');
}

/** A thread with its code, as Markdown for people and agents alike. */
export async function threadAsMarkdown(thread: Thread, comparison: Comparison): Promise<string> {
  const place = await comparison.place(thread);
  const code = await codeOf(thread, place, comparison);
  const comments = thread.comments.map(comment => {
    const { name, detail, body } = present(comment);
    return `**${name}**${detail && ` (${detail})`}:\n\n${body.replace(/^/gm, '> ').replace(/^> $/gm, '>')}`;
  });
  const facts = [thread.state, ...thread.tags.map(tag => `/${tag}`), `id \`${thread.id}\``].join(' · ');
  return [
    `## ${numberOf(thread)} ${describePlace(thread, place)}`,
    facts,
    ...(code ? [inFence(String(code))] : []),
    ...comments,
  ].join('\n\n');
}

export async function reviewAsMarkdown(file: ReviewFile, comparison: Comparison): Promise<string> {
  const open = file.threads.filter(({ state }) => state !== 'resolved').length;
  const threads = await Promise.all(file.threads.map(thread => threadAsMarkdown(thread, comparison)));
  return `${[`# Review of ${nameOf(file)}`, `Threads: ${file.threads.length}. Open: ${open}.`, ...threads].join('\n\n')}\n`;
}
