import {
  giveWay,
  isMarkdown,
  readFrontmatter,
  type FileEdit,
  type Outline,
  type PluginContext,
} from '../../../src/api';
import { DOCUMENT_KIND, documentAt, type DocumentFile } from '../contract';
import type { Listing } from '../listing';
import { TEMPLATE_TYPE, checkSlug, packageOf, parseReference, pathFor } from '../names';
import {
  applyReplacements,
  idsIn,
  lineCutter,
  matchesIn,
  mentionsIn,
  wikilinksIn,
  wikilinksInData,
  type Replacement,
  type Span,
} from '../prose';
import type { Vault } from '../vault';
import { configFiles, otherMarkdown } from '../walk';
import { quoted, withFields } from './new-text';
import { anchorsInto, withNewTitle } from './retitle';
import { refusePackaged } from './status';

/** With or without its slug, and not part of a file's name. */
const FENCE_ID = /(?<![\p{L}\p{N}_/-])\p{L}[\p{L}\p{N}_/-]*(?![\p{L}\p{N}_/-]|\.[a-z0-9])/giu;
const THREAD_PATH = /(?<="filePath":\s{0,9}")[^"\n]+/g;

/** Whether the link at `offset`, whose code several documents share, means the one that is renamed. */
type Arbiter = (path: string, text: string, offset: number) => Promise<boolean>;

/** What must change in other files, and in the document itself, when it gets another name within its type. */
export class Renaming {
  /** The files that hold threads. */
  private reviews: ReadonlySet<string> = new Set();

  private constructor(
    private readonly ctx: PluginContext,
    private readonly listing: Listing,
    readonly from: DocumentFile,
    readonly to: DocumentFile,
    private readonly meansIt: Arbiter | undefined,
  ) {}

  static async of(
    ctx: PluginContext,
    vault: Vault,
    from: DocumentFile,
    to: DocumentFile,
    meansIt?: Arbiter,
  ): Promise<Renaming> {
    return new Renaming(ctx, await vault.listing(), from, to, meansIt);
  }

  /** The move, and every change of a reference: by id here, and by path in the catalog. */
  async edits(): Promise<FileEdit[]> {
    const edits = (await this.affected()).map((path): FileEdit => ({
      path,
      moveTo: path === this.from.path ? this.to.path : undefined,
      change: text => text && this.rewrite(path, text),
    }));
    return this.ctx.catalog.followMoves(edits);
  }

  /** The document, then each file whose text changes. Files are read, since an unsaved one is in no index. */
  private async affected(): Promise<string[]> {
    const { catalog, files } = this.ctx;
    const items = await catalog.list();
    const indexed = new Set(items.map(({ path }) => path));
    // An old slug finds its document only until another document takes that slug.
    const linkingData = items.filter(
      ({ path, links, role, external }) => path && !external && (links.length > 0 || role === 'thread'),
    );
    this.reviews = new Set(items.filter(({ role }) => role === 'thread').map(({ path }) => path));
    const markdown = [...indexed, ...(await otherMarkdown(files, indexed))];
    const paths = new Set([
      ...markdown.filter(path => isMarkdown(path) && !packageOf(path)),
      ...(await configFiles(files)),
      ...linkingData.map(({ path }) => path),
    ]);
    paths.delete(this.from.path);
    const hint = new RegExp(`[- ]0*${this.from.code.replace(/^0+/, '')}(?!\\d)`);
    const affected = [this.from.path];
    for (const path of paths) {
      const text = await files.read(path, { unsaved: true }).catch(() => '');
      if (hint.test(text) && (await this.rewrite(path, text)) !== text) affected.push(path);
      await giveWay();
    }
    return affected;
  }

  private async rewrite(path: string, text: string): Promise<string> {
    if (!isMarkdown(path)) {
      // In a review, a bare id may be a branch's name or quoted code. Only a key is a reference.
      const ids = idsIn({ from: 0, text }).filter(
        ({ from }) => !this.reviews.has(path) || text.endsWith(`"${DOCUMENT_KIND}:`, from),
      );
      const links = await this.links(path, text, wikilinksInData(text));
      const threads = this.isRenumbering && this.reviews.has(path) ? this.threadsOnIt(text) : [];
      return applyReplacements(text, [...links, ...this.exact(ids), ...threads]);
    }
    const outline = await this.ctx.markdown.outline(text);
    const rewritten = applyReplacements(text, await this.replacements(path, text, outline));
    return path === this.from.path ? this.withIdentity(rewritten) : rewritten;
  }

