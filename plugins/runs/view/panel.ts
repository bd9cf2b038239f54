// The script of a run's page. The extension renders it. This keeps the draft, open details and the scroll position.
import morphdom from 'morphdom';
import { drawArrows } from './arrows';
import type { FromPanel, PanelState, ToPanel } from './messages';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  setState(state: PanelState): void;
};

const editor = acquireVsCodeApi();
let draft = '';
let lastFocused: EventTarget | null = null;

const draftBox = (): HTMLTextAreaElement | null => document.querySelector('textarea');

function setDraft(text: string): void {
  if (text !== draft) editor.postMessage({ type: 'draft', text });
  draft = text;
  const box = draftBox();
  if (box && box.value !== draft) box.value = draft;
}

/** A button loses the focus to its question, or goes once its work is done. */
function refocus(): void {
  if (!(lastFocused instanceof HTMLButtonElement)) return;
  if (!document.hasFocus() || document.activeElement !== document.body) return;
  const next = document.querySelector<HTMLElement>('#actions button') ?? document.getElementById('log');
  (lastFocused.isConnected ? lastFocused : next)?.focus({ preventScroll: true });
}

function show(markup: string): void {
  const main = document.querySelector('main');
  const before = document.getElementById('log');
  const isFollowing = !before || before.scrollHeight - before.scrollTop - before.clientHeight < 40;
  if (main)
    morphdom(main, `<main>${markup}</main>`, {
      childrenOnly: true,
      onBeforeElUpdated(from, to) {
        if (from instanceof HTMLDetailsElement) to.toggleAttribute('open', from.open);
        return !(from instanceof HTMLTextAreaElement);
      },
    });
  const log = document.getElementById('log');
  if (log && isFollowing) log.scrollTop = log.scrollHeight;
  setDraft(draft);
  drawArrows();
  refocus();
}

function send(): void {
  if (draft.trim()) editor.postMessage({ type: 'send', text: draft });
}

window.addEventListener('message', ({ data }: MessageEvent<ToPanel>) => {
  if (data.type === 'page') {
    editor.setState({ id: data.id });
    show(data.html);
  } else if (data.type === 'draft' && data.was === draft) setDraft(data.text);
});

window.addEventListener('focus', refocus);
for (const type of ['pointerdown', 'focusin'])
  document.addEventListener(type, ({ target }) => (lastFocused = target));

new ResizeObserver(drawArrows).observe(document.body);

document.addEventListener('click', ({ target }) => {
  const { click: name, value = '' } = (target as Element).closest<HTMLElement>('[data-click]')?.dataset ?? {};
  if (name) editor.postMessage({ type: 'click', name, value });
});

document.addEventListener('input', () => setDraft(draftBox()?.value ?? ''));

document.addEventListener('submit', event => {
  event.preventDefault();
  send();
});

document.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) send();
});

editor.postMessage({ type: 'ready' });
