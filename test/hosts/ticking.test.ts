import { expect, it } from 'vitest';
import { revisionOf, tick } from '../../src/hosts/vscode/preview/ticking';
import { openProject } from '../support/project';

async function openList(text) {
  const project = await openProject({ files: { 'list.md': text } });
  const { html, text: shown } = await project.render('list.md');
  const lines = [...html.matchAll(/<li class="task-item" data-line="(\d+)"/g)].map(([, line]) =>
    Number(line),
  );
  const press = nth =>
    tick(project.workbench, 'list.md', { line: lines[nth], isDone: true, revision: revisionOf(shown) });
  return { project, lines, press };
}

it.each([
  ['\uFEFF- [ ] a\r\n- [~] b\r\n', 2],
  ['> 1. [ ] a\n>    - [ ] b\n', 2],
  ['-\n  [ ] a\n', 1],
  ['See[^a]\n\n[^a]: - [ ] a\n', 1],
])('ticks each box of %j from one page, and changes nothing else', async (text, count) => {
  const { project, lines, press } = await openList(text);
  expect(lines).toHaveLength(count);
  await Promise.all(lines.map((_line, nth) => press(nth)));
  expect(project.read('list.md')).toBe(text.replace(/\[[ ~]\]/g, '[x]'));
});

it('ticks nothing once another box has taken the line', async () => {
  const { project, press } = await openList('- [ ] a\n');
  await project.write({ 'list.md': '- [ ] new\n- [ ] a\n' });
  await expect(press(0)).rejects.toThrow('The file changed just now');
  expect(project.read('list.md')).toBe('- [ ] new\n- [ ] a\n');
});
