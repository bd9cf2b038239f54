import { WorkbenchError, problemFrom, type Problem } from '../errors';
import { refuseMergeConflict } from './conflict';
import { lineAt, lineEndingOf, withoutBom } from './lines';
import { isRecord, parseYaml, type YamlPath } from './yaml';
import { setYamlValue, type YamlEditOptions, type YamlValue } from './yaml-edit';

export interface Frontmatter {
  /** Every scalar is text as written, and an absent value is `""`. */
  fields: Record<string, unknown>;
  /** Set when it is not valid YAML. `fields` then holds what each entry says when read alone. */
  problem: Omit<Problem, 'path'> | undefined;
  /** The offset of the text after the closing line. */
  bodyOffset: number;
  /** The line, from 1, on which that text starts. */
  bodyLine: number;
  /** The line in the file of the entry at `path`. */
  lineOf(path: YamlPath): number;
}

interface Span {
  start: number;
  end: number;
  bodyOffset: number;
}

interface Entry {
  name: string;
  offset: number;
  source: string;
}

function locate(text: string): Span | undefined {
  const opening = /^\uFEFF?---[ \t]*\r?\n/.exec(text);
  if (!opening) return undefined;
  const closingLine = /(?<=\n)---[ \t]*(?:\r?\n|$)/g;
  closingLine.lastIndex = opening[0].length;
  const closing = closingLine.exec(text);
  return closing
    ? { start: opening[0].length, end: closing.index, bodyOffset: closingLine.lastIndex }
    : undefined;
}

/** {@link Frontmatter.bodyLine} without parsing any YAML. It is 1 where there is no frontmatter. */
export function bodyLineOf(text: string): number {
  const span = locate(text);
  return span ? lineAt(text, span.end) + 1 : 1;
}

/** Cuts YAML that does not parse as a whole at each line that starts with a key. */
function splitEntries(yaml: string): Entry[] {
  const keys = [...yaml.matchAll(/^([^\s#:-][^:\n]*):(?=\s)/gm)];
  return keys.map((match, index) => ({
    name: match[1] ?? '',
    offset: match.index,
    source: yaml.slice(match.index, keys[index + 1]?.index),
  }));
}

function parseEntry({ name, source }: Entry): unknown {
  try {
    const { value } = parseYaml(source, { scalars: 'text' });
    return isRecord(value) ? value[name] : undefined;
  } catch {
    return undefined;
  }
}

function restOfLine({ name, source }: Entry): string {
  return (/.*/.exec(source.slice(name.length + 1))?.[0] ?? '').trim();
}

/** Reads the block between two `---` lines at the very top. Never throws; undefined if there is no such block. */
export function readFrontmatter(text: string): Frontmatter | undefined {
  const span = locate(text);
  if (!span) return undefined;
  const yaml = text.slice(span.start, span.end);
  const [{ bodyOffset }, bodyLine] = [span, lineAt(text, span.end) + 1];
  try {
    const { value = {}, lineOf } = parseYaml(yaml, { scalars: 'text' });
    if (!isRecord(value)) throw new WorkbenchError('yaml-syntax', 'Frontmatter must be "key: value" lines.');
    return { bodyOffset, bodyLine, fields: value, problem: undefined, lineOf: path => lineOf(path) + 1 };
  } catch (error) {
    const entries = splitEntries(yaml);
    const offsets = new Map(entries.map(({ name, offset }) => [name, offset] as const).reverse());
    const { line, rule, severity, message } = problemFrom(error, '', 1);
    return {
      bodyOffset,
      bodyLine,
      fields: Object.fromEntries(entries.map(entry => [entry.name, parseEntry(entry) ?? restOfLine(entry)])),
      problem: { line, rule, severity, message },
      lineOf: ([key]) => lineAt(yaml, offsets.get(String(key)) ?? 0) + 1,
    };
  }
}

/** For a text in which no frontmatter was found: what is wrong, if it looks as if some was meant. */
export function frontmatterSlip(text: string): string | undefined {
  if (/^\uFEFF?\+\+\+\s/.test(text))
    return 'Frontmatter between "+++" lines is TOML, which is not read. Write it as YAML between "---" lines.';
  const above = /^\uFEFF?(\s*)---[ \t]*\r?\n\s*[\w-]+:/.exec(text)?.[1];
  if (above === undefined) return undefined;
  return above
    ? 'The frontmatter must start on the first line. Remove the blank space before its "---".'
    : /\n(--|-{4,}|[\u2013\u2014]+-?)[ \t]*\r?(\n|$)/.test(text)
      ? 'The frontmatter does not end. Did you mean "---" for the line of dashes below its last field?'
      : 'The frontmatter does not end. Add a "---" line below its last field.';
}

/** A field that holds a list of words or paths, written as YAML's list or as one line with commas. */
export function textList(value: unknown): string[] {
  // The commas of a glob such as `*.{js,ts}` separate nothing.
  const entries = typeof value === 'string' ? value.split(/,(?![^{]*\})/) : Array.isArray(value) ? value : [];
  return entries.map(entry => (typeof entry === 'string' ? entry.trim() : '')).filter(Boolean);
}

function setInInvalidYaml(
  yaml: string,
  key: string,
  value: YamlValue | undefined,
  options: YamlEditOptions,
): string {
  const entry = splitEntries(yaml).findLast(({ name }) => name === key);
  const fresh = (): string => setYamlValue('', [key], value, options).replaceAll('\n', lineEndingOf(yaml));
  const replaced = (old: Entry): string =>
    yaml.slice(0, old.offset) +
    (parseEntry(old) === undefined
      ? fresh() + old.source.slice(old.source.indexOf('\n') + 1)
      : setYamlValue(old.source, [key], value, options)) +
    yaml.slice(old.offset + old.source.length);
  const edited = entry ? replaced(entry) : yaml + fresh();
  const valueIn = (source: string): string =>
    JSON.stringify(readFrontmatter(`---\n${source}---`)?.fields[key]);
  if (valueIn(edited) === valueIn(fresh())) return edited;
  throw new WorkbenchError('yaml-edit', `Cannot set "${key}" in this invalid frontmatter. Fix it by hand.`);
}

/**
 * Sets one field, or removes it for `undefined`, and leaves every other byte alone. Adds frontmatter if there is none.
 * Throws if the frontmatter is in a merge conflict, misplaced or unclosed.
 */
export function setFrontmatterField(
  text: string,
  key: string,
  value: YamlValue | undefined,
  options: YamlEditOptions = {},
): string {
  const span = locate(text);
  const eol = lineEndingOf(text);
  refuseMergeConflict(text.slice(0, span?.end ?? text.indexOf('\n')));
  if (!span) {
    if (value === undefined) return text;
    // A second block above it would hide the fields that the author wrote.
    const slip = frontmatterSlip(text);
    if (slip) throw new WorkbenchError('frontmatter', slip);
    const body = withoutBom(text);
    const bom = text.slice(0, text.length - body.length);
    return setFrontmatterField(`${bom}---${eol}---${eol}${body}`, key, value, options);
  }
  const yaml = text.slice(span.start, span.end);
  const edit = readFrontmatter(text)?.problem
    ? setInInvalidYaml(yaml, key, value, options)
    : setYamlValue(yaml, [key], value, options);
  return text.slice(0, span.start) + (yaml === '' ? edit.replaceAll('\n', eol) : edit) + text.slice(span.end);
}