  private async replacements(path: string, text: string, outline: Outline): Promise<Replacement[]> {
    const cut = lineCutter(text);
    const { frontmatter, links } = outline;
    const named = new Set(
      links.filter(({ syntax }) => syntax === 'frontmatter').map(({ target }) => target.replace(/#.*/, '')),
    );
    // By words, so that frontmatter that is only nearly YAML follows too.
    const inFrontmatter = matchesIn(
      { from: 0, text: text.slice(0, frontmatter?.bodyOffset ?? 0) },
      /[\p{L}\p{N}_/.-]+/gu,
    ).filter(word => named.has(word.text) || (word.text === this.from.id && path !== this.from.path));
    const ourFences = outline.fences.filter(({ language }) => language.startsWith('vector-'));
    const inFences = ourFences.flatMap(({ line, endLine }) => matchesIn(cut(line, endLine), FENCE_ID));
    return [
      ...(await this.links(path, text, [...wikilinksIn(text, outline), ...inFrontmatter, ...inFences])),
      ...this.exact(mentionsIn(text, outline)),
    ];
  }

  private get isRenumbering(): boolean {
    return Number(this.from.code) !== Number(this.to.code);
  }

  /** A thread finds its document by the code in its path, which outlasts every other move. */
  private threadsOnIt(text: string): Replacement[] {
    return matchesIn({ from: 0, text }, THREAD_PATH)
      .filter(span => {
        const [file, another] = this.listing.matching(documentAt(span.text)?.id ?? '');
        return file?.path === this.from.path && !another;
      })
      .map(span => ({ ...span, by: this.to.path }));
  }

  private exact(spans: readonly Span[]): Replacement[] {
    return spans.filter(({ text }) => text === this.from.id).map(span => ({ ...span, by: this.to.id }));
  }

  /** A short link such as `rfc-7` holds no slug, and stays for as long as the code does. */
  private async links(path: string, text: string, spans: readonly Span[]): Promise<Replacement[]> {
    const { from, to } = this;
    const replacements: Replacement[] = [];
    for (const span of spans) {
      const reference = parseReference(span.text);
      const files = this.listing.matching(span.text);
      if (!reference || !files.some(file => file.path === from.path)) continue;
      const hasSlug = reference.id.startsWith(`${reference.type}-${reference.code}-`);
      if (!hasSlug && !this.isRenumbering) continue;
      const isShared = files.some(({ id }) => id !== from.id);
      if (isShared ? await this.meansIt?.(path, text, span.from) : files[0]?.path === from.path)
        replacements.push({
          from: span.from,
          text: reference.id,
          by: hasSlug ? to.id : `${to.type}-${to.code}`,
        });
    }
    return replacements;
  }

  /** Its alias and its heading may spell the code, as in `RFC 0007: Name`. */
  private withOwnCode(text: string): string {
    const { from, to } = this;
    const end = /^# .*/m.exec(text.slice(readFrontmatter(text)?.bodyOffset));
    const head = text.slice(
      0,
      (readFrontmatter(text)?.bodyOffset ?? 0) + (end ? end.index + end[0].length : 0),
    );
    const type = from.type.replace(/\W/g, '.');
    const named = new RegExp(
      `(?<=^(?:# |title: |aliases: \\[|\\s*- )["']?${type}[ -])${from.code}(?=:)`,
      'gim',
    );
    return head.replace(named, to.code) + text.slice(head.length);
  }

  private withIdentity(text: string): string {
    const { from, to } = this;
    const fields = readFrontmatter(text)?.fields;
    if (!fields || (from.type === TEMPLATE_TYPE && fields.id !== from.id)) return text;
    return withFields(this.withOwnCode(text), {
      id: to.id,
      slug: to.slug,
      code: from.code === to.code ? undefined : quoted(to.code),
    });
  }
}

/** Gives a document another slug, and perhaps a title, as one edit with every reference to it. Returns its new path. */
export async function renameDocument(
  ctx: PluginContext,
  vault: Vault,
  file: DocumentFile,
  slug: string,
  title?: string,
): Promise<string> {
  refusePackaged(file);
  checkSlug(slug);
  const id = `${file.type}-${file.code}-${slug}`;
  const to = { ...file, id, slug, path: pathFor(file.type, file.group, id) };
  const anchors = title === undefined ? [] : await anchorsInto(ctx.catalog, file.path);
  const edits = (await (await Renaming.of(ctx, vault, file, to)).edits()).map((edit): FileEdit => {
    if (title === undefined || edit.path !== file.path) return edit;
    return {
      ...edit,
      async change(text) {
        const renamed = edit.change ? await edit.change(text) : text;
        return renamed && withNewTitle(ctx, renamed, title.trim(), anchors);
      },
    };
  });
  await ctx.files.edit(edits, { undoable: true });
  return to.path;
}
