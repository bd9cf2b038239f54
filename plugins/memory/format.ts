// A memory as a Markdown file with frontmatter. The file's name is its id.
import {
  closestMatch,
  frontmatterSlip,
  lineEndingOf,
  normalStatus,
  readFrontmatter,
  setFrontmatterField,
  setYamlValue,
  textList,
  withoutBom,
} from '../../src/api';
import type { Problem, YamlValue } from '../../src/api';
import { fieldFaults, sameWord, type FieldShapes } from '../validation/contract';
import { MEMORY_FOLDER, type Memory, type MemoryChanges, type NewMemory } from './contract';

const SUMMARY_LENGTH = 100;
const SALIENCE_BY_TYPE = new Map([
  ['insight', 0.9],
  ['decision', 0.85],
  ['error', 0.8],
  ['learning', 0.8],
]);

const USUAL_TYPES = [...SALIENCE_BY_TYPE.keys(), 'general'];

const STATES = ['active', 'archived'] as const;

const defaultSalience = (type: string): number => SALIENCE_BY_TYPE.get(type.toLowerCase()) ?? 0.7;

/** Imported ids may be any text, so what some file system would refuse or hide is percent-encoded. */
export function pathOf(id: string): string {
  const name = encodeURIComponent(Buffer.from(id).toString()).replace(
    /\*|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))./gi,
    character => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `${MEMORY_FOLDER}/${name}.md`;
}

export function idOf(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1, -'.md'.length);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** At most `length` characters with the ellipsis, and never half of a surrogate pair. */
export function shortened(text: string, length: number): string {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

export function summaryOf(content: string): string {
  const line = /^(?![ \t]*(?:```|~~~))[ \t]*(?:#+ )?(\S.*)/m.exec(content)?.[1]?.trimEnd() ?? '';
  return shortened(line, SUMMARY_LENGTH);
}

/** Keeps the first line's indentation, which may be code. */
export function tidy(content: string): string {
  return content
    .replaceAll('\r\n', '\n')
    .replace(/^\s*\n/, '')
    .trimEnd();
}

export function isoTime(text: string): string | undefined {
  const time = new Date(text);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

const SHAPES: FieldShapes = {
  ...{ type: 'text', episode: 'text', command: 'text' },
  ...{ concepts: 'list', files: 'list', symbols: 'list', links: 'list' },
  ...{ salience: 'any', 'exit-code': 'any', created: 'any', state: 'any' },
};

const SYNONYMS = { tags: 'concepts', archived: 'state' };

/** A field that cannot be read is reported and takes its default, so the lesson itself is never lost. */
export function readMemory(
  path: string,
  text: string,
): { memory: Memory; problems: Omit<Problem, 'path'>[] } {
  const frontmatter = readFrontmatter(text);
  const fields = frontmatter?.fields ?? {};
  const problems = frontmatter?.problem ? [frontmatter.problem] : [];
  const slip = !frontmatter && frontmatterSlip(text);
  // TOML hides no YAML fields, and the lesson is still read.
  const severity = withoutBom(text).startsWith('+++') ? 'warning' : 'error';
  if (slip) problems.push({ line: 1, rule: 'frontmatter', severity, message: slip });
  if (frontmatter) problems.push(...fieldFaults(text, frontmatter, SHAPES, SYNONYMS));
  function field<T>(key: string, expected: string, parse: (value: string) => T | undefined): T | undefined {
    if (fields[key] === undefined || fields[key] === '') return undefined;
    const value = typeof fields[key] === 'string' ? parse(fields[key]) : undefined;
    const [line, message] = [frontmatter?.lineOf([key]) ?? 1, `"${key}" must be ${expected}.`];
    if (value === undefined) problems.push({ line, rule: 'memory-field', severity: 'warning', message });
    return value;
  }
  const content = tidy(withoutBom(text.slice(frontmatter?.bodyOffset ?? 0)));
  const written = textOf(fields.type) || 'general';
  const type = sameWord(written, USUAL_TYPES) ?? written;
  // Any word is a type, so only a near miss of a usual one is reported.
  const meant = !USUAL_TYPES.includes(type) && closestMatch(type, USUAL_TYPES);
  if (meant) {
    const [line, message] = [
      frontmatter?.lineOf(['type']) ?? 1,
      `"${type}" is no usual type. Did you mean "${meant}"?`,
    ];
    problems.push({ line, rule: 'memory-field', severity: 'warning', message });
  }
  const memory: Memory = {
    id: idOf(path),
    content,
    summary: summaryOf(content),
    type,
    salience:
      field('salience', 'a number from 0 to 1', n => (+n >= 0 && +n <= 1 ? +n : undefined)) ??
      defaultSalience(type),
    concepts: textList(fields.concepts),
    episode: textOf(fields.episode) || undefined,
    files: textList(fields.files).map(file => file.replace(/^\.?\/|\/$/g, '')),
    symbols: textList(fields.symbols),
    links: textList(fields.links),
    command: textOf(fields.command) || undefined,
    exitCode: field('exit-code', 'a whole number', n => (Number.isInteger(+n) ? +n : undefined)),
    created: field('created', 'a date, such as 2026-03-01', isoTime) ?? '',
    state:
      field('state', '"active" or "archived"', s => STATES.find(state => state === normalStatus(s))) ??
      'active',
    path,
  };
  return { memory, problems };
}

const unlessEmpty = (value: YamlValue | undefined): YamlValue | undefined =>
  Array.isArray(value) && value.length === 0 ? undefined : value;

export function writeMemory(memory: NewMemory & { created: string; state?: 'archived' }): string {
  const { type = 'general', salience = defaultSalience(type), created, episode, command, exitCode } = memory;
  const { concepts, files, symbols, links, state } = memory;
  const fields = { type, salience, created, episode, concepts, files, symbols, links, command };
  const yaml = Object.entries({ ...fields, 'exit-code': exitCode, state })
    .map(([key, value]) => (unlessEmpty(value) === undefined ? '' : setYamlValue('', [key], value)))
    .join('');
  return `---\n${yaml}---\n\n${memory.content}\n`;
}

/** Changes only the bytes of what is given. */
export function editMemory(text: string, { content, ...fields }: MemoryChanges): string {
  let edited = text;
  for (const [key, value] of Object.entries(fields))
    if (value !== undefined) edited = setFrontmatterField(edited, key, unlessEmpty(value));
  if (content === undefined) return edited;
  // Without frontmatter, content that starts with a rule would be taken for it.
  if (!readFrontmatter(edited)) edited = setFrontmatterField(edited, 'type', 'general');
  const head = edited.slice(0, readFrontmatter(edited)?.bodyOffset);
  const eol = lineEndingOf(edited);
  return `${head}${head.endsWith('\n') ? '' : eol}${`\n${content}\n`.replaceAll('\n', eol)}`;
}
