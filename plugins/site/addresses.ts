// An address holds only letters, digits, `_`, `-` and `/`, before its extension, so it is a file name everywhere.

const LONGEST_NAME = 60;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/;

export const HOME = 'index.html';

export function slugOf(path: string): string {
  const names = path
    .normalize()
    .toLowerCase()
    .replace(/\.(md|ya?ml)$/, '')
    .split('/');
  return names
    .map(name => name.replace(/[^\p{L}\p{N}\p{M}_]+/gu, '-').replace(/^[-_]+|-$/g, ''))
    .map(name => [...name].slice(0, LONGEST_NAME).join('').replace(WINDOWS_DEVICE, '$&-') || 'page')
    .join('/');
}

/** From a page to the site's top. Every link is relative, so the site works under any base path. */
export function rootFrom(address: string): string {
  return '../'.repeat(address.split('/').length - 1);
}

export class Addresses {
  private readonly taken = new Set([HOME]);

  /** A number is appended if the address is taken. */
  claim(name: string): string {
    const base = slugOf(name);
    let address = `${base}.html`;
    for (let count = 2; this.taken.has(address); count++) address = `${base}-${count}.html`;
    this.taken.add(address);
    return address;
  }
}
