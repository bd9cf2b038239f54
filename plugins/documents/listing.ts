import { giveWay } from '../../src/api';
import { compareDocuments, documentAt, type DocumentFile } from './contract';
import { codeKey, parseReference, type Reference } from './names';

const PATHS_PER_STEP = 200;

const slugIn = ({ id, type, code }: Reference): string => id.slice(`${type}-${code}-`.length);

/** The paths that {@link Listing.matching} could need for this reference: those with its code or its slug. */
export function candidatesFor(reference: Reference, paths: readonly string[]): string[] {
  const [code, slug] = [new RegExp(`-0*${reference.code.replace(/^0+(?=\d)/, '')}\\b`), slugIn(reference)];
  return paths.filter(path => code.test(path) || (slug !== '' && path.includes(slug)));
}

/** The documents among a list of paths, arranged for look-ups. */
export class Listing {
  private readonly byType = new Map<string, DocumentFile[]>();
  private readonly byCode = new Map<string, DocumentFile[]>();
  private readonly sorted = new Set<string>();
  private bySlug: Map<string, DocumentFile[]> | undefined;

  private constructor(readonly paths: readonly string[]) {}

  /** Built in slices, so that a large vault does not hold up the editor. */
  static async of(paths: readonly string[]): Promise<Listing> {
    const listing = new Listing(paths);
    for (let start = 0; start < paths.length; start += PATHS_PER_STEP) {
      if (start > 0) await giveWay();
      listing.add(paths.slice(start, start + PATHS_PER_STEP));
    }
    return listing;
  }

  private add(paths: readonly string[]): void {
    for (const path of paths) {
      const file = documentAt(path);
      if (!file) continue;
      const key = codeKey(file.type, file.code, file.package);
      if (!this.byCode.get(key)?.push(file)) this.byCode.set(key, [file]);
      if (!this.byType.get(file.type)?.push(file)) this.byType.set(file.type, [file]);
    }
  }

  ofType(type: string): readonly DocumentFile[] {
    const files = this.byType.get(type) ?? [];
    if (!this.sorted.has(type)) files.sort(compareDocuments);
    this.sorted.add(type);
    return files;
  }

  withCode(type: string, code: string | number, owner?: string): readonly DocumentFile[] {
    return this.byCode.get(codeKey(type, code, owner)) ?? [];
  }

  /** The documents that `text` may mean: one, unless codes clash and no exact id decides, or its slug is another's. */
  matching(text: string, defaultPackage?: string): readonly DocumentFile[] {
    const reference = parseReference(text);
    if (!reference) return [];
    const files = this.withCode(reference.type, reference.code, reference.package ?? defaultPackage);
    const exact = files.filter(({ id }) => id === reference.id);
    if (exact.length > 0) return exact;
    const [first] = files;
    const slug = slugIn(reference);
    return first && slug && slug !== first.slug ? [...files, ...this.renumbered({ ...first, slug })] : files;
  }

  /** Those that may have had this id. A renumbered document keeps its slug, and gets a higher code. */
  private renumbered(former: DocumentFile): DocumentFile[] {
    const keyOf = (file: DocumentFile): string => `${file.package ?? ''}/${file.type}/${file.slug}`;
    if (!this.bySlug) {
      this.bySlug = new Map();
      for (const file of [...this.byType.values()].flat())
        if (!this.bySlug.get(keyOf(file))?.push(file)) this.bySlug.set(keyOf(file), [file]);
    }
    return this.bySlug.get(keyOf(former))?.filter(({ code }) => Number(code) > Number(former.code)) ?? [];
  }

  /** Sets of documents that share a code. */
  clashes(): (readonly DocumentFile[])[] {
    return [...this.byCode.values()].filter(files => files.length > 1);
  }
}
