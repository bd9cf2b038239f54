// The script of a run's page. The extension renders it. This keeps the draft, open details and the scroll position.
import morphdom from 'morphdom';
import type { FromPanel, PanelState, ToPanel } from './messages';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  getState(): PanelState | undefined;
  setState(state: PanelState): void;
};

const editor = acquireVsCodeApi();
const state = editor.getState() ?? { id: '', draft: '' };

const draftBox = (): HTMLTextAreaElement | null => document.querySelector('textarea');

function setDraft(draft: string): void {
  editor.setState(Object.assign(state, { draft }));
  const box = draftBox();
  if (box && box.value !== draft) box.value = draft;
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
  setDraft(state.draft);
}

function send(): void {
  if (state.draft.trim()) editor.postMessage({ type: 'send', text: state.draft });
}

window.addEventListener('message', ({ data }: MessageEvent<ToPanel>) => {
  if (data.type === 'page') {
    state.id = data.id;
    show(data.html);
  } else if (data.type === 'sent' && data.text === state.draft) setDraft('');
});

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
