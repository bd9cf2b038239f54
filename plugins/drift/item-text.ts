import { posix } from 'node:path';
import { htmlLinksIn, linksIn, readFrontmatter } from '../../src/api';
import { namesIn } from '../citations/contract';

/** The project paths that a link's target may mean in the file at `from`. */
export function pathsMeantBy(target: string, from: string): string[] {
  const decoded = target.replace(/(%[\da-f]{2})+/gi, codes =>
    String(Buffer.from(codes.replaceAll('%', ''), 'hex')),
  );
  return ['.', posix.dirname(from)].map(folder => posix.join(folder, decoded).replace(/\/$/, ''));
}

/** One version of an item, at the path that it had then. It is asked about each of its claims in turn. */
export class ItemText {
  private readonly frontmatter: string;
  private readonly targets: string[];
  private paths: Set<string> | undefined;
  private names: Set<string> | undefined;

  constructor(
    readonly source: string,
    private readonly path: string,
  ) {
    this.frontmatter = source.slice(0, readFrontmatter(source)?.bodyOffset ?? 0);
    this.targets = [...linksIn(source), ...htmlLinksIn(source)].map(({ target }) => target);
  }

  /** A link counts by where it leads, since a move spells it anew. */
  cites(pattern: string, written: string, symbol = ''): boolean {
    this.paths ??= new Set(
      this.targets.flatMap(target => pathsMeantBy(target.replace(/\s*[#?].*/s, ''), this.path)),
    );
    const isCited =
      this.paths.has(pattern) ||
      this.frontmatter.includes(written) ||
      this.source.includes(`\`${written.replace(/^\//, '')}`);
    return isCited && (this.source.includes(symbol) || this.source.includes(encodeURI(symbol)));
  }

  linksTo(name: string): boolean {
    return (this.names ??= namesIn([this.frontmatter, ...this.targets].join(' '))).has(name);
  }
}
