// Typing errors in frontmatter, for every kind of item. It is pure, so item parsers can use it.
import {
  closestMatch,
  frontmatterSlip,
  readFrontmatter,
  type Frontmatter,
  type Problem,
} from '../../src/api';

/** A kind's own keys. `text` is one value, and `list` is one or several. */
export type FieldShapes = Readonly<Record<string, 'text' | 'list' | 'any'>>;

export const FIELD_RULE = 'field';
const MAX_FIELD_LINES = 100;
const SIGN_AFTER_SPACE = /[ \t]#/;

const squashed = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');

/** Of `names`, the one that differs from `written` at most in case and separators, as `In Progress` does. */
export function sameWord(written: string, names: readonly string[]): string | undefined {
  return names.includes(written) ? written : names.find(name => squashed(name) === squashed(written));
}

/** The absent key that an unknown one was probably meant to be. People add keys of their own, so few count. */
export function keyMeantBy(
  key: string,
  known: readonly string[],
  present: readonly string[],
): string | undefined {
  if (known.includes(key)) return undefined;
  const absent = known.filter(name => !present.includes(name) && name[0] === key[0]?.toLowerCase());
  return sameWord(key, absent) ?? closestMatch(key, absent);
}

function shapeFault(shape: FieldShapes[string] | undefined, value: unknown): string | undefined {
  if (shape === 'text' && typeof value !== 'string') return 'one value. Put text with brackets in quotes';
  if (shape === 'list' && (Array.isArray(value) ? value : [value]).some(entry => typeof entry !== 'string'))
    return 'a list of plain values, such as [a, b]. Put text with brackets or a colon in quotes';
  return undefined;
}

/** YAML takes the end of `title: Fix #12` and `tags: #ui` for a comment. One that is meant has a space after its sign. */
function cutOffIn(line = ''): string | undefined {
  const [, value = '', comment] =
    /^[^:]+:(?:[ \t]+([^\s"'[{|>#].*?))??[ \t]+(#.*)/.exec(line.slice(0, 1000)) ?? [];
  if (!comment || !/^#[\p{L}\p{N}]/u.test(comment)) return undefined;
  return `YAML reads "${comment.trim()}" as a comment${value && `, which leaves "${value}"`}. Put the value in quotes, or a space after the "#".`;
}

/** Warns of misspelt keys and of values that cannot be read. `synonyms` gives our key for another tool's. */
export function fieldFaults(
  text: string,
  { fields, lineOf, bodyOffset }: Pick<Frontmatter, 'fields' | 'lineOf'> & { bodyOffset?: number },
  shapes: FieldShapes,
  synonyms: Readonly<Record<string, string>> = {},
): Omit<Problem, 'path'>[] {
  const [known, present] = [Object.keys(shapes), Object.keys(fields)];
  const lines = SIGN_AFTER_SPACE.test(text.slice(0, bodyOffset)) ? text.split('\n', MAX_FIELD_LINES) : [];
  const hasComments = lines.some(line => /^[\w-]+:.*\s#\S/.test(line.slice(0, 1000)));
  return present.flatMap(key => {
    const synonym = Object.hasOwn(synonyms, key) ? synonyms[key] : undefined;
    const meant = synonym && !present.includes(synonym) ? synonym : keyMeantBy(key, known, present);
    const shape = shapeFault(shapes[key], fields[key]);
    const message = meant
      ? `Unknown key "${key}". Did you mean "${meant}"?`
      : shape
        ? `"${key}" must be ${shape}.`
        : hasComments && known.includes(key) && cutOffIn(lines[lineOf([key]) - 1]);
    return message ? [{ line: lineOf([key]), rule: FIELD_RULE, severity: 'warning' as const, message }] : [];
  });
}

const COMMON_SHAPES: FieldShapes = {
  ...{ title: 'text', status: 'text', tags: 'list', files: 'list' },
  ...{ parent: 'any', blocks: 'any', supersedes: 'any' },
};
const COMMON_SYNONYMS = { depends_on: 'blocked_by', 'depends-on': 'blocked_by', blockedBy: 'blocked_by' };

/** What is wrong with a file's frontmatter. Without `shapes`, its kind has only the keys that `describe` reads. */
export function frontmatterFaults(text: string, shapes?: FieldShapes): Omit<Problem, 'path'>[] {
  const frontmatter = readFrontmatter(text);
  const synonyms = shapes ? {} : COMMON_SYNONYMS;
  if (frontmatter)
    return [
      frontmatter.problem ?? [],
      fieldFaults(text, frontmatter, shapes ?? COMMON_SHAPES, synonyms),
    ].flat();
  const message = frontmatterSlip(text);
  return message ? [{ line: 1, rule: 'frontmatter', severity: 'warning', message }] : [];
}
