import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { today } from '../../../plugins/documents/contract';
import { readFrontmatter } from '../../../src/api';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';
import { CACHE, CONFIG, TYPES, VAULT, doc } from './vault';

const ACCEPTED = CACHE.replace('draft', 'accepted');
const open = (files = {}) => openProject({ files: { ...VAULT, ...files } });

describe('create', () => {
  it('fills in the template, whatever the title holds', async () => {
    const title = 'Cap: "$10", keep $& and $$ #1';
    const project = await open({
      [TYPES]: CONFIG.replace('code-width: 4', 'code-width: 4\n    template: template-1-rfc'),
      'doc/template/a/template-1-rfc.md':
        '---\nid: rfc-<code>-<slug>\ncode: "<code>"\ntitle: <Title> # short\naliases:\n  - "RFC <code>: <Title>"\n---\n# <Title>\n\n<code>x</code>\n',
    });
    const { json } = await vwb(project, ['doc', 'create', 'rfc', title, '--json']);
    expect(json).toMatchObject({ id: 'rfc-0011-cap-10-keep-and-1', title, status: 'draft' });
    const text = project.read(json.path);
    expect(readFrontmatter(text)).toMatchObject({
      problem: undefined,
      fields: { code: '0011', created: today(), aliases: [`RFC 0011: ${title}`] },
    });
    expect(text).toContain(`# ${title}\n\n<code>x</code>`);
    await project.reopen();
    expect((await project.run('validate')).problems.filter(({ path }) => path === json.path)).toEqual([]);
  });

  it('needs a category that is one folder', async () => {
    const project = await open();
    await expect(project.run('doc.create', { type: 'how-to', title: 'A' })).rejects.toThrow('one of ops');
    await expect(project.run('doc.create', { type: 'how-to', title: 'A', category: '../x' })).rejects.toThrow(
      'name of a folder',
    );
    expect(await project.run('doc.create', { type: 'how-to', title: '概要', category: 'new' })).toMatchObject(
      { path: 'doc/how-to/new/how-to-008-gai-yao.md', title: '概要' },
    );
  });

  it('adds a type that works at once, keeps comments, and refuses a second of that name', async () => {
    const project = await open();
    const request = { name: 'memo', layout: 'status', statuses: ['open', 'closed'], codeWidth: 2 };
    expect(await project.run('doc.create-type', request)).toMatchObject({
      form: 'note-01-form',
      prompt: 'prompts-001-ask',
      template: 'template-00001-memo',
    });
    expect(project.read(TYPES).startsWith(CONFIG)).toBe(true);
    expect((await project.run('doc.create', { type: 'memo', title: 'Lunch' })).path).toBe(
      'doc/memo/open/memo-01-lunch.md',
    );
    await expect(project.run('doc.create-type', request)).rejects.toThrow('exists already');
    await expect(project.run('doc.create-type', { ...request, name: 'iso-9001' })).rejects.toThrow(
      'only digits',
    );
  });
});

describe('status', () => {
  it.each([
    '\uFEFF---\nstatus: draft\n---\n# Cache\n',
    '---\r\ntitle: Cap at $10, keep $& and $$\r\nstatus: draft\r\n---\r\n',
    '---\n# ask first\ntags: [db, "p1"]\nowner:\nstatus: draft # until Friday\n---',
    '---\ndescription: a: b\nstatus: draft\nupdated: 2020-01-01\n---\n',
  ])('changes only the status and its date in %j', async text => {
    const project = await open({ [CACHE]: text });
    expect(await project.run('doc.status', { id: 'rfc-7', status: 'accepted' })).toMatchObject({
      path: ACCEPTED,
      status: 'accepted',
    });
    expect(project.read(ACCEPTED)).toBe(text.replace('draft', 'accepted').replace('2020-01-01', today()));
    expect(() => project.read(CACHE)).toThrow();
  });

  it('refuses an unknown status, a package, another layout and a taken place', async () => {
    const project = await open({ [ACCEPTED]: 'Other' });
    const change = (id, status = 'accepted') => expect(project.run('doc.status', { id, status })).rejects;
    await change('rfc-10', 'acepted').toThrow('Did you mean "accepted"?');
    await change('acme/rfc-7').toThrow('belongs to the package');
    await change('how-to-7').toThrow('has no status');
    await change('rfc-7').toThrow('could be any of');
    await change(CACHE).toMatchObject({ code: 'already-exists' });
    expect([project.read(CACHE), project.read(ACCEPTED)]).toEqual([VAULT[CACHE], 'Other']);
  });
});

