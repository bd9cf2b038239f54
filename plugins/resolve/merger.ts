import picomatch from 'picomatch';
import {
  decodeText,
  lineEndingOf,
  messageOf,
  withoutBom,
  type Disposable,
  type PluginContext,
} from '../../src/api';
import { Git, prefixOf, textOfBlob } from '../git/contract';
import {
  MERGES_TOPIC,
  type JsonRules,
  type MarkdownRules,
  type MergeFormat,
  type MergeService,
  type MergedFile,
  type Side,
  type Sides,
  type Unmerged,
} from './contract';
import { sideBySide, type Merged } from './lines';
import { mergeMarkdown } from './markdown';
import { changedSide, mergeValues } from './values';

/** git lengthens the markers that it leaves in a base of its own making. */
const NESTED_MARKER = /^<{9,} /m;
const STAGES = ['base', 'ours', 'theirs'] as const;

export const linesOf = (text: string): string[] =>
  withoutBom(text)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);

function mergeJson({ base, ours, theirs }: Sides<string>, rules: JsonRules, path: string): Promise<Merged> {
  const indent = /\n([ \t]+)"/.exec(ours)?.[1] ?? 2;
  function versionFor(winner: Side): string[] {
    const parse = (text: string): object => rules.parse(text, path);
    const sides = { base: base === undefined ? base : parse(base), ours: parse(ours), theirs: parse(theirs) };
    rules.prepare?.(sides);
    const merged = structuredClone(mergeValues(sides, rules.tiebreaks ?? {}, winner)) as object;
    rules.finish?.(merged, sides);
    return JSON.stringify(merged, undefined, indent).split('\n');
  }
  return sideBySide(versionFor('ours'), versionFor('theirs'));
}

function textOf(merged: Merged, { base, ours, theirs }: Sides<string>): string {
  const lines = merged.flatMap(piece =>
    typeof piece === 'string'
      ? piece
      : ['<<<<<<< ours', ...piece.ours, '=======', ...piece.theirs, '>>>>>>> theirs'],
  );
  function trait<Value>(of: (text: string) => Value): Value {
    const sides = { base: base === undefined ? base : of(base), ours: of(ours), theirs: of(theirs) };
    return sides[changedSide(sides) ?? 'ours'];
  }
  const eol = trait(lineEndingOf);
  return (
    trait(text => /^\uFEFF?/.exec(text)?.[0] ?? '') +
    lines.join(eol) +
    (trait(text => text.endsWith('\n')) ? eol : '')
  );
}

function unmergedIn(entries: readonly string[]): Unmerged[] {
  const files = new Map<string, Unmerged>();
  for (const entry of entries) {
    const [, mode = '', blob, stage, path = ''] = /^(\d+) (\w+) ([123])\t(.*)$/s.exec(entry) ?? [];
    const side = STAGES[Number(stage) - 1];
    if (!side) continue;
    const file = files.get(path) ?? { path, mode };
    // Ours decides the mode, and a symlink or a submodule on any side rules the file out.
    if (!mode.startsWith('100') || (side === 'ours' && file.mode.startsWith('100'))) file.mode = mode;
    files.set(path, { ...file, [side]: blob });
  }
  return [...files.values()];
}

export class Merger implements MergeService {
  private readonly formats = new Set<MergeFormat>();

  constructor(private readonly ctx: PluginContext) {}

  addFormat(format: MergeFormat): Disposable {
    this.formats.add(format);
    return { dispose: () => this.formats.delete(format) };
  }

  /** A format whose config cannot be read, as when that is in conflict itself, takes no file. */
  async globs(): Promise<Map<MergeFormat, readonly string[]>> {
    await this.ctx.demand(MERGES_TOPIC);
    const globs = new Map<MergeFormat, readonly string[]>();
    for (const format of this.formats) {
      try {
        globs.set(format, await format.globs());
      } catch (error) {
        this.ctx.log.warn(messageOf(error));
      }
    }
    return globs;
  }

