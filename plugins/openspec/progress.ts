// A change's progress, as `openspec list` counts it.
import { withoutBom, type ItemDraft } from '../../src/api';

/** Any one character is a mark, unless it is a link's label. */
const BOX = /^\s*(?:[-*+]|\d{1,9}[.)])\s*\[(?:\s+\]|(?:\s*([^\s\]])\s*)?\](?![([]))/;

/** OpenSpec goes by lines and not by Markdown, so a box in a fence or a comment counts, and one in a quotation does not. */
export function progressOf(tasks = ''): Pick<ItemDraft, 'status' | 'phase' | 'checklist'> {
  const boxes = withoutBom(tasks)
    .split('\n')
    .flatMap((source, index) => {
      const [box, mark = ''] = BOX.exec(source) ?? [];
      return box ? [{ mark, line: index + 1 }] : [];
    });
  const checklist = boxes.map(({ mark, line }) => ({ done: mark.toLowerCase() === 'x', line }));
  if (boxes.every(({ mark }) => mark === '')) return { status: 'todo', phase: 'open', checklist };
  return checklist.every(({ done }) => done)
    ? { status: 'done', phase: 'done', checklist }
    : { status: 'in-progress', phase: 'active', checklist };
}
