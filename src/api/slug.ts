export function slugOf(title: string): string {
  const words = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['untitled'];
  return words.join('-').slice(0, 80).replace(/-$/, '');
}

/** A slug must be ASCII, so other scripts are spelled in Latin letters. The tables are large, and load only then. */
export async function slugFor(title: string): Promise<string> {
  if (/^[ -~]*$/.test(title)) return slugOf(title);
  const { default: anyAscii } = await import('any-ascii');
  const words = title
    .normalize('NFC')
    .replace(/\p{sc=Han}/gu, ' $& ')
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ');
  return slugOf(anyAscii(words).replace(/['`]/g, ''));
}
