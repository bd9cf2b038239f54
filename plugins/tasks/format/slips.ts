// What is read, or passed over, but is probably not what the author meant.
import type { Problem } from '../../../src/api';
import { FIELD_RULE, fieldFaults, type FieldShapes } from '../../validation/contract';
import { valueFaults, type Vocabulary } from '../model/vocabulary';
import { KEYS, type TaskFile } from './read';

const SHAPES: FieldShapes = {
  ...Object.fromEntries(Object.values(KEYS).map(key => [key, 'any'] as const)),
  files: 'list',
};
const SYNONYMS = {
  blocks: KEYS.blocking,
  depends_on: KEYS.blockedBy,
  'depends-on': KEYS.blockedBy,
  labels: KEYS.tags,
};
const LISTS = ['tags', 'blocking', 'blockedBy'] as const;

export function slipsIn(text: string, file: TaskFile, vocabulary: Vocabulary): Omit<Problem, 'path'>[] {
  const { task, frontmatter, lineOf } = file;
  const { fields } = frontmatter;
  const unbracketed = LISTS.filter(
    field => task[field].length > 0 && typeof fields[KEYS[field]] === 'string',
  );
  return [
    ...fieldFaults(text, { fields, lineOf: path => lineOf(...path) }, SHAPES, SYNONYMS),
    ...valueFaults(task, vocabulary).map(({ key, ...fault }) => ({ ...fault, line: lineOf(key) })),
    ...unbracketed.map(field => ({
      line: lineOf(KEYS[field]),
      rule: FIELD_RULE,
      severity: 'warning' as const,
      message: `Beans reads "${KEYS[field]}" only as a list. Write it as [${task[field].join(', ')}].`,
    })),
  ];
}
