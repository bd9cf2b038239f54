import { renameSync } from 'node:fs';
import { expect, it } from 'vitest';
import { textOf, useEditor } from './support/editor';

const GUIDE = 'doc/memo/open/memo-001-guide.md';
const FORM = 'doc/memo/open/memo-003-form.md';
const filler = name => Array.from({ length: 40 }, (_, i) => `${name} paragraph ${i}.`).join('\n\n');
const memo = (title, body) => `---\ntitle: ${title}\nstatus: open\n---\n# ${title}\n\n${body}\n`;
const fence = (language, body) => `\`\`\`${language}\n${body}\n\`\`\`\n`;
const guide = (extra = '') =>
  memo(
    'Guide',
    `${extra}[[nope-9]] ![Dot](/dot.svg)\n\n${fence('ts', 'const a = 1;')}\n## First\n\n${filler('First')}\n\n## Second\n\n[[memo-2#Deep|Onward]]\n\n${filler('Second')}\n\n## Third`,
  );
const form = (extra = '', fields = '') =>
  memo(
    'Form',
    `${extra}${fence('vector-form', `${fields}who = input("Who")\nwhy = chat-input("Why")`)}\n${fence('vector-open-doc', 'label: Greet\ndoc: memo-2\ninput: { name: "a: $&" }')}`,
  );

const editor = useEditor({
  files: {
    '.vector/document-types.yaml':
      'document-types:\n  memo: { layout: status, code-width: 3, statuses: [open, done] }\n',
    [GUIDE]: guide(),
    'doc/memo/open/memo-002-target.md': memo(
      'Target',
      `Hello #{name}.\n\n${filler('Target')}\n\n## Deep\n\n${filler('Deep')}`,
    ),
    [FORM]: form(),
    'doc/memo/done/.keep': '',
    'dot.svg':
      '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24"><circle cx="12" cy="12" r="9" fill="teal"/></svg>',
    'src/pay.ts': '',
  },
});

const page = selector => editor.window.webview.locator(selector);
const topOf = selector =>
  expect.poll(() => page(selector).evaluate(node => Math.round(node.getBoundingClientRect().top)));
const isAtTop = selector => topOf(selector).toSatisfy(top => top >= 0 && top < 40);

it('highlights the code of a long page as it nears the screen, and again after an edit', async () => {
  const { window } = editor;
  const long = word =>
    `\`\`\`ts\n${word} a = '<b>';\n\`\`\`\n\n${`${'word '.repeat(400)}\n\n`.repeat(110)}\`\`\`dockerfile\nFROM node\n\`\`\`\n`;
  editor.write({ 'long.md': long('const') });
  await window.openPreview('long.md');
  await textOf(page('.hljs-keyword')).toBe('const');
  await textOf(page('.hljs-string')).toBe("'<b>'");
  editor.write({ 'long.md': long('let') });
  await textOf(page('.hljs-keyword')).toBe('let');
  await page('pre').last().scrollIntoViewIfNeeded();
  await textOf(page('pre').last().locator('.hljs-keyword')).toBe('FROM');
});

it('holds its place when the window narrows and widens', async () => {
  const { window } = editor;
  const path = 'wrapping.md';
  const parts = Array.from({ length: 60 }, (_, i) => `## Part ${i}\n\n${'word '.repeat(150)}\n`);
  editor.write({ [path]: parts.join('\n') });
  await window.openPreview(path);
  await page('#part-50').evaluate(node => node.scrollIntoView());
  await textOf(page('nav [aria-current]')).toBe('Part 50');
  await topOf('nav [aria-current]').toBeLessThan(800);
  for (const width of [700, 1400]) {
    await window.page.setViewportSize({ width, height: 900 });
    await expect.poll(() => page('nav').isVisible()).toBe(width === 1400);
    await isAtTop('#part-50');
  }
});

it('shows highlighted code, local images, broken links and a hover with title and status', async () => {
  await editor.window.openPreview(GUIDE);
  await textOf(page('.hljs-keyword')).toBe('const');
  await textOf(page('.broken-link')).toBe('nope-9');
  await expect.poll(() => page('img').evaluate(image => image.naturalWidth)).toBe(24);
  await page('nav').getByText('Second').click();
  await isAtTop('#second');
  await page('main').getByText('Onward').hover();
  await textOf(page('[role="tooltip"]:visible')).toBe('Target · open');
});

it('follows links in one tab, and restores the scroll position on Go Back and Go Forward', async () => {
  const { window } = editor;
  const tabs = await window.tabs.count();
  await page('main').getByText('Onward').click();
  await isAtTop('#deep');
  expect(await window.tabs.count()).toBe(tabs);
  await window.command('Go Back');
  await isAtTop('#second');
  await window.command('Go Forward');
  await isAtTop('#deep');
  await window.command('Go Back');
  await isAtTop('#second');
});

it('holds its place while an agent edits above it', async () => {
  editor.write({ [GUIDE]: guide(`${filler('Inserted')}\n\n`) });
  await textOf(page('main')).toContain('Inserted paragraph 39');
  await isAtTop('#second');
});

