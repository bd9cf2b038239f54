import { expect, it } from 'vitest';
import { openProject } from '../../support/project';

const fence = doc =>
  `\`\`\`vector-open-doc\nlabel: Open\ndoc: ${doc}\ninput: { code: 00012, due: 2027-03-01, n: 3, list: [a] }\n\`\`\`\n`;

it('opens its target with the values as they were written', async () => {
  const opened = [];
  const project = await openProject({
    files: { 'a.md': fence('b.md'), 'b.md': '' },
    ui: { openPage: async (...args) => void opened.push(args) },
  });
  await project.send('a.md', 'vector-open-doc', 'open');
  expect(opened).toEqual([['b.md', { variables: { code: '00012', due: '2027-03-01', n: '3', list: '' } }]]);
});

it('looks broken, and says why, when there is no such document', async () => {
  const project = await openProject({ files: { 'a.md': fence('nope') } });
  const { html, problems } = await project.render('a.md');
  expect(html).toContain('broken-link');
  expect(problems).toMatchObject([{ line: 3, message: 'vector-open-doc: No document is called "nope".' }]);
  await expect(project.send('a.md', 'vector-open-doc', 'open')).rejects.toThrow(
    'a.md:1: No document is called "nope"',
  );
});
