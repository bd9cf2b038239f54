import type { MarkdownIt, StateCore } from 'markdown-it';
import { BOX } from '../../api';

/** Marks the `list_item_open` of each entry that has a box with `meta.done` and `meta.mark`, and takes the marker out of its text. */
function markTasks({ tokens }: StateCore): void {
  for (let index = 0, item; (item = tokens[index]); index++) {
    const inline = item.type === 'list_item_open' ? tokens[index + 2] : undefined;
    const marker = inline && tokens[index + 1]?.type === 'paragraph_open' && BOX.exec(inline.content);
    if (!marker) continue;
    item.meta = { done: marker[1]?.toLowerCase() === 'x', mark: marker[1] };
    item.attrJoin('class', 'task-item');
    inline.content = inline.content.slice(marker[0].length).trimStart();
  }
}

export function taskLists(md: MarkdownIt): void {
  md.core.ruler.after('block', 'task_lists', markTasks);
  md.renderer.rules.list_item_open = (tokens, index, options, _env, renderer) => {
    const { done, mark } = tokens[index]?.meta ?? {};
    const open = String(mark).trim() ? 'class="marked" ' : '';
    const state = done ? 'checked aria-label="Done"' : `${open}aria-label="Not done"`;
    const box = done === undefined ? '' : `<input type="checkbox" disabled ${state}>`;
    return renderer.renderToken(tokens, index, options) + box;
  };
}
