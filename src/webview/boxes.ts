// Checklist boxes that can be ticked. The markup has them disabled, since the site shows it too.
import { post } from './bridge';

const BOX = 'li.task-item[data-line] > input';
const MAX_NAME = 200;

const lineOf = (box: Element): number => Number(box.parentElement?.dataset.line);

/** Its entry's own words, without the buttons and lists in it. */
function nameOf(box: Element): string {
  const own = [...(box.parentElement?.childNodes ?? [])].filter(
    node => !(node instanceof Element && node.matches('ul, ol, [data-block]')),
  );
  return (
    own
      .map(node => node.textContent)
      .join('')
      .trim()
      .slice(0, MAX_NAME) || 'Untitled'
  );
}

/** The box that has come for one whose list was replaced. */
export function successorOf(gone: HTMLElement, page: ParentNode): HTMLElement | undefined {
  const boxes = gone.matches(BOX) ? [...page.querySelectorAll<HTMLElement>(BOX)] : [];
  const namesakes = boxes.filter(({ ariaLabel }) => ariaLabel === gone.ariaLabel);
  return namesakes.find(box => lineOf(box) === lineOf(gone)) ?? namesakes[0];
}

export function enableBoxes(page: ParentNode): void {
  for (const box of page.querySelectorAll<HTMLInputElement>(BOX)) {
    box.disabled = false;
    box.ariaLabel = nameOf(box);
  }
}

export function installBoxes(revision: () => string): void {
  document.addEventListener('click', event => {
    const box = event.target;
    if (!(box instanceof HTMLInputElement && box.matches(BOX))) return;
    // The box changes when the file has, so a refused write leaves it true to the file.
    event.preventDefault();
    post({ type: 'tick', line: lineOf(box), isDone: box.checked, revision: revision() });
  });
}
