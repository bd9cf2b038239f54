// The script of a plugin's panel. The extension renders the markup, and this patches it in.
import morphdom from 'morphdom';
import type { FromPanel } from './messages';

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void };

const editor = acquireVsCodeApi();
const main = document.querySelector('main') as HTMLElement;

window.addEventListener('message', ({ data }: MessageEvent<string>) => {
  // A field keeps what was typed into it.
  morphdom(main, `<main>${data}</main>`, {
    childrenOnly: true,
    onBeforeElUpdated: from => !from.matches('[name]'),
  });
});

document.addEventListener('click', click => {
  const element = (click.target as Element).closest<HTMLElement>('[data-event], [data-link]');
  const { event: name, link, value = '' } = element?.dataset ?? {};
  if (element) click.preventDefault();
  if (link) editor.postMessage({ type: 'link', target: link });
  if (!name) return;
  const inputs = [...main.querySelectorAll<HTMLInputElement>('[name]')].filter(
    ({ type, checked }) => checked || (type !== 'checkbox' && type !== 'radio'),
  );
  const fields = Object.fromEntries(inputs.map(input => [input.name, input.value]));
  editor.postMessage({ type: 'event', event: { name, value, fields } });
});

editor.postMessage({ type: 'ready' });