  async mergeEntries(entries: readonly string[], heads: readonly string[]): Promise<MergedFile[]> {
    const files = unmergedIn(entries);
    const blobs = await this.ctx
      .use(Git)
      .blobs(files.flatMap(file => STAGES.flatMap(side => file[side] ?? [])));
    const merged: MergedFile[] = [];
    for (const file of files) {
      const [base, ours, theirs] = STAGES.map(side =>
        file.mode.startsWith('100') ? blobs.get(file[side] ?? '') : undefined,
      );
      const isSpoiled = heads.length > 1 && NESTED_MARKER.test(textOfBlob(base) ?? '');
      const sides = { base: isSpoiled ? await this.baseOf(file.path, heads) : base, ours, theirs };
      const result = await this.merge(file.path, sides);
      if (result) merged.push({ ...file, ...result });
    }
    return merged;
  }

  /** `fromTop` counts from the repository's top. Undefined if the file is not ours. */
  async merge(
    fromTop: string,
    { base, ours, theirs }: Sides<Buffer | undefined>,
  ): Promise<Pick<MergedFile, 'text' | 'isClean'> | undefined> {
    const prefix = prefixOf(this.ctx.project);
    const path = fromTop.slice(prefix.length);
    const rules = fromTop.startsWith(prefix) && (await this.rulesFor(path, ours ?? theirs));
    if (!rules) return undefined;
    if (!ours || !theirs) return { isClean: false };
    try {
      const texts = {
        base: textOfBlob(base),
        ours: decodeText(ours, path),
        theirs: decodeText(theirs, path),
      };
      const lines = {
        base: texts.base ? linesOf(texts.base) : undefined,
        ours: linesOf(texts.ours),
        theirs: linesOf(texts.theirs),
      };
      const merged = await (rules.syntax === 'json'
        ? mergeJson(texts, rules, path)
        : mergeMarkdown(lines, rules));
      return { text: textOf(merged, texts), isClean: merged.every(piece => typeof piece === 'string') };
    } catch (error) {
      this.ctx.ui.notify('warning', `${path} cannot be merged by its fields. ${messageOf(error)}`);
      return { isClean: false };
    }
  }

  /**
   * Branches that merged each other have several bases. git merges those into one, by lines and conflicts and all, so
   * this does it again by fields. Without a base nothing counts as deleted, and each difference is a conflict.
   */
  private async baseOf(fromTop: string, heads: readonly string[]): Promise<Buffer | undefined> {
    const git = this.ctx.use(Git);
    const commits = String((await git.attempt(['merge-base', '--all', ...heads])).stdout)
      .split('\n')
      .filter(Boolean);
    let ours: Buffer | undefined;
    for (const [index, commit] of commits.entries()) {
      const theirs = await git.show(commit, fromTop.slice(prefixOf(this.ctx.project).length));
      if (!ours || !theirs || ours.equals(theirs)) {
        ours ??= theirs;
        continue;
      }
      const base = await this.baseOf(fromTop, [commit, ...commits.slice(0, index)]);
      const merged = await this.merge(fromTop, { base, ours, theirs });
      if (!merged?.isClean) return undefined;
      ours = Buffer.from(merged.text ?? '');
    }
    return ours;
  }

  /** Any other Markdown that holds tasks, such as another tool's list, has its ticks merged. */
  private async rulesFor(
    path: string,
    bytes: Buffer | undefined,
  ): Promise<MarkdownRules | JsonRules | undefined> {
    for (const [format, globs] of await this.globs())
      if (globs.length > 0 && picomatch.isMatch(path, [...globs], { dot: true })) return format;
    const text = path.endsWith('.md') && textOfBlob(bytes);
    const items = text ? await this.ctx.catalog.parse(path, text) : [];
    return items.some(({ role }) => role === 'task') ? { syntax: 'markdown' } : undefined;
  }
}
