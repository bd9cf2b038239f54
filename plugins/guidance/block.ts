// Our text inside a file that may also hold the user's. The opening mark records a hash of the text, to notice edits,
// and what was added around it, so that removing it gives back the very bytes that were there.
import { createHash } from 'node:crypto';
import { lineEndingOf } from '../../src/api';

const BLOCK =
  /<!-- vector-workbench:begin (\w+) (new|\d) -->\r?\n([^]*?)<!-- vector-workbench:end -->(?:\r?\n)?/;

/** The block was edited, or the file must be ours alone and is not. */
export const KEEP = Symbol('keep');

type Edited = string | undefined | typeof KEEP;

function hashOf(content: string): string {
  return createHash('sha256').update(content.replaceAll('\r\n', '\n')).digest('hex').slice(0, 8);
}

/** `origin` is `new` if we made the file, else the number of line breaks that we put before the block. */
function blockOf(content: string, origin: string, eol: string): string {
  const block = `<!-- vector-workbench:begin ${hashOf(content)} ${origin} -->\n${content}<!-- vector-workbench:end -->\n`;
  return block.replaceAll('\n', eol);
}

export function hasBlock(text: string | undefined): boolean {
  return text?.includes('<!-- vector-workbench:begin') ?? false;
}

/** A file with `frontmatter` is one that we create, and never join. */
export function withBlock(text: string | undefined, content: string, frontmatter = ''): Edited {
  if (text === undefined) return frontmatter + blockOf(content, 'new', '\n');
  const eol = lineEndingOf(text);
  const found = BLOCK.exec(text);
  if (found) {
    const [whole, hash, origin = '', old = ''] = found;
    if (hashOf(old) !== hash) return KEEP;
    return (
      text.slice(0, found.index) + blockOf(content, origin, eol) + text.slice(found.index + whole.length)
    );
  }
  if (frontmatter || hasBlock(text)) return KEEP;
  const breaks = text === '' ? 0 : text.endsWith('\n') ? 1 : 2;
  return text + eol.repeat(breaks) + blockOf(content, String(breaks), eol);
}

/** Undefined if the file was ours and nothing else is in it. */
export function withoutBlock(text: string | undefined, frontmatter = ''): Edited {
  const found = text === undefined ? null : BLOCK.exec(text);
  if (text === undefined || !found) return hasBlock(text) ? KEEP : text;
  const [whole, hash, origin, content = ''] = found;
  if (hashOf(content) !== hash) return KEEP;
  const eol = lineEndingOf(text);
  const after = text.slice(found.index + whole.length);
  const before = text.slice(0, found.index);
  if (origin === 'new') {
    const head = frontmatter.replaceAll('\n', eol);
    return (before.startsWith(head) ? before.slice(head.length) : before) + after || undefined;
  }
  // Text that came later must not be joined to the last line before the block.
  const added = eol.repeat(after === '' ? Number(origin) : Math.min(1, Number(origin)));
  const isOurs = before.endsWith(added) && (origin === '2' || before.endsWith(`\n${added}`));
  return (isOurs ? before.slice(0, before.length - added.length) : before) + after;
}
