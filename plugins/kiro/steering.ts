// A steering file's frontmatter says when Kiro applies it.
import { didYouMean, readFrontmatter, type Problem } from '../../src/api';
import { FIELD_RULE, frontmatterFaults } from '../validation/contract';

const INCLUSIONS = ['always', 'fileMatch', 'manual', 'auto'];

/** Steering that is for some files only, or on request, is no rule for every task. */
export const appliesAlways = (text: string): boolean =>
  (readFrontmatter(text)?.fields.inclusion ?? 'always') === 'always';

export function steeringFaults(text: string): Omit<Problem, 'path'>[] {
  const faults = frontmatterFaults(text, { inclusion: 'text' });
  const frontmatter = readFrontmatter(text);
  const inclusion = frontmatter?.fields.inclusion;
  // Kiro may have gained others, so only a word that is close to one of these is a slip.
  const hint =
    typeof inclusion === 'string' && !INCLUSIONS.includes(inclusion) && didYouMean(inclusion, INCLUSIONS);
  if (!hint || !frontmatter || faults.length > 0) return faults;
  const message = `The inclusion "${inclusion}" is not one of: ${INCLUSIONS.join(', ')}.${hint}`;
  return [{ line: frontmatter.lineOf(['inclusion']), rule: FIELD_RULE, severity: 'warning', message }];
}
