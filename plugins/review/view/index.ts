import { defineView, type MountedBlock, type ViewBlock } from '../../../src/api/view';
import { Composer } from './composer';
import { focusThread, layOutCards, selectedLines } from './layout';

function mountMargin(block: ViewBlock): MountedBlock {
  const { element } = block;
  const main = element.parentElement as HTMLElement;
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const layOut = (): void => layOutCards(main, element);
  const composer = new Composer(block, layOut);
  const offer = Object.assign(document.createElement('button'), {
    className: 'comment-offer',
    textContent: 'Comment',
    hidden: true,
  });
  offer.dataset.keep = '';
  element.append(offer);

  function offerComment(): void {
    const selected = selectedLines(main);
    offer.hidden = !selected;
    if (!selected) return;
    const { top, left, width } = main.getBoundingClientRect();
    offer.style.top = `${selected.box.bottom - top + 4}px`;
    offer.style.left = `${Math.max(0, Math.min(selected.box.right - left - 40, width - offer.offsetWidth))}px`;
  }

  document.addEventListener('selectionchange', offerComment, { signal });
  // A press would otherwise clear the selection before the click.
  offer.addEventListener('pointerdown', event => event.preventDefault());
  offer.addEventListener('click', () => {
    const selected = selectedLines(main);
    if (selected) composer.open({ from: selected.from, to: selected.to, quote: selected.text });
  });
  element.addEventListener(
    'click',
    ({ target }) => {
      const thread = target instanceof HTMLElement ? target.dataset.reply : undefined;
      if (thread) composer.open({ thread });
    },
    { signal },
  );
  let focusedThread: string | undefined;
  const noteFocus = ({ target }: Event): void => {
    focusedThread = (target as Element).closest<HTMLElement>('[data-thread]')?.dataset.thread;
  };
  for (const type of ['focusin', 'pointerdown']) document.addEventListener(type, noteFocus, { signal });
  // The page's own changes move the text too, and they do not always change its size.
  const observers = [new ResizeObserver(layOut), new MutationObserver(layOut)] as const;
  observers[0].observe(main);
  observers[1].observe(main, { childList: true });

  return {
    update() {
      layOut();
      // A thread that changes gets new buttons, and the focus went with the old ones.
      if (focusedThread && document.activeElement === document.body) focusThread(element, focusedThread);
    },
    dispose() {
      lifetime.abort();
      for (const observer of observers) observer.disconnect();
      main.classList.remove('has-margin');
      for (const marked of main.querySelectorAll('.commented')) marked.classList.remove('commented');
    },
  };
}

export default defineView({ blocks: { 'review-margin': mountMargin } });
