// The script of the board and of the search view. The extension renders both, and this patches them in.
import morphdom from 'morphdom';
import { installBoard } from './board';
import type { FromPanel, ToPanel } from './messages';

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void };

const editor = acquireVsCodeApi();
const post = (message: FromPanel): void => editor.postMessage(message);
const form = document.querySelector('form');
const afterPatch = document.getElementById('board') ? installBoard(post) : undefined;

function patch(id: string, html: string): void {
  const element = document.getElementById(id);
  const focused = document.activeElement?.id;
  // The markup may be older than the person's last choice.
  const choices = [...(form?.querySelectorAll('select') ?? [])].map(list => [list, list.value] as const);
  if (element) morphdom(element, `<div>${html}</div>`, { childrenOnly: true });
  for (const [list, value] of choices) list.value = value;
  // An element that moved has lost the focus.
  if (focused && document.hasFocus() && document.activeElement?.id !== focused)
    document.getElementById(focused)?.focus();
  afterPatch?.();
}

function fill(fields: Record<string, string>): void {
  for (const input of form?.querySelectorAll<HTMLInputElement>('[name]') ?? [])
    input.value = fields[input.name] ?? '';
}

window.addEventListener('message', ({ data }: MessageEvent<ToPanel>) => {
  if (data.type === 'html') patch(data.id, data.html);
  else if (data.type === 'fields') fill(data.fields);
});

document.addEventListener('click', ({ target }) => {
  const { click: name, value = '' } = (target as Element).closest<HTMLElement>('[data-click]')?.dataset ?? {};
  if (name === 'clear') {
    // Here and not by the extension, whose answer could come after the next keys and wipe them.
    fill({});
    post({ type: 'fields', fields: {} });
  } else if (name) post({ type: 'click', name, value });
});

// The editor focuses the view, not a field in it.
window.addEventListener('focus', () => {
  if (document.activeElement === document.body) form?.querySelector('input')?.focus();
});
if (document.hasFocus()) form?.querySelector('input')?.focus();

// The arrows walk from the text field down the results, as in the editor's own search.
form?.ownerDocument.addEventListener('keydown', event => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll<HTMLElement>('input, .result')];
  const at = stops.indexOf(event.target as HTMLElement);
  if (!step || at === -1) return;
  event.preventDefault();
  stops[at + step]?.focus();
});
form?.addEventListener('submit', event => event.preventDefault());
form?.addEventListener('input', () => {
  const inputs = [...form.querySelectorAll<HTMLInputElement>('[name]')];
  post({ type: 'fields', fields: Object.fromEntries(inputs.map(({ name, value }) => [name, value])) });
});

post({ type: 'ready' });