describe('rename', () => {
  const NOTE = 'doc/note/note-02-links.md';
  const linking = (id, outdated) =>
    doc(NOTE, {
      fields: `related:\n  - ${id} # why\n  - "[[${outdated}]]"\n  - "RFC 0007: Cache"\n`,
      body: [
        `[[${id}]] [[${id}#Notes|rfc-0007-cache]] [[${outdated}]] [[rfc-7]] [[acme/rfc-0007-cache]] ${id}`,
        `\`[[rfc-0007-cache]]\` [a](../rfc/draft/${id}.md#notes) [b][c] rfc-0007-cache-two`,
        `| a |\n|-|\n| [[${id}\\|Cache]] |`,
        `[c]: /doc/rfc/draft/${id}.md`,
        '~~~\n[[rfc-0007-cache]]\n~~~',
        '````md\n```vector-open-doc\ndoc: rfc-0007-cache\n```\n````',
        `- \`\`\`vector-open-doc\n  label: Go\n  doc: ${id}\n  \`\`\`\n`,
      ].join('\n\n'),
    })[NOTE].replaceAll('\n', '\r\n');

  it('updates the fields and every reference, and leaves code alone', async () => {
    const project = await open({
      [NOTE]: linking('rfc-0007-cache', 'rfc-7-older'),
      'README.md': '[[rfc-0007-cache]]',
    });
    const { json } = await vwb(project, ['doc', 'rename', 'rfc-7', 'store', '--json']);
    expect(project.read(json.path)).toBe(VAULT[CACHE].replaceAll('cache', 'store'));
    expect(project.read(NOTE)).toBe(linking('rfc-0007-store', 'rfc-0007-store'));
    expect(project.read('README.md')).toBe('[[rfc-0007-store]]');
  });

  it('follows the id into config files, and refuses a bad slug or a package', async () => {
    const project = await open();
    await project.run('doc.rename', { id: 'prompts-1', slug: 'write' });
    expect(project.read(TYPES)).toBe(CONFIG.replaceAll('001-ask', '001-write'));
    await expect(project.run('doc.rename', { id: 'rfc-7', slug: 'A b' })).rejects.toThrow('such as "a-b"');
    await expect(project.run('doc.rename', { id: 'acme/rfc-7', slug: 'a' })).rejects.toThrow(
      'belongs to the package',
    );
  });
});

it('renames in Markdown that is no item, unless git ignores it or another project owns it', async () => {
  const link = `[a](/${CACHE}) [[rfc-0007-cache]]\n`;
  const changed = ['AGENTS.md', 'guides/deep/a.md', '.github/a.md', 'doc/README.md'];
  const kept = ['out/a.md', 'guides/made.md', 'node_modules/x/a.md', 'other/a.md'];
  const project = await open({
    ...Object.fromEntries([...changed, ...kept].map(path => [path, link])),
    '.gitignore': 'out/\n',
    'guides/.gitignore': '/made.md\n',
    [`other/${TYPES}`]: CONFIG,
  });
  symlinkSync('AGENTS.md', `${project.root}/CLAUDE.md`);
  symlinkSync('guides', `${project.root}/manual`);
  await project.run('doc.rename', { id: 'rfc-7', slug: 'warm' });
  for (const path of [...changed, 'CLAUDE.md'])
    expect(project.read(path), path).toBe(link.replaceAll('cache', 'warm'));
  for (const path of kept) expect(project.read(path), path).toBe(link);
});

it.each([
  [`\n${VAULT[CACHE]}`, 'must start on the first line'],
  [VAULT[CACHE].replace('\n---\n', '\n'), 'does not end'],
])('adds no second frontmatter above one that cannot be read: %#', async (text, reason) => {
  const project = await open({ [CACHE]: text });
  await expect(project.run('doc.status', { id: 'rfc-7', status: 'accepted' })).rejects.toThrow(reason);
  expect(project.read(CACHE)).toBe(text);
  const { problems } = await project.run('validate');
  expect(problems.find(({ path }) => path === CACHE).message).toContain(reason);
});
