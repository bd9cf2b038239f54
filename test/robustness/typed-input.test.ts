// What people and agents type is understood, or named with its line, and stays text.
import markdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { escapeMarkdown, parseYaml } from '../../src/api';
import { outline } from '../../src/core/markdown/outline';
import { openLoop, rfc, task } from '../support/loop';
import { connectMcp, vwb } from '../support/programs';

it.each([
  ['a: 1\nlabel: "Run\nb: 2\nc: 3\n', 2, '"'],
  ["a: 1\nlabel: 'Run\n", 2, "'"],
  ['tags: [x\nb: 2\n', 1, '['],
  ['a:\n  - { b: 1\nc: [d]\n', 2, '{'],
])('names what is unclosed in %j', (text, line, mark) => {
  expect(() => parseYaml(text)).toThrow(
    expect.objectContaining({
      reason: expect.stringContaining(`the ${mark} in this line is never closed`),
      details: expect.objectContaining({ line }),
    }),
  );
});

it('takes a list that an agent sends as JSON text', async () => {
  const { project } = await openLoop();
  await (
    await connectMcp(project)
  ).call('beans_create', { title: '["Kept"]', type: 'task', tags: '["a", "b"]' });
  const [created] = (await vwb(project, ['task', 'list', '--json'])).json;
  expect(created).toMatchObject({ title: '["Kept"]', tags: ['a', 'b'] });
});

it('reports a file that its extension hides', async () => {
  const { run } = await openLoop({ '.beans/shop-a--work.MD': '---\ntitle: A\n---\n' });
  expect((await run('validate')).problems).toContainEqual(
    expect.objectContaining({ path: '.beans/shop-a--work.MD', severity: 'warning' }),
  );
});

it('shows the control characters of a title, and does not pass them to the terminal', async () => {
  const [[path, text]] = Object.entries(task('a'));
  const { project } = await openLoop({ [path]: text.replace('Work a', '"Red \\e[31m\\e]0;x\\a"') });
  for (const noun of ['task', 'item'])
    expect((await vwb(project, [noun, 'list'])).stdout).toContain('Red ␛[31m␛]0;x␇');
});

it.each(['Use __init__', '<img src=x onerror=1>', 'a_b *c* `d` [[e]] &amp; C#', '\\ ~~x~~ | y'])(
  'writes %j as Markdown that reads the same',
  title => {
    const md = markdownIt({ html: true });
    expect(md.render(`# ${escapeMarkdown(title)}`)).toBe(`<h1>${md.utils.escapeHtml(title)}</h1>\n`);
  },
);

it('validates a document with a 4 MB table in a small heap, to its last line', async () => {
  const rows = '| a | b | c | d |\n'.repeat(230_000);
  const { project } = await openLoop(rfc(1, `| a | b | c | d |\n|-|-|-|-|\n${rows}| [[gone]] |`));
  const { json } = await vwb(project, ['validate', '--json'], {
    env: { NODE_OPTIONS: '--max-old-space-size=256' },
  });
  expect(json.problems).toContainEqual(expect.objectContaining({ rule: 'broken-link', line: 230_017 }));
});

it('reads a long text in pieces as it would read it whole', () => {
  const filler = 'A line.\n'.repeat(40_000);
  const { headings, fences, links } = outline(
    `# A\n\n~~~\n${filler}# No [[no]]\n~~~\n${filler}# A\n[[yes]]\n`,
  );
  expect(headings.map(({ anchor, line }) => [anchor, line])).toEqual([
    ['a', 1],
    ['a-1', 80_006],
  ]);
  expect([fences.length, links]).toEqual([1, [{ target: 'yes', line: 80_007, syntax: 'wikilink' }]]);
});
