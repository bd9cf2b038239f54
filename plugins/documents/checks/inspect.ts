// The checks that need only one file. They run in the item parser, so the catalog caches their findings.
import { didYouMean, frontmatterSlip, lineAt, type Frontmatter, type Outline } from '../../../src/api';
import { fieldFaults, type FieldShapes } from '../../validation/contract';
import type { DocumentFile } from '../contract';
import type { Finding, TypeShape } from '../facts';
import { SLUG, TEMPLATE_TYPE } from '../names';
import { isInTitle } from '../prose';

export interface Inspected {
  path: string;
  text: string;
  outline: Outline;
  type: TypeShape;
  /** Undefined when the name is not that of a document. */
  file: DocumentFile | undefined;
}

const REQUIRED = ['id', 'type', 'code', 'slug', 'title', 'description', 'created', 'tags'];
const SHAPES: FieldShapes = {
  ...Object.fromEntries([...REQUIRED, 'status', 'category'].map(key => [key, 'any'] as const)),
  ...{ title: 'text', created: 'text', updated: 'text', priority: 'text', tags: 'list', files: 'list' },
  // An unquoted `[[id]]` is a list in a list.
  ...{ related: 'any', parent: 'any', blocks: 'any', supersedes: 'any' },
};
const SYNONYMS = { depends_on: 'blocked_by', 'depends-on': 'blocked_by', blockedBy: 'blocked_by' };
const KEBAB = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;

export const isKebab = (name: string): boolean => KEBAB.test(name);

const error = (rule: string, line: number, message: string): Finding => ({
  rule,
  line,
  message,
  severity: 'error',
});
const warning = (rule: string, line: number, message: string): Finding => ({
  rule,
  line,
  message,
  severity: 'warning',
});

export function fieldText(frontmatter: Frontmatter | undefined, key: string): string | undefined {
  const value = frontmatter?.fields[key];
  return typeof value === 'string' && value.trim() !== '' ? value : undefined;
}

/** The folders between the type's folder and the file. */
function foldersOf(path: string): string[] {
  return path.split('/').slice(2, -1);
}

function* encodingNotes(text: string): Generator<Finding> {
  if (text.startsWith('\uFEFF')) yield warning('encoding', 1, 'The file starts with a byte order mark.');
  const crlf = text.indexOf('\r\n');
  if (crlf !== -1) yield warning('encoding', lineAt(text, crlf), 'The file has CRLF line endings.');
}

function* bodyErrors({ text, outline }: Inspected): Generator<Finding> {
  if (!text.includes('#{')) return;
  for (const { 0: written, 1: name = '', index } of text.matchAll(/#\{([^}\n]{1,200})\}/g)) {
    if (!isKebab(name) && !isInTitle(text, { from: index, text: written }, outline))
      yield error(
        'placeholder',
        lineAt(text, index),
        `${written} is never filled in: a variable's name must be in kebab case.`,
      );
  }
}

function* fieldErrors({ path, type, file }: Inspected, frontmatter: Frontmatter): Generator<Finding> {
  const { fields, lineOf } = frontmatter;
  for (const key of type.layout === 'directory' ? REQUIRED : [...REQUIRED, type.layout]) {
    if (fields[key] === undefined) yield error('required-field', 1, `The field "${key}" is missing.`);
    else if (fields[key] === '')
      yield error('required-field', lineOf([key]), `The field "${key}" has no value.`);
    else if (['code', 'slug', type.layout].includes(key) && !fieldText(frontmatter, key))
      yield error('required-field', lineOf([key]), `The field "${key}" must be one word.`);
  }
  const [code, slug] = [fieldText(frontmatter, 'code'), fieldText(frontmatter, 'slug')];
  if (slug && !SLUG.test(slug))
    yield error(
      'required-field',
      lineOf(['slug']),
      `The slug "${slug}" must be lower-case letters and digits joined by hyphens.`,
    );
  const name = `${type.name}-${code}-${slug}.md`;
  if (code && slug && !path.endsWith(`/${name}`))
    yield error(
      'file-name',
      lineOf([code === file?.code ? 'slug' : 'code']),
      `By its code and slug, this file must be called ${name}.`,
    );
  else if (!file) yield error('file-name', 1, `The file must be called ${type.name}-<digits>-<slug>.md.`);
}

function* placeErrors({ path, type }: Inspected, frontmatter: Frontmatter): Generator<Finding> {
  const folders = foldersOf(path);
  const here = ['doc', type.name, ...folders].join('/');
  if (type.layout === 'directory') {
    if (folders.length > 0)
      yield error('category-folder', 1, `The file belongs directly in doc/${type.name}, not in ${here}.`);
    return;
  }
  const value = fieldText(frontmatter, type.layout);
  if (value === undefined) return;
  const fault = (message: string): Finding =>
    error(`${type.layout}-folder`, frontmatter.lineOf([type.layout]), message);
  if (type.layout === 'status' && !type.statuses.includes(value))
    yield fault(
      `The status "${value}" is not one of: ${type.statuses.join(', ')}.${didYouMean(value, type.statuses)}`,
    );
  else if (value !== folders.at(type.layout === 'status' ? 0 : -1))
    yield fault(`The ${type.layout} is "${value}", but the file is in ${here}.`);
}

function* identityNotes({ type, file }: Inspected, frontmatter: Frontmatter): Generator<Finding> {
  for (const key of ['id', 'type'] as const) {
    const value = fieldText(frontmatter, key);
    if (file && value && value !== file[key])
      yield warning(
        'identity',
        frontmatter.lineOf([key]),
        `The ${key} is "${value}", but the file's name says "${file[key]}".`,
      );
  }
  if (file && file.code !== file.code.replace(/^0+(?=.)/, '').padStart(type.codeWidth, '0'))
    yield warning(
      'code-width',
      frontmatter.lineOf(['code']),
      `The code ${file.code} is not padded to ${type.codeWidth} digits.`,
    );
  for (const key of ['created', 'updated']) {
    const value = fieldText(frontmatter, key);
    if (value && (!/^\d{4}-\d\d-\d\d/.test(value) || Number.isNaN(Date.parse(value.slice(0, 10)))))
      yield warning(
        'date',
        frontmatter.lineOf([key]),
        `"${key}" should be a date such as 2027-03-01, not "${value}".`,
      );
  }
}

/** `problems` show in the editor at all times, and `notes` only on request. */
export function inspect(subject: Inspected): { problems: Finding[]; notes: Finding[] } {
  const { text, type, outline } = subject;
  const { frontmatter } = outline;
  const notes = [...encodingNotes(text)];
  if (!frontmatter)
    return {
      notes,
      problems: [
        error(
          'frontmatter',
          1,
          frontmatterSlip(text) ?? 'There is no frontmatter between two "---" lines at the top.',
        ),
      ],
    };
  const problems = [...bodyErrors(subject)];
  if (type.name === TEMPLATE_TYPE || type.guessed) return { notes, problems };
  if (frontmatter.problem) problems.push({ ...frontmatter.problem, severity: 'warning' });
  return {
    problems: [
      ...problems,
      ...fieldFaults(text, frontmatter, SHAPES, SYNONYMS),
      ...fieldErrors(subject, frontmatter),
      ...placeErrors(subject, frontmatter),
    ],
    notes: [...notes, ...identityNotes(subject, frontmatter)],
  };
}
