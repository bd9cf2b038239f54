import { expect, it } from 'vitest';
import { openProject } from '../../support/project';

const render = async text =>
  (await (await openProject({ files: { 'a.md': text, 'b.md': '' } })).render('a.md')).html;

it('takes a type of several words and a title, and keeps links in the first paragraph', async () => {
  expect(await render('> [!House Rule] Shoes\n> See [[b.md]]')).toMatch(
    /callout-default" data-callout="house-rule"[^]*HOUSE RULE<\/span>Shoes<\/p>[^]*See <a href="b.md"/,
  );
});

it('nests, and leaves ordinary quotes alone', async () => {
  const html = await render('> [!warning]\n>\n> > [!TIP]\n> > Inner\n\n> Plain [!NOTE]\n');
  expect(html.match(/callout-(amber|blue|default)/g)).toEqual(['callout-amber', 'callout-blue']);
  expect(html).not.toMatch(/<p[^>]*><\/p>/);
});

it('reads containers too', async () => {
  expect(await render('::: danger Mind <this>\nBody\n:::\n')).toMatch(
    /<div class="callout-red callout"[^]*DANGER<\/span>Mind &lt;this&gt;[^]*Body<\/p>\s*<\/div>/,
  );
});

it('reads a callout that has a fold sign', async () => {
  expect(await render('> [!WARNING]- Later\n> Body')).toMatch(/WARNING<\/span>Later<\/p>[^]*Body/);
});
