import { expect, it } from 'vitest';
import { openProject } from '../../support/project';
import { VAULT, doc } from '../documents/vault';

const PAGE = 'doc/note/note-02-page.md';

async function render(query) {
  const project = await openProject({
    files: {
      ...VAULT,
      '.beans/a1.md': '---\ntitle: Urgent\nstatus: todo\npriority: high\n---\n',
      '.beans/a2.md': '---\ntitle: Plain\nstatus: todo\n---\n',
      ...doc('doc/note/note-03-fan.md', { title: 'Fan', body: 'A café. [[note-2]] [[rfc-7]]\n' }),
      ...doc(PAGE, { body: `\`\`\`vector-query\n${query}\n\`\`\`\n` }),
    },
  });
  return (await project.render(PAGE)).html;
}

it.each([
  ['kind: document\ntype: rfc\nsort: title\norder: desc', ['Queue', 'Cache']],
  ['status: [accepted]', ['Queue']],
  ['link: this', ['Fan']],
  ['link: rfc-7', ['Fan']],
  ['link: "[[rfc-7]]"', ['Fan']],
  ['text: cafe', ['Fan']],
  ['kind: document\ntype: rfc\nlimit: 1', ['Cache']],
  ['priority: [critical, high]', ['Urgent']],
  ['priority: normal', ['Plain']],
  ['tag: absent', []],
])('answers %j', async (query, titles) => {
  expect([...(await render(query)).matchAll(/<td><a [^>]*>([^<]*)/g)].map(match => match[1])).toEqual(titles);
});

it('is a warning in the preview as in validate, when it is malformed', async () => {
  const body = '```vector-query\nstaus: draft\n```\n';
  const project = await openProject({ files: { ...VAULT, ...doc(PAGE, { body }) } });
  const { problems } = await project.render(PAGE);
  expect(problems).toMatchObject([{ rule: 'fence', severity: 'warning' }]);
  expect((await project.run('validate')).problems).toContainEqual(problems[0]);
});

it.each(['kind: documnt', 'staus: draft'])('suggests a correction for %j', async query => {
  expect(await render(query)).toContain('Did you mean');
});
