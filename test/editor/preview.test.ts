import { expect, it } from 'vitest';
import { textOf, useEditor } from './support/editor';

const editor = useEditor({
  files: {
    '.vector/workbench.yaml': '',
    'a.md':
      '---\ntitle: Hello\ntags: [a, b]\nstatus: draft\ndescription: Some text\n---\n# Hello\n\n## One\n\nSee [[b.md]] and [[nope]]\n\n- [x] a\n- [ ] b\n\n## Two\n\n## Three\n',
    'b.md': '# B',
  },
});

it('shows a file', async () => {
  const { window } = editor;
  await window.openPreview('a.md');
  await textOf(window.webview.locator('h1')).toBe('Hello');
  await window.screenshot('first');
  await window.webview.getByText('b.md').click();
  await textOf(window.webview.locator('h1')).toBe('B');
  await window.theme('Light Modern');
  expect(await window.tabs.count()).toBe(2);
});
