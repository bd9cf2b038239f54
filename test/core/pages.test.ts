import { describe, expect, it } from 'vitest';
import { html } from '../../src/api';
import { outlineOf } from '../../src/core/markdown/lazy';
import { LiveData } from '../../src/core/pages/live-data';
import { PageService } from '../../src/core/pages/page-service';
import { inlinePlugin, openProject } from '../support/project';

const schema = { type: 'object', required: ['label'], properties: { label: { type: 'string' } } };
const demo = (extra = {}) =>
  inlinePlugin({ id: 'demo', blocks: [{ language: 'demo-button', schema }] }, ({ blocks }) => {
    blocks.register({
      language: 'demo-button',
      render: ({ label }, _block, live) => html`<button>${label}${live}</button>`,
      handle: data => data,
      ...extra,
    });
  });
const fence = (body, marks = '```') => `${marks}demo-button\n${body}\n${marks}\n`;

async function render(text, files = {}, variables = undefined) {
  const project = await openProject({
    files: { 'a.md': text, 'b.md': '# B\n## Décision\n', ...files },
    plugins: [demo()],
  });
  return project.render('a.md', variables);
}
const count = (text, pattern) => text.split(pattern).length - 1;

describe('links', () => {
  it.each(['[[b.md\\|Cache]]', '[[b.md|Cache]]'])('keep %s in one table cell', async link => {
    const text = `| x | y |\n|---|---|\n| ${link} | last |\n`;
    const { html: page } = await render(text);
    expect(page).toMatch(/<td><a href="b.md"[^>]*>Cache<\/a><\/td>\s*<td>last<\/td>/);
    expect((await outlineOf(text)).links).toEqual([{ target: 'b.md', line: 3, syntax: 'wikilink' }]);
  });

  it('keep their bar in one cell at the end of a long table', async () => {
    const { html: page } = await render(
      `| x | y |\n|:--|--:|\n${'| a | b |\n'.repeat(200)}| [[b.md|Cache]] | last |\n\nEnd\n`,
    );
    expect(page).toMatch(/>Cache<\/a><\/td>\s*<td[^>]*>last<\/td>/);
  });

  it('do not exist in code or comments', async () => {
    const text = '`[[b.md]]`\n\n~~~sh\nif [[ -f x ]]\n~~~\n\n<!-- [[b.md]] -->\n';
    expect((await render(text)).html).not.toContain('<a ');
    expect((await outlineOf(text)).links).toEqual([]);
  });

  it('look broken when the target or its heading is missing', async () => {
    const { html: page } = await render(
      '[[nope]] [[b.md#Nope]] [gone](gone.md) [[b.md#Décision]] [ok](b.md#decision)',
    );
    expect([count(page, 'class="broken-link"'), count(page, 'href="b.md#decision"')]).toEqual([3, 2]);
  });

  it('are found on their own lines', async () => {
    const { links } = await outlineOf(
      '---\r\nsee:\r\n  - "[[a]]"\r\n---\r\nx `a\r\nb` [[b]]\r\n[c](c%20d.md#e)\r\n',
    );
    expect(links.map(({ target, line }) => [target, line])).toEqual([
      ['a', 3],
      ['b', 6],
      ['./c d.md#e', 7],
    ]);
  });
});

it('gives headings distinct anchors, the same in the page and the outline', async () => {
  const text = '# Notes\n## Notes\n## Décision\n## 概要\n## Notes 2\n## `a` *b*\n## ???\n';
  const anchors = ['notes', 'notes-1', 'decision', '概要', 'notes-2', 'a-b', 'section'];
  expect([...(await render(text)).html.matchAll(/<h\d[^>]* id="([^"]*)"/g)].map(match => match[1])).toEqual(
    anchors,
  );
  expect((await outlineOf(text)).headings.map(({ anchor }) => anchor)).toEqual(anchors);
});

it('puts one title first, then the frontmatter as written, with live links', async () => {
  const front =
    '---\ntitle: Cache\ndue: 2027-03-01\ncode: 0042\nrelease: 1.10\nrelated: [b.md, plain, "[[nope]]"]\n---\n';
  for (const body of ['# Cache\n\nText', 'Text']) {
    const { html: page } = await render(front + body);
    expect(page).toMatch(/^<h1[^>]*>Cache<\/h1>\s*<section class="frontmatter"/);
    const [fields] = page.split('</section>');
    expect([count(page, '<h1'), count(fields, 'data-link'), count(fields, 'broken-link')]).toEqual([1, 2, 1]);
    for (const value of ['2027-03-01', '0042', '1.10']) expect(page).toContain(`>${value}<`);
  }
});

it.each([
  ['bug-07-slow-start', ['kind', 'number', 'name']],
  ['bug-07-renamed', []],
])('folds away the fields that only spell the id %s', async (id, folded) => {
  const front = `---\nid: ${id}\nstate: slow-st\nname: slow-start\nkind: bug\nnumber: 07\n---\n`;
  const [, more = ''] = (await render(front)).html.split('<details>');
  expect([...more.matchAll(/data-field="(\w+)"/g)].map(([, key]) => key).sort()).toEqual(folded.sort());
});

