// The two patch formats of patch_doc. Both are strict: a patch that does not fit exactly changes nothing.
import { WorkbenchError, lineEndingOf, withoutBom } from '../../../src/api';

export type PatchFormat = 'apply_patch' | 'unified';

interface Hunk {
  before: string[];
  after: string[];
  /** The index of the first line of `before`, where the format states it. */
  at?: number;
  /** Which sides end without a line break. */
  unterminated?: { before: boolean; after: boolean };
}

export interface Patch {
  /** The files that the patch names. */
  paths: string[];
  hunks: Hunk[];
}

const refusal = (reason: string): WorkbenchError => new WorkbenchError('bad-patch', reason);

function linesOf(patch: string): string[] {
  const lines = patch.replace(/^\s*\n/, '').split(/\r?\n/);
  while (lines.at(-1) === '') lines.pop();
  const isFenced = /^(`{3,}|~{3,})/.test(lines[0] ?? '') && /^(`{3,}|~{3,})\s*$/.test(lines.at(-1) ?? '');
  return isFenced ? lines.slice(1, -1) : lines;
}

function addLine(hunk: Hunk | undefined, line: string): void {
  if (!hunk) throw refusal(`Expected a line that starts with "@@", but found: ${line}`);
  if (!/^[ +-]/.test(line))
    throw refusal(
      `Each line of a hunk must start with a space, "-" or "+", even an empty one. This does not: "${line}"`,
    );
  if (line[0] !== '+') hunk.before.push(line.slice(1));
  if (line[0] !== '-') hunk.after.push(line.slice(1));
}

function parseApplyPatch(lines: string[]): Patch {
  if (lines[0]?.trim() !== '*** Begin Patch' || lines.at(-1)?.trim() !== '*** End Patch')
    throw refusal(
      'The patch must lie between "*** Begin Patch" and "*** End Patch". For a unified diff, set format to "unified".',
    );
  const patch: Patch = { paths: [], hunks: [] };
  for (const line of lines.slice(1, -1)) {
    if (line.startsWith('*** Update File:')) patch.paths.push(line.slice('*** Update File:'.length).trim());
    else if (/^\*\*\* (Add|Delete|Move) /.test(line))
      throw refusal('A patch cannot add, delete or rename a file.');
    else if (line.startsWith('@@')) patch.hunks.push({ before: [], after: [] });
    else if (line !== '*** End of File') addLine(patch.hunks.at(-1), line);
  }
  if (patch.paths.length !== 1)
    throw refusal('The patch must have exactly one "*** Update File: <path>" line.');
  return patch;
}

function parseUnified(lines: string[]): Patch {
  const first = lines.findIndex(line => line.startsWith('@@'));
  const header = first === -1 ? lines : lines.slice(0, first);
  if (header.some(line => /^(rename |new file|deleted file|(---|\+\+\+) \/dev\/null)/.test(line)))
    throw refusal('A patch cannot add, delete or rename a file.');
  const paths = header.flatMap(line => /^(?:---|\+\+\+) ([^\t]+)/.exec(line)?.[1]?.trim() ?? []);
  if (paths.length !== 2)
    throw refusal('A unified diff must start with one "--- <path>" and one "+++ <path>" line.');
  const hunks: (Hunk & { counts: string })[] = [];
  lines.slice(header.length).forEach((line, index, body) => {
    const hunk = hunks.at(-1);
    if (line.startsWith('@@')) {
      const [, start, removed = '1', added = '1'] =
        /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line) ?? [];
      if (start === undefined)
        throw refusal(`Write a hunk's header as "@@ -line,count +line,count @@", not "${line}".`);
      hunks.push({
        before: [],
        after: [],
        at: Number(start) - Number(removed !== '0'),
        counts: `${removed} and ${added}`,
      });
    } else if (hunk && line.startsWith('\\')) {
      const side = body[index - 1]?.[0];
      const { before = false, after = false } = hunk.unterminated ?? {};
      hunk.unterminated = { before: before || side !== '+', after: after || side !== '-' };
    } else addLine(hunk, line === '' ? ' ' : line);
  });
  hunks.forEach(({ before, after, counts }, index) => {
    const found = `${before.length} and ${after.length}`;
    if (found !== counts)
      throw refusal(`Hunk ${index + 1} has ${found} old and new lines, but its header says ${counts}.`);
  });
  return { paths, hunks };
}

export function parsePatch(text: string, format: PatchFormat): Patch {
  const patch = (format === 'unified' ? parseUnified : parseApplyPatch)(linesOf(text));
  if (patch.hunks.length === 0) throw refusal('The patch has no hunk.');
  return patch;
}

function locate(lines: readonly string[], { before, at }: Hunk, earliest: number, name: string): number {
  const fitsAt = (start: number): boolean => before.every((line, offset) => lines[start + offset] === line);
  if (at !== undefined && at >= earliest && at <= lines.length && fitsAt(at)) return at;
  const places =
    before.length > 0 ? [...lines.keys()].filter(start => start >= earliest && fitsAt(start)) : [];
  const listed = places
    .slice(0, 5)
    .map(start => start + 1)
    .join(', ');
  if (at !== undefined)
    throw refusal(
      `${name} does not match at line ${at + 1}.${listed && ` Its old lines stand at line ${listed}.`}`,
    );
  if (before.length === 0) throw refusal(`${name} only adds lines. Give it a line of context.`);
  if (places.length > 1) throw refusal(`${name} matches at lines ${listed}. Give it more context.`);
  if (places[0] !== undefined) return places[0];
  const missing = before.find(line => !lines.includes(line));
  throw refusal(
    `${name} does not match${missing === undefined ? ' after the hunk before it' : `: the document has no line "${missing}"`}.`,
  );
}

/** Keeps the text's line endings, and its BOM if it has one. */
export function applyPatch(text: string, { hunks }: Patch): string {
  const body = withoutBom(text);
  if (body.includes('\r\n') && /(?<!\r)\n/.test(body))
    throw refusal('The document mixes LF and CRLF line endings. Call validate_fix first.');
  const eol = lineEndingOf(body);
  const lines = body.split(eol);
  let isTerminated = lines.at(-1) === '';
  if (isTerminated) lines.pop();
  const parts: string[][] = [];
  let done = 0;
  hunks.forEach((hunk, index) => {
    const start = locate(lines, hunk, done, `Hunk ${index + 1}`);
    parts.push(lines.slice(done, start), hunk.after);
    done = start + hunk.before.length;
    if (hunk.unterminated) isTerminated = !hunk.unterminated.after;
  });
  const result = [...parts.flat(), ...lines.slice(done), ...(isTerminated ? [''] : [])].join(eol);
  if (result.startsWith('\uFEFF')) throw refusal('The patch adds a byte order mark.');
  return text.slice(0, text.length - body.length) + result;
}
