// Checklist boxes that can be ticked. The markup has them disabled, since the site shows it too.
import { post } from './bridge';

const BOX = 'li.task-item[data-line] > input';
const MAX_NAME = 200;

export function enableBoxes(page: ParentNode): void {
  for (const box of page.querySelectorAll<HTMLInputElement>(BOX)) {
    box.disabled = false;
    box.ariaLabel = box.parentElement?.textContent.trim().slice(0, MAX_NAME) || 'Untitled';
  }
}

export function installBoxes(): void {
  document.addEventListener('click', event => {
    const box = event.target;
    if (!(box instanceof HTMLInputElement && box.matches(BOX))) return;
    // The box changes when the file has, so a refused write leaves it true to the file.
    event.preventDefault();
    post({ type: 'tick', line: Number(box.parentElement?.dataset.line), isDone: box.checked });
  });
}
