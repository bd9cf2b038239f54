import { dump } from 'js-yaml';
import { WorkbenchError } from '../errors';
import { lineEndingOf, withoutBom } from './lines';
import { isRecord, parseYamlTree } from './yaml';
import { skipBlank, type YamlEntry, type YamlNode } from './yaml-tree';

/** YAML on one line that the caller has formatted itself. */
export class YamlSource {
  constructor(readonly source: string) {}
}

export type YamlValue =
  | string
  | number
  | boolean
  | null
  | YamlSource
  | readonly YamlValue[]
  | { readonly [key: string]: YamlValue };

export interface YamlEditOptions {
  /** Spaces per level in what is added. The default is 2. */
  indent?: number;
}

function isList(value: YamlValue): value is readonly YamlValue[] {
  return Array.isArray(value);
}

function entriesOf(value: YamlValue): [string, YamlValue][] | undefined {
  const isMap =
    typeof value === 'object' && value !== null && !isList(value) && !(value instanceof YamlSource);
  return isMap ? Object.entries(value) : undefined;
}

/** `like` is the text being replaced, whose quotes are kept. */
function inline(value: YamlValue, inFlow = false, like = ''): string {
  if (value instanceof YamlSource) return value.source;
  if (isList(value)) return `[${value.map(item => inline(item, true)).join(', ')}]`;
  const entries = entriesOf(value)?.map(([key, item]) => `${inline(key, true)}: ${inline(item, true)}`);
  if (entries) return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
  if (typeof value !== 'string') return String(value);
  const needsEscapes = /[\p{Cc}\u2028\u2029\uFEFF]/u.test(value);
  if (needsEscapes || like.startsWith('"')) {
    return dump(value, { forceQuotes: true, quoteStyle: 'double', lineWidth: -1 }).trimEnd();
  }
  if (like.startsWith("'")) return `'${value.replaceAll("'", "''")}'`;
  if (/^\d{4}-\d\d-\d\d(T[\d:.]+Z)?$/.test(value)) return value;
  return inFlow
    ? dump([value], { flowLevel: 0, lineWidth: -1 }).trimEnd().slice(1, -1)
    : dump({ k: value }, { lineWidth: -1 }).slice('k: '.length).trimEnd();
}

/** Edits one text. Every method returns the whole new text. */
class Editor {
  private readonly eol: string;

  constructor(
    private readonly source: string,
    private readonly step: number,
  ) {
    this.eol = lineEndingOf(source);
  }

  set(map: YamlNode | undefined, path: readonly string[], value: YamlValue | undefined): string {
    const [name = '', ...rest] = path;
    const entry = map?.entries.find(candidate => candidate.name === name);
    if (entry && rest.length > 0 && entry.value.kind === 'map') return this.set(entry.value, rest, value);
    if (value === undefined) return map && entry && rest.length === 0 ? this.remove(map, entry) : this.source;
    const nested = rest.reduceRight<YamlValue>((inner, key) => ({ [key]: inner }), value);
    return map && entry ? this.replace(map, entry, nested) : this.add(map, name, nested);
  }

  private splice(start: number, end: number, text: string): string {
    return this.source.slice(0, start) + text + this.source.slice(end);
  }

  private lineStart(offset: number): number {
    return offset === 0 ? 0 : this.source.lastIndexOf('\n', offset - 1) + 1;
  }

  private lineEnd(offset: number): number {
    const at = this.source.indexOf('\n', offset);
    return at === -1 ? this.source.length : at - (this.source[at - 1] === '\r' ? 1 : 0);
  }

  /** The lines that hold `value` below its key, each after a line break; empty if it fits beside the key. */
  private blockLines(value: YamlValue, column: number): string {
    const lines = isList(value)
      ? value.map(item => `- ${inline(item)}`)
      : (entriesOf(value) ?? []).map(([key, item]) => this.pair(key, item, column));
    return lines.map(line => this.eol + ' '.repeat(column) + line).join('');
  }

  private pair(key: string, value: YamlValue, column: number): string {
    return `${inline(key)}:${this.blockLines(value, column + this.step) || ` ${inline(value)}`}`;
  }

  private add(map: YamlNode | undefined, name: string, value: YamlValue): string {
    if (map?.kind !== 'map') {
      const separator = this.source === '' || this.source.endsWith('\n') ? '' : this.eol;
      return this.source + separator + this.pair(name, value, 0) + this.eol;
    }
    const last = map.entries.at(-1)?.value.end;
    if (map.flow) {
      const pair = `${inline(name, true)}: ${inline(value, true)}`;
      return last === undefined
        ? this.splice(map.start, map.end, `{ ${pair} }`)
        : this.splice(last, last, `, ${pair}`);
    }
    const column = map.start - this.lineStart(map.start);
    const at = this.lineEnd(map.end);
    return this.splice(at, at, this.eol + ' '.repeat(column) + this.pair(name, value, column));
  }

