import type { PluginContext } from '../../src/api';
import type { Gate } from './config';
import type { Need } from './requirements';
import type { Subject } from './subject';
import { TYPO_NEED } from './typos';

/**
 * Whether an item that went past its gate fails validation. It is only a warning where that rests on a lenient reading,
 * such as of a phase, of `Completed` or of the box `[~]`, since projects with those must keep passing.
 */
export async function isPlainBreach(
  { files, markdown }: PluginContext,
  subject: Subject,
  gates: readonly Gate[],
  needs: readonly Need[],
): Promise<boolean> {
  const unmet = needs.filter(({ met, name }) => !met && name !== TYPO_NEED);
  if (unmet.length === 0) return false;
  const { frontmatter, boxes } = await markdown.outline(await files.read(subject.path));
  const writtenType = frontmatter?.fields.type || subject.type;
  const isNamed = gates.some(
    ({ kind, type, status }) =>
      [subject.kind, subject.role, subject.type].includes(kind) &&
      (type === undefined || type === writtenType) &&
      status === subject.claimed,
  );
  return isNamed && unmet.some(({ name }) => name !== 'checklist' || boxes.some(({ mark }) => mark === ' '));
}
