import { WorkbenchError } from '../../../src/api';

const SLUG_BYTES = 50;
const ID_ALPHABET = '0123456789abcdefghijklmnopqrstuvwxyz';
const RUDE = /ass|cock|cum|cunt|dick|fag|fuck|nazi|nig|piss|porn|rape|sex|shit|slut|tit|twat/;
const DRAWS_PER_LENGTH = 100;

/** The id comes from the file name alone. A separator inside the configured prefix does not count. */
export function splitFileName(path: string, prefix: string): { id: string; slug: string } {
  const name = path.slice(path.lastIndexOf('/') + 1, -'.md'.length);
  const from = prefix !== '' && name.startsWith(prefix) ? prefix.length : 1;
  for (const separator of ['--', '.', '-']) {
    const at = name.indexOf(separator, from);
    if (at !== -1) return { id: name.slice(0, at), slug: name.slice(at + separator.length) };
  }
  return { id: name, slug: '' };
}

/** Never empty: Beans would read a name without a slug back as a shorter id. */
export function slugOf(title: string): string {
  const words = title
    .toLowerCase()
    .replace(/[ _]/g, '-')
    .replace(/[^\p{L}\p{Nd}-]/gu, '')
    .replace(/-+/g, '-')
    .replace(/^-/, '');
  const { read } = new TextEncoder().encodeInto(words, new Uint8Array(SLUG_BYTES));
  return words.slice(0, read).replace(/-$/, '') || 'task';
}

export function checkPrefix(prefix: string): void {
  if (/^[.-]|--|[\\/:*?"<>|#\p{Cc}]/u.test(prefix)) {
    throw new WorkbenchError(
      'invalid-value',
      `The prefix "${prefix}" cannot start a file name. Use letters, digits and single hyphens, such as "shop-".`,
    );
  }
}

export function prefixFor(folderName: string): string {
  const plain = folderName.replace(/[^\p{L}\p{N}_.]+/gu, '-').replace(/^[.-]+|-$/g, '');
  return plain && `${plain}-`;
}

/** Ids grow longer than `length` only once those are nearly used up. */
export function drawId(prefix: string, length: number, taken: ReadonlySet<string>): string {
  for (let draw = 0; ; draw++) {
    const random = Array.from(
      { length: length + Math.floor(draw / DRAWS_PER_LENGTH) },
      () => ID_ALPHABET[Math.floor(Math.random() * ID_ALPHABET.length)],
    ).join('');
    if (!RUDE.test(random) && !taken.has(prefix + random)) return prefix + random;
  }
}
