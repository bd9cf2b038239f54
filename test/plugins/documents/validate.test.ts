import { describe, expect, it } from 'vitest';
import { openProject } from '../../support/project';
import { CACHE, CONFIG, TYPES, VAULT, doc } from './vault';

const NEW = 'doc/rfc/draft/rfc-0020-new.md';
const SOUND = doc(NEW)[NEW];
const BASE = { ...VAULT, [TYPES]: CONFIG.replaceAll(' t,', ' note-01-form,') };
const open = files => openProject({ files: { ...BASE, ...files } });
const findings = async (project, fix = false) =>
  (await project.run('validate', { fix })).problems.map(
    ({ severity, rule, line }) => `${severity} ${rule}:${line}`,
  );

describe('rules', () => {
  it.each([
    ['a sound vault', { 'doc/rfc/draft/.gitkeep': '', 'doc/other/README.md': 'x' }, []],
    [
      'a BOM and CRLF, and goes on',
      { [NEW]: `\uFEFF${SOUND}#{a_b}`.replaceAll('\n', '\r\n') },
      ['warning encoding:1', 'warning encoding:1', 'error placeholder:12'],
    ],
    [
      'entries of files that name nothing',
      {
        'src/[id]/pay.ts': '',
        [NEW]: SOUND.replace(
          'tags: []\n',
          `tags: []\nfiles:\n${['src', 'src/[id]/pay.ts#charge', 'src/**/*.go', '*.md', 'scr/*.ts', 'src/pya.ts', '../away', 'src/[id]/no.ts'].map(entry => `  - "${entry}"\n`).join('')}`,
        ),
      },
      [
        'warning missing-file:16',
        'warning missing-file:17',
        'warning missing-file:18',
        'warning missing-file:19',
      ],
    ],
    ['invalid UTF-8', { [NEW]: new Uint8Array([0xff]) }, ['error bad-encoding:1']],
    ['no frontmatter at the top', { [NEW]: `# Title\n${SOUND}` }, ['error frontmatter:1']],
    [
      'absent and empty fields',
      { [NEW]: SOUND.replace('tags: []\n', '').replace('Words.', '') },
      ['error required-field:1', 'error required-field:7'],
    ],
    [
      'invalid YAML as a warning',
      { [NEW]: SOUND.replace('Words.', 'a: b --- c') },
      ['warning yaml-syntax:7'],
    ],
    [
      'an undeclared status',
      { [NEW]: SOUND.replace('status: draft', 'status: drafty') },
      ['error status-folder:8'],
    ],
    ['a folder that is no status', { 'doc/rfc/misc/rfc-0020-new.md': SOUND }, ['error status-folder:8']],
    ['a name that the fields contradict', { 'doc/rfc/draft/new.md': SOUND }, ['error file-name:4']],
    [
      'every link that ends in .md',
      doc(NEW, { body: '[[rfc-7]] [[rfc-7.md]] `[[rfc-10.md]]`\n' }),
      ['error link-extension:12'],
    ],
    [
      'a dead link to a path with brackets',
      doc(NEW, { body: '[[app/[id]/x.md]]\n' }),
      ['warning broken-link:12'],
    ],
    [
      'bare ids',
      doc(NEW, { body: 'See\nrfc-0007-cache.\n\n| a |\n|-|\n| acme/rfc-0007-shared |\n' }),
      ['error bare-id:13', 'error bare-id:17'],
    ],
    [
      'nothing in code, links, URLs and file names',
      doc(NEW, {
        body: '`rfc-0007-cache [[gone]]` [rfc-0007-cache](rfc-0007-cache.md) https://a.b/?rfc-0007-cache rfc-0007-cache.md x/rfc-0007-cache rfc-0007-caches\n\n~~~\nif [[ -f x ]] rfc-0007-cache\n~~~\n',
      }),
      [],
    ],
    [
      'broken links and anchors',
      doc(NEW, {
        body: '[[rfc-99]]\n[[rfc-7#Notes]] [[rfc-7#Gone]]\n[a](gone.md)\n',
        fields: 'related: [rfc-98]\n',
      }),
      ['warning broken-link:13', 'warning broken-link:14', 'warning broken-link:15'],
    ],
    [
      'a shared code',
      doc('doc/rfc/accepted/rfc-0007-twin.md'),
      ['warning duplicate-code:1', 'warning duplicate-code:1'],
    ],
    [
      'a fence that names a missing document',
      doc(NEW, {
        body: [
          ['open-doc', 'label: Go\ndoc: rfc-99-gone'],
          ['agent-button', 'label: Go\nprofile: code\nprompt: "prompts-9-gone" # soon'],
          ['open-doc', 'label: Go\ndoc: acme/rfc-7\ninput:\n  doc: free-text'],
          ['open-doc', 'label: Go\ndoc: "#{next}"'],
          ['query', 'link: this'],
        ]
          .map(([name, body]) => `~~~vector-${name}\n${body}\n~~~\n`)
          .join(''),
      }),
      ['warning fence:14', 'warning fence:19'],
    ],
    ['a bad fence', doc(NEW, { body: '```vector-open-doc\nlabel: Go\n```\n' }), ['warning fence:12']],
    [
      'a wrong id and date',
      { [NEW]: SOUND.replace('id: rfc', 'id: adr').replace('2027-01-01', 'soon') },
      ['warning identity:2', 'warning date:9'],
    ],
    [
      'only some rules in a template',
      {
        [TYPES]: `${BASE[TYPES]}  template: {layout: category, code-width: 1, create-document-form: note-01-form}\n`,
        'doc/template/a/template-1-x.md': '---\nid: <id>\n---\n[[gone]] #{A}',
      },
      ['error placeholder:4'],
    ],
    [
      'an unset form and a dangling prompt',
      { [TYPES]: `${BASE[TYPES]}  memo: {layout: directory, code-width: 1, prompt: prompts-9-x}\n` },
      ['warning dangling-config:13', 'error form-unset:13'],
    ],
    [
      'keys that are not kebab, except names',
      { '.vector/extra.yml': 'a:\n  b_c: 1\n', '.vector/language-rules.yaml': 'c++: {quality-gate: None}' },
      ['error kebab-key:2'],
    ],
  ])('finds %s', async (_name, files, expected) => {
    const project = await open(files);
    expect(await findings(project)).toEqual(expected);
    await project.reopen();
    expect(await findings(project)).toEqual(expected);
  });

  it('judges a fence again when it changes, and when its plugin comes on', async () => {
    const fenced = keys => doc(NEW, { body: `~~~vector-open-doc\n${keys}\n~~~\n` });
    const project = await open(fenced('label: Go\ndoc: rfc-7'));
    expect(await findings(project)).toEqual([]);
    await project.write(fenced('label: Go'));
    expect(await findings(project)).toEqual(['warning fence:12']);
    await project.write({ '.vector/workbench.yaml': 'plugins: {fence-open-doc: false}' });
    expect(await findings(project)).toEqual([]);
    await project.write({ '.vector/workbench.yaml': null });
    expect(await findings(project)).toEqual(['warning fence:12']);
  });

  it('reports a config that has gone, and a link whose target has', async () => {
    const project = await open(doc(NEW, { body: '[[rfc-0007-cache]]' }));
    expect(await findings(project)).toEqual([]);
    await project.write({ [CACHE]: null });
    expect(await findings(project)).toEqual(['warning broken-link:12']);
    await project.write({ [TYPES]: null });
    // The documents are plain notes now.
    expect(await findings(project)).toEqual(['error config:1', 'warning broken-link:12']);
  });
});

