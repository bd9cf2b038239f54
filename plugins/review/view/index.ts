import { defineView, type MountedBlock, type ViewBlock } from '../../../src/api/view';
import { Composer } from './composer';
import { focusThread, layOutCards } from './layout';
import { Offer } from './offer';

function mountMargin(block: ViewBlock): MountedBlock {
  const { element } = block;
  const main = element.parentElement as HTMLElement;
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const layOut = (): void => layOutCards(main, element);
  const composer = new Composer(block, layOut);
  const offer = new Offer(main, signal, ({ from, to, text }) => composer.open({ from, to, quote: text }));
  element.append(offer.button);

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
      for (const marked of main.querySelectorAll('.commented, .above-threads'))
        marked.classList.remove('commented', 'above-threads');
    },
  };
}

export default defineView({ blocks: { 'review-margin': mountMargin } });
