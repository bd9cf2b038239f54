import { Blocks } from './blocks';
import { installBoxes } from './boxes';
import { listen, post } from './bridge';
import { Contents } from './contents';
import { FirstScreen } from './first-screen';
import { installHover } from './hover';
import type { ToPage } from './messages';
import { patch } from './patch';
import { applyPluginStyles } from './plugin-styles';
import { Scrolling } from './scrolling';

// These ids hold a colon, which no heading's anchor can.
const part = (name: string): HTMLElement => document.getElementById(`page:${name}`) as HTMLElement;
const content = part('content');
const blocks = new Blocks(content, document.currentScript?.nonce ?? '');
const scrolling = new Scrolling(content);
const firstScreen = new FirstScreen(content);
const contents = new Contents(part('contents'));
/** Buttons whose event is still being handled, so that a double click sends one. */
const busy = new WeakSet<Element>();
/** The button that the reader pressed, until they turn to something else. */
let lastPressed: HTMLElement | undefined;
let shownRevision = '';

function showPage({ html, revision, headings, assets, restore }: Extract<ToPage, { type: 'page' }>): void {
  applyPluginStyles(assets.styles);
  if (restore) {
    blocks.restoreDrafts(restore.drafts);
    contents.restore(restore.isTocShown);
  }
  const patched = scrolling.holdStill(() => {
    for (const block of content.querySelectorAll<HTMLElement>('[data-block]')) {
      if (blocks.isOutdated(block, assets.scripts)) block.remove();
    }
    return patch(content, html);
  });
  shownRevision = revision;
  contents.show(headings);
  const finish = (): void => {
    if (restore?.scroll) scrolling.restore(restore.scroll);
    contents.markCurrent();
    void blocks.sync(assets.scripts, patched).then(() => scrolling.settle());
  };
  if (restore && !restore.scroll?.line) firstScreen.paintThen(finish);
  else finish();
}

function followLink(link: HTMLAnchorElement): void {
  const { link: target, sourceLine } = link.dataset;
  const href = link.getAttribute('href') ?? '';
  if (sourceLine) post({ type: 'source', line: Number(sourceLine) });
  else if (target) post({ type: 'link', target });
  else if (href.startsWith('#')) scrolling.reveal({ anchor: href.slice(1) }, true);
  else post({ type: 'external', url: href });
}

async function sendEvent(button: HTMLElement): Promise<void> {
  const block = button.closest<HTMLElement>('[data-block]');
  const { event = '', value } = button.dataset;
  if (!block || busy.has(button) || button.ariaDisabled === 'true') return;
  busy.add(button);
  button.ariaBusy = 'true';
  lastPressed = button;
  // The host has already shown any error.
  await blocks
    .send(block, event, value === undefined ? {} : { value: { text: value } })
    .catch(() => undefined);
  button.ariaBusy = null;
  busy.delete(button);
}

// After a question, the editor gives the focus back to the page, and not to what had it there.
window.addEventListener('focus', () => {
  if (document.activeElement === document.body) lastPressed?.focus({ preventScroll: true });
});
for (const type of ['pointerdown', 'focusin'])
  document.addEventListener(type, ({ target }) => {
    if (target !== lastPressed) lastPressed = undefined;
  });

// In the capture phase, ahead of the editor's own handler, which would open any scheme.
document.addEventListener(
  'click',
  event => {
    const target =
      event.target instanceof Element ? event.target.closest<HTMLElement>('a[href], [data-event]') : null;
    if (!target) return;
    event.preventDefault();
    event.stopPropagation();
    firstScreen.complete();
    if (target.dataset.event !== undefined) void sendEvent(target);
    else if (target instanceof HTMLAnchorElement) followLink(target);
  },
  { capture: true },
);

content.addEventListener('dblclick', ({ target }) => {
  if (
    !(target instanceof Element) ||
    target.closest('a, button, input, select, textarea, summary, [contenteditable], [data-keep]')
  )
    return;
  const line = target.closest('[data-line]')?.getAttribute('data-line');
  if (line) post({ type: 'source', line: Number(line) });
});

installHover();
installBoxes(() => shownRevision);
listen(message => {
  if (message.type === 'page') return firstScreen.afterPaint(() => showPage(message));
  firstScreen.complete();
  if (message.type === 'toggleToc') scrolling.holdStill(() => contents.toggle());
  else scrolling.reveal(message, message.isJump);
});