  private remove(map: YamlNode, entry: YamlEntry): string {
    const { start } = entry.key ?? entry.value;
    if (map.flow) {
      const index = map.entries.indexOf(entry);
      const next = map.entries[index + 1]?.key?.start;
      const from = next === undefined ? (map.entries[index - 1]?.value.end ?? start) : start;
      return this.splice(from, next ?? entry.value.end, '');
    }
    const end = this.source.indexOf('\n', entry.value.end);
    return this.splice(this.lineStart(start), end === -1 ? this.source.length : end + 1, '');
  }

  private replace(map: YamlNode, { key, value: old }: YamlEntry, value: YamlValue): string {
    const afterColon = skipBlank(this.source, key?.end ?? old.start) + 1;
    const wasBlock = old.entries.length > 0 && !old.flow;
    const keepsIndent = wasBlock && (old.kind === 'list') === isList(value);
    const column = keepsIndent
      ? old.start - this.lineStart(old.start)
      : map.start - this.lineStart(map.start) + this.step;
    const lines = map.flow || old.flow ? '' : this.blockLines(value, column);
    if (old.kind === 'list' && old.entries.length > 0 && isList(value) && value.length > 0) {
      return this.replaceItems(old, value, column);
    }
    if (wasBlock) {
      const comment = this.source.slice(afterColon, this.lineEnd(afterColon));
      return this.splice(
        afterColon,
        this.lineEnd(old.end),
        lines ? comment + lines : ` ${inline(value)}${comment}`,
      );
    }
    if (lines) {
      const end = this.lineEnd(old.end);
      return this.splice(afterColon, end, this.source.slice(old.end, end) + lines);
    }
    const text = inline(value, map.flow, this.source.slice(old.start, old.end));
    return this.splice(old.start, old.end, old.start === old.end ? ` ${text}` : text);
  }

  /** Items that stay keep their quoting and, in a block list, their comments. */
  private replaceItems(list: YamlNode, items: readonly YamlValue[], column: number): string {
    const kept = new Map<string, string>();
    let from = this.lineStart(list.start);
    for (const { value: node } of list.entries) {
      const text = this.source.slice(node.start, node.end);
      const end = this.lineEnd(node.end);
      if (node.kind === 'scalar') kept.set(textOf(text), list.flow ? text : this.source.slice(from, end));
      from = this.source.indexOf('\n', end) + 1;
    }
    const written = items.map(item => {
      const text = inline(item, list.flow);
      return kept.get(textOf(text)) ?? (list.flow ? text : `${' '.repeat(column)}- ${text}`);
    });
    if (!list.flow)
      return this.splice(this.lineStart(list.start), this.lineEnd(list.end), written.join(this.eol));
    return this.splice(
      list.entries[0]?.value.start ?? 0,
      list.entries.at(-1)?.value.end ?? 0,
      written.join(', '),
    );
  }
}

function textOf(source: string): string {
  return JSON.stringify(parseYamlTree(`- ${source}`, { scalars: 'text' }).value);
}

/** The document without the entry at `path`, and without maps on the way that held nothing else. */
function without(value: unknown, [name, ...rest]: readonly string[]): unknown {
  if (name === undefined || !isRecord(value)) return undefined;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, key === name ? without(item, rest) : item] as const)
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? entries : undefined;
}

/** Whether `edited` holds at `path` what an empty file would after the same edit. A stray anchor or tag can spoil it. */
function holds(edited: string, path: readonly string[], value: YamlValue): boolean {
  const valueIn = (source: string): string =>
    JSON.stringify(
      path.reduce(
        (node, key) => (isRecord(node) ? node[key] : undefined),
        parseYamlTree(source, { scalars: 'text' }).value,
      ),
    );
  return valueIn(edited) === valueIn(new Editor('', 2).set(undefined, path, value));
}

/**
 * Sets the entry at `path`, or removes it for `undefined`, and leaves every other byte alone.
 * Missing maps are made. Throws if the text is invalid, or if the edit would change another entry.
 */
export function setYamlValue(
  text: string,
  path: readonly string[],
  value: YamlValue | undefined,
  options: YamlEditOptions = {},
): string {
  const source = withoutBom(text);
  const before = parseYamlTree(source);
  const edited = new Editor(source, options.indent ?? 2).set(before.tree(), path, value);
  let isSafe: boolean;
  try {
    isSafe =
      JSON.stringify(without(parseYamlTree(edited).value, path)) ===
        JSON.stringify(without(before.value, path)) &&
      (value === undefined || source === '' || holds(edited, path, value));
  } catch {
    isSafe = false;
  }
  if (!isSafe) {
    throw new WorkbenchError(
      'yaml-edit',
      `Cannot set "${path.join('.')}" without disturbing the rest. Edit it by hand.`,
    );
  }
  return text.slice(0, text.length - source.length) + edited;
}
