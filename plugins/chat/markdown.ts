import type { Answer } from './contract';

export const OPEN_COMMAND = 'vectorWorkbench.preview.open';

function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

function openLink(path: string): string {
  const query = encodeURIComponent(JSON.stringify([path]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `command:${OPEN_COMMAND}?${query}`;
}

export function markdownOf({ text, entries = [] }: Answer): string {
  const lines = entries.map(
    ({ label, detail, path }) =>
      `- [${literal(label)}](${openLink(path)})${detail ? ` · ${literal(detail)}` : ''}`,
  );
  return `${literal(text)}\n\n${lines.join('\n')}`;
}
