import { textOfBlob, type GitService } from '../git/contract';
import { MAX_FILE_BYTES, type Reason } from './model';

const MAX_EDITS = 1000;
const MAX_LINES = 200;

const pairOf = ({ before, after }: Reason): string => `${before} ${after}`;

/** The hunks of the first `limit` distinct changes, from one call of git. */
export async function diffsOf(
  git: GitService,
  reasons: readonly Reason[],
  limit: number,
): Promise<(reason: Reason) => string | undefined> {
  const distinct = new Map(
    reasons
      .filter(({ change, before, after }) => change !== 'unknown' && before !== after)
      .map(reason => [pairOf(reason), reason]),
  );
  const wanted = [...distinct.values()].slice(0, limit);
  if (wanted.length === 0) return () => undefined;
  const [{ structuredPatch }, blobs] = await Promise.all([
    import('diff'),
    git.blobs(wanted.flatMap(({ before, after }) => [before ?? '', after ?? ''])),
  ]);

  function diffOf({ before, after }: Reason): string {
    const [old, fresh] = [before, after].map(id => (id ? blobs.get(id) : Buffer.alloc(0)));
    if (!old || !fresh) return '(The earlier content is not in this clone.)';
    if ([old, fresh].some(bytes => bytes.length > MAX_FILE_BYTES || bytes.includes(0)))
      return '(The file is binary or too large to compare.)';
    const [oldText, freshText] = [old, fresh].map(textOfBlob);
    if (freshText === undefined) return '(The file is not valid UTF-8. Save it as UTF-8.)';
    if (oldText === undefined) return '(The earlier content is not valid UTF-8, so it cannot be compared.)';
    const patch = structuredPatch('', '', oldText, freshText, '', '', {
      context: 3,
      maxEditLength: MAX_EDITS,
    });
    if (!patch) return `(Over ${MAX_EDITS} lines differ.)`;
    const lines = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: body }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...body.map(line => line.replace(/\r$/, '').slice(0, 400)),
    ]);
    const rest = lines.length > MAX_LINES ? [`(${lines.length - MAX_LINES} more lines)`] : [];
    return [...lines.slice(0, MAX_LINES), ...rest].join('\n');
  }

  const diffs = new Map(wanted.map(reason => [pairOf(reason), diffOf(reason)]));
  return reason => (reason.change === 'unknown' ? undefined : diffs.get(pairOf(reason)));
}
