import { expect, it } from 'vitest';
import { htmlLinksIn, linksIn, linksInFile, withoutLinks } from '../../src/api';
import { outline } from '../../src/core/markdown/outline';

const targetsIn = (text, links = linksIn(text)) =>
  links.map(({ targetFrom, target }) => text.slice(targetFrom, targetFrom + target.length));

it.each([
  ['[[a]], [[ b#c | d ]] and [[e\\|f]]', ['a', 'b#c', 'e']],
  ['`[[a]]` ``[b](c)`` \\[[d]]', []],
  ['[[1]](one.md) [![alt](a.png "Title")](<b c.md>)', ['one.md', 'b c.md', 'a.png']],
  [
    '[[app/[id]/page.tsx]] [[app/[[...all]]/page.tsx]] [p](app/(shop)/[id]/page.tsx)',
    ['app/[id]/page.tsx', 'app/[[...all]]/page.tsx', 'app/(shop)/[id]/page.tsx'],
  ],
  ['[name]: ../a.md "Title"\n[^1]: a note\nlist[0]: no', ['../a.md']],
])('finds the links in %j', (text, targets) => expect(targetsIn(text)).toEqual(targets));

it.each([
  ["<img src=a.png> <img src=b/c.png/> <IMG SRC = 'd e.png'>", ['a.png', 'b/c.png', 'd e.png']],
  ['> <img\r\n>   alt="a > b, src=no.png" hidden\r\n>   src="a.png">', ['a.png']],
  ['<source srcset="a.png, b.png 2x,c.png 640w"><img srcset=d.png>', ['a.png', 'b.png', 'c.png', 'd.png']],
  ['<video poster="a.png" src="b.mp4"><audio src="c.mp3">', ['a.png', 'b.mp4', 'c.mp3']],
  ['`<img src="no">` \\<img src="no"> <img data-src="no" src=""> <abbr src="no"> <a>href="no"', []],
])('finds the addresses in the HTML %j', (text, targets) =>
  expect(targetsIn(text, htmlLinksIn(text))).toEqual(targets),
);

it('finds none in the code or frontmatter of a file', () => {
  const text = '---\na: "[[no]]"\n---\r\n> [[a]]\r\n\n~~~\n[[no]]\n~~~\n\n    [no](no.md)\n\n[b]: b.md\n';
  expect(targetsIn(text, linksInFile(text, outline(text)))).toEqual(['a', 'b.md']);
});

it('reads a link as its label', () => {
  expect(withoutLinks('See [[a|the plan]], [[b]] and [$&](c.md).')).toBe('See the plan, b and $&.');
});
