// A file that differs may still say the same: its cited symbol is as it was, or only our own bookkeeping changed.
import {
  findAnchor,
  giveWay,
  isMarkdown,
  readFrontmatter,
  withoutBom,
  type PluginContext,
} from '../../src/api';
import { namesOfItemAt, type History } from '../citations/contract';
import { Git, textOfBlob } from '../git/contract';
import { pathsMeantBy } from './item-text';
import { MAX_FILE_BYTES, type Reason } from './model';
import { sourceOf, tokensOf } from './symbols';

/** The files in which a move or a rename rewrites references. */
const MAY_HOLD_LINKS = /\.(mdx?|markdown|ya?ml|json|mimir-workflow)$/i;
const BOOKKEEPING = /^(status|state|category|updated|updated_at|updated_date|order|id|slug|code):.*\n/gm;
/** Where other tools keep a status: in a task's box, in a `Status:` line, or below a heading of that name. */
const STATUS_IN_BODY =
  /(?<=^[ \t>]*(?:[-*+]|\d+[.)]) +)\[.?\]|(?<=^[-* ]*status\W{0,2}:\W{0,3})[a-z]+|(?<=^#+ status\n\n?)[a-z]+/gim;
const WORD = /([^\s"'`[\]{}(),:#|<>]+)/;

interface Side {
  text: string;
  path: string;
}

/** Words and what stands between them, without what a status change or a repair touches. */
function piecesOf({ text, path }: Side): string[] {
  const plain = withoutBom(text).replace(/\r+\n/g, '\n');
  const end = readFrontmatter(plain)?.bodyOffset ?? 0;
  const kept = isMarkdown(path)
    ? plain.slice(0, end).replace(BOOKKEEPING, '') + plain.slice(end).replace(STATUS_IN_BODY, '')
    : plain;
  return kept.replace(/\[\[|\]\]/g, '').split(WORD);
}

/** The files and items that a word may refer to. */
function referentsOf(word: string, from: string, history: History): string[] {
  const [, type, code] = /^([a-z][a-z-]*?)-0*(\d+)(?![^-.])/.exec(word) ?? [];
  const named = type && history.lineageOf(`${type}-${code}`).length > 0 ? [`${type}-${code}`] : [];
  // Any word may be the start of a file name with spaces.
  return [...named, ...pathsMeantBy(word, from).map(path => history.itemNameAt(path) ?? path)];
}

/** The names that an item had before it was renumbered. */
function formerNamesOf(name: string, history: History): string[] {
  const path = history.lineageOf(name).at(-1)?.path;
  return path && history.itemNameAt(path) === name ? namesOfItemAt(path, history) : [];
}

/** A document's heading and aliases may hold its number, as in `RFC 0007: Cache`. */
function isOwnNumber(word: string, { path }: Side, history: History): boolean {
  return /^\d+$/.test(word) && Boolean(history.itemNameAt(path)?.endsWith(`-${Number(word)}`));
}

function saysTheSame(old: Side, now: Side, history: History): boolean {
  const [before, after] = [piecesOf(old), piecesOf(now)];
  return (
    before.length === after.length &&
    before.every((word, at) => {
      if (word === after[at]) return true;
      if (isOwnNumber(word, old, history) && isOwnNumber(after[at] ?? '', now, history)) return true;
      const referents = referentsOf(after[at] ?? '', now.path, history).flatMap(referent => [
        referent,
        ...formerNamesOf(referent, history),
      ]);
      return referentsOf(word, old.path, history).some(referent => referents.includes(referent));
    })
  );
}

async function citedPart(
  { markdown }: PluginContext,
  { text, path }: Side,
  symbol: string,
): Promise<string | undefined> {
  if (!/\.md$/i.test(path)) return sourceOf(symbol, text);
  const { headings } = await markdown.outline(text);
  const heading = findAnchor({ headings }, symbol)?.heading;
  if (!heading) return undefined;
  const next = headings.find(({ level, line }) => line > heading.line && level <= heading.level);
  return text
    .split('\n')
    .slice(heading.line - 1, next && next.line - 1)
    .join('\n');
}

async function matters(
  ctx: PluginContext,
  history: History,
  reason: Reason,
  texts: string[],
): Promise<boolean> {
  const { path, symbol } = reason.basis;
  const sideOf = (blob: string | undefined, text = ''): Side => ({
    text,
    path: history.lineageOf(path).findLast(version => version.blob === blob)?.path ?? path,
  });
  const [old, now] = [sideOf(reason.before, texts[0]), sideOf(reason.after, texts[1])];
  if (symbol) {
    // Where the symbol cannot be found, the whole file stands for it.
    const part = await citedPart(ctx, old, symbol);
    if (part !== undefined) [old.text, now.text] = [part, (await citedPart(ctx, now, symbol)) ?? ''];
    if (tokensOf(old.text) === tokensOf(now.text)) return false;
  }
  return !MAY_HOLD_LINKS.test(path) || !saysTheSame(old, now, history);
}

/** Those of the changes that a person need not see, from one call of git. */
export async function harmlessAmong(
  ctx: PluginContext,
  history: History,
  reasons: Iterable<Reason>,
): Promise<Set<Reason>> {
  const doubtful = [...reasons].filter(
    ({ change, basis }) => change === 'modified' && (basis.symbol || MAY_HOLD_LINKS.test(basis.path)),
  );
  const blobs = await ctx.use(Git).blobs(doubtful.flatMap(({ before = '', after = '' }) => [before, after]));
  const verdicts = new Map<string, boolean>();
  const harmless = new Set<Reason>();
  for (const reason of doubtful) {
    const { basis, before = '', after = '' } = reason;
    const key = [before, after, basis.path, basis.symbol].join('\n');
    if (!verdicts.has(key)) {
      const sides = [blobs.get(before), blobs.get(after)]
        .filter(bytes => bytes && bytes.length <= MAX_FILE_BYTES)
        .flatMap(bytes => textOfBlob(bytes) ?? []);
      verdicts.set(key, sides.length < 2 || (await matters(ctx, history, reason, sides)));
      await giveWay();
    }
    if (!verdicts.get(key)) harmless.add(reason);
  }
  return harmless;
}
