import { WorkbenchError, problemFrom, type Problem } from '../errors';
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
  const position = { bodyOffset: span.bodyOffset, bodyLine: lineAt(text, span.end) + 1 };
  try {
    const { value = {}, lineOf } = parseYaml(yaml, { scalars: 'text' });
    if (!isRecord(value)) throw new WorkbenchError('yaml-syntax', 'Frontmatter must be "key: value" lines.');
    return { ...position, fields: value, problem: undefined, lineOf: path => lineOf(path) + 1 };
  } catch (error) {
    const entries = splitEntries(yaml);
    const { line, rule, severity, message } = problemFrom(error, '', 1);
    return {
      ...position,
      fields: Object.fromEntries(entries.map(entry => [entry.name, parseEntry(entry) ?? restOfLine(entry)])),
      problem: { line, rule, severity, message },
      lineOf: ([key]) => lineAt(yaml, entries.find(({ name }) => name === key)?.offset ?? 0) + 1,
    };
  }
}

function setInInvalidYaml(
  yaml: string,
  key: string,
  value: YamlValue | undefined,
  options: YamlEditOptions,
): string {
  const entry = splitEntries(yaml).findLast(({ name }) => name === key);
  const fresh = (): string => setYamlValue('', [key], value, options).replaceAll('\n', lineEndingOf(yaml));
  if (!entry) return yaml + fresh();
  const edited =
    parseEntry(entry) === undefined
      ? fresh() + entry.source.slice(entry.source.indexOf('\n') + 1)
      : setYamlValue(entry.source, [key], value, options);
  return yaml.slice(0, entry.offset) + edited + yaml.slice(entry.offset + entry.source.length);
}

/** Sets one field, or removes it for `undefined`, and leaves every other byte alone. Adds frontmatter if there is none. */
export function setFrontmatterField(
  text: string,
  key: string,
  value: YamlValue | undefined,
  options: YamlEditOptions = {},
): string {
  const span = locate(text);
  const eol = lineEndingOf(text);
  if (!span) {
    if (value === undefined) return text;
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