it('renders CRLF like LF', async () => {
  const text = `---\ntitle: T\n---\n- [x] done[^1]\n- [ ] open\n\n${fence('label: Go')}\n[^1]: Note\n`;
  const { html: page } = await render(text);
  expect((await render(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).html).toBe(page);
  expect([
    count(page, 'type="checkbox" disabled'),
    count(page, ' checked'),
    count(page, 'footnote-item'),
  ]).toEqual([2, 1, 1]);
});

describe("a document's own HTML", () => {
  it('passes only as a few bare tags, with comments hidden', async () => {
    const { html: page } = await render(
      '<details open>\n<summary>More</summary>\n\n**in** <kbd>K</kbd> H<sub>2</sub><br/>Vec<T> <!-- hid -->\n\n</details>\n\n<!--\nhid\n\n' +
        fence('label: hid') +
        '-->\n',
    );
    expect(page).toMatch(
      /<details open><summary>More<\/summary><p[^>]*><strong>in<\/strong> <kbd>K<\/kbd> H<sub>2<\/sub><br\/>Vec&lt;T&gt; <\/p>\s*<\/details>/,
    );
    expect(page).not.toContain('hid');
  });

  it('can neither run script nor forge a button', async () => {
    const { html: page } = await render(
      '---\ntitle: <script>1</script>\n"<img>": <img src=x onerror=1>\n---\n<script>1</script>\n\n<button data-event="run">x</button> <details ontoggle="1">\n\n' +
        '[a](javascript:alert(1)) [[x" onclick="1|<b>]] ![r](https://example.org/x.png)\n\n```"><script>\n</code><script>\n```\n',
    );
    expect(page).not.toMatch(/<(script|button|img|b>)|<details on|href="javascript|" onclick="/);
  });
});

describe('blocks', () => {
  it('are real in a list item, and only an example inside a longer fence', async () => {
    const nested = fence('label: Real').replace(/^(?=.)/gm, '  ');
    const { html: page } = await render(
      `\`\`\`\`md\n${fence('label: Example')}\`\`\`\`\n\n- Step\n\n${nested}`,
    );
    expect(page.match(/<button>.*?<\/button>/g)).toEqual(['<button>Real</button>']);
  });

  it('show a typo with its path, line and cause, while the rest works', async () => {
    const page = await render(
      `---\ntitle: T\n---\n${fence('x: 1\nlable: Go')}${fence('label: a: b')}${fence('label: Fine')}\`\`\`demo-buton\n\`\`\``,
    );
    expect(page.problems.map(({ line, message }) => [line, message])).toEqual([
      [6, 'demo-button: Unknown key "lable". Did you mean "label"?'],
      [9, expect.stringContaining('in quotes')],
      [14, 'There is no fence "demo-buton". Did you mean "demo-button"?'],
    ]);
    expect(page.html).toMatch(/a\.md:6<\/a>[^]*<button>Fine<\/button>/);
  });

  it.each(['render', 'load'])('cost only themselves when %s throws', async part => {
    const throwing = demo({
      [part]: () => {
        throw new Error('boom');
      },
    });
    const project = await openProject({
      files: { 'a.md': `${fence('label: Go')}After` },
      plugins: [throwing],
    });
    expect((await project.render('a.md')).html).toMatch(/boom[^]*After/);
  });

  it('are read from the file again on a click', async () => {
    const project = await openProject({ files: { 'a.md': fence('label: Old') }, plugins: [demo()] });
    const blockId = /data-block="([^"]*)" data-plugin="demo"/.exec((await project.render('a.md')).html)[1];
    const click = () =>
      project.workbench
        .get(PageService)
        .handle({ path: 'a.md' }, { blockId, name: 'run', values: {}, fields: {} }, {});
    await project.write({ 'a.md': `Moved down\n\n${fence('label: Old')}` });
    expect(await click()).toEqual({ label: 'Old' });
    await project.write({ 'a.md': fence('label: New') });
    await expect(click()).rejects.toMatchObject({ code: 'stale-block' });
  });

  it('show before their slow data arrives', async () => {
    let finish;
    const slow = demo({ load: () => new Promise(resolve => (finish = resolve)) });
    const project = await openProject({ files: { 'a.md': fence('label: Go') }, plugins: [slow] });
    const pages = [];
    const pages$ = project.workbench
      .get(PageService)
      .renderProgressively({ path: 'a.md' }, new LiveData(), String);
    await pages$.forEach(page => pages.push(page.html) && finish('!'));
    expect([pages[0], pages.at(-1)]).toEqual([
      expect.stringContaining('>Go<'),
      expect.stringContaining('>Go!<'),
    ]);
  });
});

it('fills in variables as text, never as Markdown or YAML', async () => {
  const value = `a: b $&\n${fence('label: Forged')}*x*`;
  const { html: page } = await render(
    `Hi #{v} #{unset} [l](#{url})\n\n${fence('label: #{v}')}${fence('label: see #{unset} now')}`,
    {},
    { v: value, url: 'javascript:1' },
  );
  expect(page.match(/<button>[^]*?<\/button>/g)).toEqual([
    `<button>${html`${value}`}</button>`,
    '<button>see #{unset} now</button>',
  ]);
  expect(page).toContain(`Hi ${html`${value}`} #{unset}`);
  expect(page).not.toContain('javascript');
});

it('links a web address in the frontmatter, and no other scheme', async () => {
  const text = '---\nticket: https://example.com/1?a=1&b=2\nother: "javascript://x"\n---\n';
  const { html } = await (await openProject({ files: { 'a.md': text } })).render('a.md');
  expect(html.match(/href="[^"]*"/g)).toEqual(['href="https://example.com/1?a=1&amp;b=2"']);
});
