import { compareDocuments, documentAt, type DocumentFile } from './contract';
import { codeKey, parseReference } from './names';

/** The documents among a list of paths, arranged for look-ups. */
export class Listing {
  private readonly byType = new Map<string, DocumentFile[]>();
  private readonly byCode = new Map<string, DocumentFile[]>();
  private readonly sorted = new Set<string>();

  constructor(readonly paths: readonly string[]) {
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

  /** The documents that `text` may mean: one, unless codes clash and no exact id decides. */
  matching(text: string, defaultPackage?: string): readonly DocumentFile[] {
    const reference = parseReference(text);
    if (!reference) return [];
    const files = this.withCode(reference.type, reference.code, reference.package ?? defaultPackage);
    const exact = files.length > 1 ? files.filter(({ id }) => id === reference.id) : files;
    return exact.length > 0 ? exact : files;
  }

  /** Sets of documents that share a code. */
  clashes(): (readonly DocumentFile[])[] {
    return [...this.byCode.values()].filter(files => files.length > 1);
  }
}
