import { expect, it } from 'vitest';
import { html } from '../../../src/api';
import { inlinePlugin, openProject } from '../../support/project';

const submit = inlinePlugin({ id: 'submit', blocks: [{ language: 'submit' }] }, ({ blocks }) => {
  blocks.register({
    language: 'submit',
    render: () => html`<button></button>`,
    handle: (_data, { form }) => form,
  });
});
const form = (...lines) => `\`\`\`vector-form\n${lines.join('\n')}\n\`\`\`\n`;
const open = text => openProject({ files: { 'a.md': `\`\`\`submit\n\`\`\`\n${text}` }, plugins: [submit] });

it('labels editable fields, and shows unquoted arguments as read-only values', async () => {
  const project = await open(
    form(
      'who = input("A \\"guest\\":")',
      'why=chat-input("Reason")',
      'kind = input(f(x))',
      'later = input(#{later})',
    ),
  );
  const page = await project.render('a.md');
  expect(page.html).toMatch(
    /A &quot;guest&quot;:<\/span><input[^]*data-chat-input="why"[^]*<output>f\(x\)<[^]*<output>#\{later\}</,
  );
  expect(page.problems).toEqual([]);
});

it('submits declared fields only, with mentions, and a later form wins', async () => {
  const project = await open(
    form('a = input("A")', 'why = chat-input("Why")', 'kind = input(#{kind})') +
      form('a = input(fixed)', 'empty = input("E")'),
  );
  const why = { text: 'see @x.ts', mentions: [{ path: 'x.ts', from: 4, to: 9 }] };
  const typed = { a: { text: 'typed' }, why, kind: { text: 'forged' }, extra: { text: 'forged' } };
  expect(
    await project.send('a.md', 'submit', 'run', { form: typed, variables: { kind: '"memo")' } }),
  ).toEqual({
    a: { text: 'fixed' },
    why,
    kind: { text: '"memo")' },
    empty: { text: '' },
  });
});

it('names a mistyped line, and keeps the other fields', async () => {
  const page = await (
    await open(form('# note', 'a = inptu("A")', 'b = input("B)', 'c input', 'd = input("D")'))
  ).render('a.md');
  expect(page.problems.map(({ line, message }) => [line, message])).toEqual([
    [5, expect.stringContaining('Did you mean "input"?')],
    [6, expect.stringContaining('does not end in a quote')],
    [7, expect.stringContaining('no field')],
  ]);
  expect(page.html).toMatch(/name="d"[^]*a\.md:5/);
});

it('names the typo in the only field of a form', async () => {
  const project = await openProject({ files: { 'a.md': '```vector-form\nx = inptu("Title")\n```\n' } });
  expect((await project.render('a.md')).problems[0]).toMatchObject({
    line: 2,
    message: expect.stringContaining('not "inptu"'),
  });
});
