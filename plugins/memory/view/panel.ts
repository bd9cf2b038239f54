// The script of the detail view. The extension renders it, and this keeps what is being typed.
import morphdom from 'morphdom';
import type { Draft, FromPanel, ToPanel } from './messages';

/** Edits under way, by memory id. They outlive a hidden tab and a look at another memory. */
type Drafts = [id: string, draft: Draft][];

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  getState(): Drafts | undefined;
  setState(drafts: Drafts): void;
};

const editor = acquireVsCodeApi();
const drafts = new Map(editor.getState());
let page = { id: '', content: '' };

const byId = (id: string): HTMLElement | null => document.getElementById(id);

function say(text: string, isError = false): void {
  Object.assign(byId('notice') ?? {}, { textContent: text, className: isError ? 'alert' : 'muted' });
}

function showDraft(): void {
  const draft = drafts.get(page.id);
  const area = document.querySelector('textarea');
  byId('editor')?.toggleAttribute('hidden', !draft);
  byId('reading')?.toggleAttribute('hidden', !!draft);
  if (area && draft && area.value !== draft.text) area.value = draft.text;
  editor.setState([...drafts]);
}

function startEditing(): void {
  drafts.set(page.id, { text: page.content, base: page.content });
  say('');
  showDraft();
  byId('text')?.focus();
}

function stopEditing(id: string, notice: string): void {
  drafts.delete(id);
  editor.postMessage({ type: 'draft', id });
  if (id !== page.id) return editor.setState([...drafts]);
  say(notice);
  showDraft();
  byId('edit')?.focus();
}

function save(): void {
  const draft = drafts.get(page.id);
  if (draft) editor.postMessage({ type: 'save', id: page.id, ...draft });
}

function showPage(next: Extract<ToPanel, { type: 'page' }>): void {
  const isSame = next.id === page.id;
  const main = document.querySelector('main');
  page = next;
  if (!isSame && next.draft && !drafts.has(next.id)) drafts.set(next.id, next.draft);
  if (main) {
    morphdom(main, `<main>${next.html}</main>`, {
      childrenOnly: true,
      onBeforeElUpdated: ({ id }) => !isSame || (id !== 'editor' && id !== 'notice'),
    });
  }
  if (!isSame) window.scrollTo(0, 0);
  showDraft();
}

window.addEventListener('message', ({ data }: MessageEvent<ToPanel>) => {
  if (data.type === 'page') showPage(data);
  else if (data.type === 'saved') stopEditing(data.id, 'Saved.');
  else if (data.type === 'notice') say(data.text, data.isError);
});

document.addEventListener('click', ({ target }) => {
  const { click: name, value = '' } = (target as Element).closest<HTMLElement>('[data-click]')?.dataset ?? {};
  if (name === 'edit') startEditing();
  else if (name === 'cancel') stopEditing(page.id, '');
  else if (name) editor.postMessage({ type: 'click', id: page.id, name, value });
});

document.addEventListener('input', ({ target }) => {
  Object.assign(drafts.get(page.id) ?? {}, { text: (target as HTMLTextAreaElement).value });
  editor.postMessage({ type: 'draft', id: page.id, draft: drafts.get(page.id) });
  editor.setState([...drafts]);
});

document.addEventListener('submit', event => {
  event.preventDefault();
  save();
});

document.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) save();
  // Escape never throws away what was typed.
  const draft = drafts.get(page.id);
  if (key === 'Escape' && draft && draft.text === draft.base) stopEditing(page.id, '');
});

editor.postMessage({ type: 'ready' });