describe('repairs', () => {
  it('mends text and place in one run, and a second run changes nothing', async () => {
    const body =
      '> [[rfc-7.md]] [[rfc-10.md|Q]] `[[rfc-7.md]]` rfc-0007-cache, $& [rfc-0007-cache](/doc/rfc/draft/rfc-0007-cache.md)\n';
    const sound = doc('doc/how-to/ops/how-to-008-x.md', { body })['doc/how-to/ops/how-to-008-x.md'];
    const project = await open({
      'doc/how-to/rfc/how-to-008-x.md': `\uFEFF${sound.replaceAll('\n', '\r\n')}`,
      'doc/rfc/accepted/rfc-0020-new.md': SOUND,
      ...doc('doc/note/deep/note-02-y.md'),
    });
    const { problems, fixes } = await project.run('validate', { fix: true });
    expect(problems).toEqual([]);
    expect(fixes.map(({ type }) => type)).toEqual([
      'remove_bom',
      'normalize_line_endings',
      'normalize_wikilinks',
      'normalize_governed_references',
      'move_file',
      'move_file',
      'move_file',
    ]);
    expect(project.read('doc/how-to/ops/how-to-008-x.md')).toBe(
      sound
        .replace('[[rfc-7.md]] [[rfc-10.md|Q]]', '[[rfc-7]] [[rfc-10|Q]]')
        .replace('rfc-0007-cache,', '[[rfc-0007-cache]],'),
    );
    expect(project.read(NEW)).toBe(SOUND);
    expect(await project.run('validate', { fix: true })).toEqual({ problems: [], fixes: [] });
  });

  it('never moves a file onto another', async () => {
    const stray = { 'doc/rfc/accepted/rfc-0020-new.md': `${SOUND}Other text` };
    const project = await open({ [NEW]: SOUND, ...stray });
    expect(await findings(project, true)).toContain('error status-folder:8');
    expect([project.read(NEW), project.read(Object.keys(stray)[0])]).toEqual([SOUND, `${SOUND}Other text`]);
  });
});

it('warns of a missing prompt in actions.yaml, and of keys that a typo has made inert', async () => {
  const project = await open({
    [TYPES]: BASE[TYPES].replace('{', '{prompt-validate-fx: note-01-form, '),
    '.vector/actions.yaml':
      'actions:\n  create-docs: {prompt: prompts-1}\n  vector-action: {prompt: prompts-9-gone}\n  ours: {prompt: acme/rfc-7}\n',
  });
  expect((await project.run('validate')).problems.map(({ message }) => message)).toEqual([
    'Unknown key "create-docs" in "actions". Did you mean "create-doc"?',
    '"actions.vector-action.prompt" names prompts-9-gone, and there is no such document.',
    'Unknown key "prompt-validate-fx" in "doc-type". Did you mean "prompt-validate-fix"?',
  ]);
});
