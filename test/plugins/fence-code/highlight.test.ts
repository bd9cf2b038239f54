import { expect, it } from 'vitest';
import { openProject } from '../../support/project';

it.each([
  ['ts', 'const a = "<b>";', true],
  ['dockerfile', 'FROM node', true],
  ['no-such-language', 'const a = "<b>";', false],
  ['', 'const a = "<b>";', false],
])('highlights only a language that it knows: %j', async (language, code, isHighlighted) => {
  const { html } = await (
    await openProject({ files: { 'a.md': `\`\`\`${language}\n${code}\n\`\`\`` } })
  ).render('a.md');
  expect([html.includes('hljs-keyword'), html.includes('<b>')]).toEqual([isHighlighted, false]);
});

it('leaves the code of a long page to the browser', async () => {
  const text = `\`\`\`ts\nconst a = "<b>";\n\`\`\`\n\n${'word '.repeat(40_000)}`;
  const { html } = await (await openProject({ files: { 'a.md': text } })).render('a.md');
  expect(html).toContain('data-highlight="ts">const a = &quot;&lt;b&gt;&quot;;');
});
