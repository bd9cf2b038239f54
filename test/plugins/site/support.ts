import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';

/** The text of each file of a site, by address. */
export function readSite(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true }).filter(name =>
    statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(names.map(name => [name, readFileSync(join(folder, name), 'utf8')]));
}

export const pagesOf = site =>
  Object.keys(site)
    .filter(name => name.endsWith('.html'))
    .sort();

/** The links, images, scripts and styles that lead to no file or anchor of the site, or depend on its base path. */
export function deadLinks(site): string[] {
  return pagesOf(site).flatMap(page =>
    [...site[page].matchAll(/<(\w+)[^>]*? (?:href|src)="([^"]*)"/g)].flatMap(([, tag, url]) => {
      if (url.startsWith('data:') || (tag === 'a' && /^([a-z][\w+.-]*:|\/\/)/i.test(url))) return [];
      const [path, anchor] = url.split('#').map(decodeURIComponent);
      const target = site[path === '' ? page : posix.join(posix.dirname(page), path)];
      const isLive =
        !path.startsWith('/') &&
        target !== undefined &&
        (anchor === undefined || target.includes(` id="${anchor}"`));
      return isLive ? [] : [`${page}: ${url}`];
    }),
  );
}