it('finds text in the page, and jumps to the source line', async () => {
  const { window } = editor;
  await page('#second').click({ position: { x: 5, y: 5 } });
  await window.page.keyboard.press('Control+f');
  await window.page.locator('.simple-find-part.visible input').fill('Second paragraph 35');
  await window.page.keyboard.press('Enter');
  await expect.poll(() => page('main').evaluate(() => getSelection().toString())).toBe('Second paragraph 35');
  await window.page.keyboard.press('Escape');
  await page('main').getByText('Second paragraph 35').dblclick();
  const line = editor.read(GUIDE).split('\n').indexOf('Second paragraph 35.') + 1;
  await textOf(window.page.locator('[id="status.editor.selection"]')).toContain(`Ln ${line},`);
});

it('offers files after @, closes that list on Esc, styles Markdown and stops growing', async () => {
  const { window } = editor;
  const { keyboard } = window.page;
  await window.command('View: Close All Editors');
  await window.openPreview(FORM);
  await page('input[name="who"]').fill('half-typed');
  await page('.cm-content').click();
  await keyboard.type('**Fix** @pa');
  await textOf(page('.cm-tooltip-autocomplete')).toContain('pay.ts');
  await window.screenshot('form-mentions');
  await keyboard.press('Escape');
  await expect.poll(() => page('.cm-tooltip-autocomplete').count()).toBe(0);
  await keyboard.type('y');
  await page('.cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) [aria-selected]').waitFor();
  await keyboard.press('Enter');
  await textOf(page('.chat-mention')).toBe('@src/pay.ts');
  await textOf(page('.cue-strong')).toContain('Fix');
  await keyboard.insertText('\n'.repeat(60));
  expect((await page('.cm-editor').boundingBox()).height).toBeLessThan(260);
  await keyboard.press('Control+z');
  await textOf(page('.cm-line')).toBe('**Fix** @src/pay.ts ');
});

async function expectDraft(text) {
  await textOf(page('.cm-line')).toBe(`**Fix** @src/pay.ts ${text}`);
  await textOf(page('.chat-mention')).toBe('@src/pay.ts');
  expect(await page('input[name="who"]').inputValue()).toBe('half-typed');
}

it('keeps a half-typed form and its focus while an agent edits and moves the document', async () => {
  const { keyboard } = editor.window.page;
  editor.write({ [FORM]: form('An agent wrote this.\n\n') });
  await textOf(page('main')).toContain('An agent wrote this.');
  await keyboard.type('a');
  editor.write({ [FORM]: form('', 'added = input("Added")\n') });
  await page('input[name="added"]').waitFor();
  await page('.cm-focused').waitFor();
  await keyboard.type('b');
  const moved = 'doc/memo/done/memo-003-renamed.md';
  renameSync(`${editor.root}/${FORM}`, `${editor.root}/${moved}`);
  editor.write({ [moved]: form('Moved.\n\n', 'added = input("Added")\n') });
  await textOf(page('main')).toContain('Moved.');
  await keyboard.type('c');
  await expectDraft('abc');
});

it('keeps it through a tab switch, a reused tab and a window reload', async () => {
  const { window } = editor;
  await page('.open-doc').click();
  await textOf(page('main')).toContain('Hello a: $&.');
  await window.command('Vector: Refresh Preview');
  await textOf(page('main')).toContain('Hello a: $&.');
  await window.command('Go Back');
  await expectDraft('abc');
  await window.command('View: Keep Editor');
  await window.openFile('src/pay.ts');
  await window.tabs.filter({ hasText: 'memo-003' }).last().click();
  await expectDraft('abc');
  await window.reload();
  await window.command('View: Close All Editors');
  await window.command('Vector: Open Preview');
  await window.pick('memo-003');
  await expectDraft('abc');
});

it('shows a typo in place and in Problems, and recovers when it is mended', async () => {
  const { window } = editor;
  const path = 'doc/memo/done/memo-003-renamed.md';
  editor.write({
    [path]: form().replace('label:', 'lable:'),
    '.vector/workbench.yaml': 'plugins:\n  a: [\n',
  });
  await textOf(page('.problem')).toContain(
    `${path}:13 vector-open-doc: Unknown key "lable". Did you mean "label"?`,
  );
  const problems = await window.problems();
  await textOf(problems).toMatch(/Did you mean "label"\?.*Ln 13/);
  await textOf(problems).toMatch(/workbench\.yaml[^]*Invalid YAML.*Ln 2/);
  await window.screenshot('typo');
  editor.write({ [path]: form(), '.vector/workbench.yaml': '' });
  await textOf(problems).not.toMatch(/lable|Invalid YAML/);
  await page('.open-doc').waitFor();
});

it('applies toggles without a reload', async () => {
  const { window } = editor;
  await window.showSidebar();
  await window.row('MEMO').first().waitFor();
  editor.write({ '.vector/workbench.yaml': 'plugins: { chat-input: false, documents: false }' });
  await textOf(page('.block-note')).toContain(
    'needs the plugin "fence-form". It requires "chat-input", which is off.',
  );
  await expect.poll(() => window.row(/^MEMO/).count()).toBe(0);
  editor.write({ '.vector/workbench.yaml': null });
  await expectDraft('abc');
});
