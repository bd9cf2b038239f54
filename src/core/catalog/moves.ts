// Keeps links by path working when files move: those that lead to them, and their own relative ones.
import { posix } from 'node:path';
import {
  giveWay,
  htmlLinksInFile,
  isExternalLink,
  isMarkdown,
  linksInFile,
  replaceSpans,
  type FileEdit,
  type FileSource,
  type Outline,
  type TextLink,
  type TextSpan,
} from '../../api';
import { inject, injectable } from '../di';
import { FileService } from '../files/file-service';
import { outlineOf } from '../markdown/lazy';
import { targetOfHref } from '../markdown/structure';
import { ItemCatalog } from './item-catalog';

type Change = TextSpan & { by: string };

const isRelative = (target: string): boolean => /^\.\.?\//.test(target);
/** In the prose of a data file, a path that does not climb counts from the root. */
const isFromRoot = (path: string, target: string): boolean => !isMarkdown(path) && target.startsWith('./');
/** The forms that a path takes in YAML, JSON or a fence, whether or not that parses. The longest come first. */
const PATH_FORMS = [
  /(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')/g,
  /(?<=^[ \t]{0,40}(?:- |[\w-]{1,80}: ))[^\s"'[{].*/gm,
  /[^\s"'`[\]{}(),:#|<>]+/g,
];

/** Escapes what would end an address or change its meaning. Between angle brackets, a space may stay. */
function hrefFor(path: string, old: string): string {
  const escaped = /%[89a-f]/i.test(old) ? encodeURI(path) : path.replaceAll('%', '%25');
  const special = old.includes(' ') ? /[#?]/g : /%2[89]/.test(old) ? /[#? ()]/g : /[#? ]/g;
  const href = escaped.replace(special, sign => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  return /\\[()]/.test(old) ? href.replace(/[()]/g, '\\$&') : href;
}

class Relinker {
  constructor(
    private readonly moves: ReadonlyMap<string, string>,
    private readonly files: FileService,
    private readonly sources?: ReadonlyMap<string, Pick<FileSource, 'withProse'> | undefined>,
  ) {}

  /** Whether a text is worth parsing. */
  mayLink(text: string): boolean {
    for (const from of this.moves.keys()) {
      const name = posix.basename(from);
      if (text.includes(name) || (/[^\w.-]/.test(name) && text.includes(encodeURI(name)))) return true;
    }
    return false;
  }

  async rewrite(path: string, text: string): Promise<string> {
    const { withProse } = this.sources?.get(path) ?? {};
    if (withProse) return withProse(text, prose => this.inMarkdown(path, prose));
    return isMarkdown(path)
      ? this.inMarkdown(path, text)
      : replaceSpans(text, await this.inData(path, text, 0));
  }

  async inMarkdown(path: string, text: string): Promise<string> {
    const outline = await outlineOf(text);
    const changes: Change[] = [];
    for (const link of [...linksInFile(text, outline), ...htmlLinksInFile(text, outline)])
      changes.push(...(await this.inLink(path, link)));
    for (const { from, to } of dataSpans(text, outline))
      changes.push(...(await this.inData(path, text.slice(from, to), from)));
    return replaceSpans(text, changes);
  }

  private async inLink(path: string, { syntax, target, targetFrom }: TextLink): Promise<Change[]> {
    const [written = ''] = target.split(syntax === 'markdown' ? /[#?]/ : /\s*#/);
    if (syntax === 'markdown' && isExternalLink(written)) return [];
    const meant =
      syntax === 'markdown' && written ? targetOfHref(written.replace(/\\(?=[()_])/g, '')) : written;
    let by = await this.linkTo(path, meant, syntax);
    if (by === undefined) return [];
    if (syntax === 'markdown' && !written.startsWith('./')) by = by.replace(/^\.\//, '');
    if (syntax === 'markdown') by = hrefFor(by, written);
    return [{ from: targetFrom, to: targetFrom + written.length, by }];
  }

  protected async linkTo(
    path: string,
    target: string,
    syntax: TextLink['syntax'],
  ): Promise<string | undefined> {
    if (target === '') return undefined;
    if (syntax !== 'markdown' || !isFromRoot(path, target)) return this.respelled(path, target);
    const by = await this.respelled(path, target.slice(1));
    return by && `.${by}`;
  }

  protected async exists(file: string): Promise<boolean> {
    return this.moves.has(file) || Boolean(await this.files.kind(file).catch(() => undefined));
  }

  private async inData(path: string, text: string, offset: number): Promise<Change[]> {
    const changes: Change[] = [];
    for (const { 0: word, index } of PATH_FORMS.flatMap(form => [...text.matchAll(form)])) {
      const by = /[./]/.test(word) ? await this.respelled(path, word) : undefined;
      if (by !== undefined) changes.push({ from: offset + index, to: offset + index + word.length, by });
    }
    return changes;
  }

  /** How `path` must spell the target once all moves are made. Undefined if it can stay, or leads to no file. */
  protected async respelled(path: string, target: string): Promise<string | undefined> {
    const fromRoot = posix.join('.', target);
    if (target.startsWith('/') || (!isRelative(target) && (await this.exists(fromRoot)))) {
      const moved = this.moves.get(fromRoot);
      return moved && (target.startsWith('/') ? `/${moved}` : moved);
    }
    const beside = posix.join(posix.dirname(path), target);
    const [home, file] = [posix.dirname(this.moves.get(path) ?? path), this.moves.get(beside) ?? beside];
    if (posix.join(home, target) === file || !(await this.exists(beside))) return undefined;
    const relative = posix.relative(`/${home}`, `/${file}`) + (target.endsWith('/') ? '/' : '');
    return isRelative(relative) ? relative : `./${relative}`;
  }
}

/** Spells links from the project's root, for a copy of their text in another file. */
class Rooter extends Relinker {
  protected override async linkTo(path: string, target: string): Promise<string | undefined> {
    if (target === '') return isMarkdown(path) ? `/${path}` : undefined;
    if (isFromRoot(path, target)) return target.slice(1);
    // A plan may link to a file that is yet to be written.
    return isRelative(target) ? rooted(path, target) : this.respelled(path, target);
  }

  protected override async respelled(path: string, target: string): Promise<string | undefined> {
    if (target.startsWith('/') || (!isRelative(target) && (await this.exists(target)))) return undefined;
    return (await this.exists(posix.join(posix.dirname(path), target))) ? rooted(path, target) : undefined;
  }
}

function rooted(path: string, target: string): string | undefined {
  const file = posix.join(posix.dirname(path), target);
  return file.startsWith('../') ? undefined : `/${file}`;
}

/** The frontmatter and our own fences, which name files without link syntax. */
function dataSpans(text: string, { frontmatter, fences }: Outline): TextSpan[] {
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return [
    { from: 0, to: frontmatter?.bodyOffset ?? 0 },
    ...fences
      .filter(({ language }) => language.startsWith('vector-'))
      .map(({ line, endLine }) => ({ from: starts[line] ?? 0, to: starts[endLine - 1] ?? 0 })),
  ];
}

@injectable()
export class Moves {
  constructor(
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(FileService) private readonly files: FileService,
  ) {}

  async follow(edits: readonly FileEdit[]): Promise<FileEdit[]> {
    const moves = new Map(
      edits.flatMap(({ path, moveTo }) => (moveTo && moveTo !== path ? [[path, moveTo]] : [])),
    );
    if (moves.size === 0) return [...edits];
    const candidates = await this.candidates();
    const relinker = new Relinker(moves, this.files, candidates);
    const all = new Map(edits.map(edit => [edit.path, edit]));
    // Files are read, since an unsaved one is in no index.
    for (const path of candidates.keys()) {
      const text = all.has(path) ? '' : await this.files.read(path, { unsaved: true }).catch(() => '');
      if (relinker.mayLink(text) && (await relinker.rewrite(path, text)) !== text) all.set(path, { path });
      await giveWay();
    }
    return [...all.values()].map(edit => ({
      ...edit,
      async change(before) {
        const text = edit.change ? await edit.change(before) : before;
        return text && relinker.rewrite(edit.path, text);
      },
    }));
  }

  relink(markdown: string, from: string, moves: ReadonlyMap<string, string> | 'copy'): Promise<string> {
    const relinker = moves === 'copy' ? new Rooter(new Map(), this.files) : new Relinker(moves, this.files);
    return relinker.inMarkdown(from, markdown);
  }

  /** By path, with the source of each that is not Markdown. Another project's files are not ours to change. */
  private async candidates(): Promise<Map<string, FileSource | undefined>> {
    const paths = new Map<string, FileSource | undefined>();
    for (const item of await this.catalog.list()) {
      const { path, role, external, files, links } = item;
      if (external || path === '' || paths.has(path)) continue;
      const found = isMarkdown(path) ? undefined : await this.catalog.sourceOf(item);
      const source = found && 'folder' in found ? found : undefined;
      // A thread keeps the path that it was written on.
      const mayLink = role !== 'thread' && (isMarkdown(path) || files.length + links.length > 0);
      if (mayLink || source?.withProse) paths.set(path, source);
    }
    for (const path of await this.files.walk({ takes: other => isMarkdown(other) && !paths.has(other) }))
      paths.set(path, undefined);
    return paths;
  }
}
