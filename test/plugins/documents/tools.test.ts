import { describe, expect, it } from 'vitest';
import { applyPatch, parsePatch } from '../../../plugins/documents/tools/patch';
import { connectMcp } from '../../support/programs';
import { openProject } from '../../support/project';
import { CACHE, TYPES, VAULT, doc } from './vault';

const wrap = (body, path = 'a.md') => `*** Begin Patch\n*** Update File: ${path}\n${body}\n*** End Patch\n`;
const unified = body => `--- a/a.md\n+++ b/a.md\n${body}\n`;
const patched = (text, patch) =>
  applyPatch(text, parsePatch(patch, patch.includes('***') ? 'apply_patch' : 'unified'));

describe('patches', () => {
  it.each([
    ['a\nb\nc\nb\n', wrap('@@ ignored\n a\n-b\n+$&\n@@\n-b'), 'a\n$&\nc\n'],
    ['\uFEFFa\r\nb', `\`\`\`diff\n${wrap('@@\n b\n+c')}\`\`\``, '\uFEFFa\r\nb\r\nc'],
    ['a\n\n-- b\n', unified('@@ -1,3 +1,3 @@\n a\n\n--- b\n+++ c'), 'a\n\n++ c\n'],
    ['a\nb\n', unified('@@ -0,0 +1 @@\n+top\n@@ -2,0 +4 @@\n+end'), 'top\na\nb\nend\n'],
    ['a', unified('@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b'), 'b\n'],
  ])('applies to %j', (text, patch, expected) => expect(patched(text, patch)).toBe(expected));

  it.each([
    ['a\na\n', wrap('@@\n-a'), 'matches at lines 1, 2'],
    ['a\n', wrap('@@\n-b'), 'has no line "b"'],
    ['a\n', wrap('@@\n+b'), 'line of context'],
    ['a\n\n', wrap('@@\n a\n\n+b'), 'even an empty one'],
    ['a\n', wrap('*** Move to: b.md\n@@\n-a'), 'cannot add, delete or rename'],
    ['a\r\nb\n', wrap('@@\n-a'), 'mixes LF and CRLF'],
    ['a\n', wrap('@@\n-a\n+\uFEFFa'), 'byte order mark'],
    ['a\nb\n', unified('@@ -1 +1 @@\n-b\n+c'), 'stand at line 2'],
    ['a\nb\n', unified('@@ -1,2 +1 @@\n-a\n+c'), 'its header says 2 and 1'],
  ])('refuses on %j', (text, patch, reason) => expect(() => patched(text, patch)).toThrow(reason));
});

it("carries an agent's whole flow, from an empty folder", async () => {
  const project = await openProject();
  const mcp = await connectMcp(project);
  const call = async (name, input = {}) => {
    const { text, isError } = await mcp.call(name, { root_dir: project.root, ...input });
    expect(isError, text).toBe(false);
    return text;
  };
  await call('create_project', { target_dir: project.root, project_name: 'Shop' });
  const path = `${project.root}/doc/rfc/draft/rfc-00001-cache.md`;
  const prompt = await call('create_doc_prompt', { doc_type: 'rfc', name: 'Cache', slug: 'cache' });
  expect(prompt.startsWith(`path: ${path}\ncode: 00001\n\n---\n`)).toBe(true);
  expect(prompt).not.toContain('#{');
  expect(await call('validate')).toContain(`ERROR: ${path}: The slug "<slug>"`);

  const address = { doc_type: 'rfc', code: 1 };
  const { content } = JSON.parse(await call('find_doc', address));
  const fill = line =>
    line
      .replaceAll('<code>', '00001')
      .replaceAll('<slug>', 'cache')
      .replace('<YYYY-MM-DD>', '2027-01-01')
      .replace(/<.*>/, 'Cache')
      .replace('status: draft', 'status: review')
      .replace('## Problem', 'After project-00001-start-here.');
  const hunk = content
    .trimEnd()
    .split('\n')
    .map(line => (fill(line) === line ? ` ${line}` : `-${line}\n+${fill(line)}`));
  expect(await call('patch_doc', { ...address, patch: wrap(['@@', ...hunk].join('\n'), path) })).toContain(
    'id: rfc-00001-cache',
  );
  const moved = path.replace('draft', 'review');
  expect((await call('validate_fix')).split('\n').map(line => line.split(' (')[0])).toEqual([
    `FIXED: ${moved}: normalize_governed_references`,
    `FIXED: ${moved}: move_file`,
  ]);
  expect(JSON.parse(await call('find_doc', address))).toMatchObject({
    path: moved,
    content: expect.stringContaining('After [[project-00001-start-here]].'),
  });

  expect(
    await call('create_doc_type_prompt', {
      doc_type: 'how-to',
      layout: 'category',
      'code-width': 3,
      description: 'Steps.',
    }),
  ).toMatch(/^doc-type: how-to\nlayout: category\n\n/);
  expect(project.read('doc/ai-rule/active/ai-rule-00003-documentation.md')).toContain('- **how-to**: Steps.');
  expect(await call('validate')).toBe('Validation passed with no issues.');
  expect(await call('get_version')).toMatch(/^\d+\.\d+\.\d+/);
});

it('gives twenty creates at once, through four servers, twenty codes', async () => {
  const project = await openProject({ files: VAULT });
  const servers = await Promise.all([1, 2, 3, 4].map(() => connectMcp(project)));
  const results = await Promise.all(
    Array.from({ length: 20 }, (_, n) =>
      servers[n % 4].call('create_doc_prompt', { doc_type: 'rfc', name: 'A', slug: `a${n}` }),
    ),
  );
  const codes = results.map(({ text }) => Number(/^code: (\d+)$/m.exec(text)[1]));
  expect(codes.sort()).toEqual(Array.from({ length: 20 }, (_, n) => 11 + n));
});

it('writes nothing when a tool fails', async () => {
  const project = await openProject({
    files: {
      ...VAULT,
      [TYPES]: VAULT[TYPES].replace('    prompt: prompts-001-ask', '    prompt: prompts-009-gone'),
    },
  });
  const address = { doc_type: 'rfc', code: 7 };
  await expect(project.run('doc.create-prompt', { doc_type: 'rfc', name: 'A', slug: 'a' })).rejects.toThrow(
    'does not exist',
  );
  await expect(project.run('doc.patch', { ...address, patch: wrap('@@\n-# Cache') })).rejects.toThrow(
    'is for a.md',
  );
  await expect(
    project.run('doc.patch', { ...address, patch: wrap('@@\n-# Cache\n@@\n-Gone', CACHE) }),
  ).rejects.toThrow('Hunk 2');
  await expect(project.run('doc.patch', address)).rejects.toThrow('Give either');
  await expect(
    project.run('doc.replace', { ...address, content: VAULT[CACHE].replace('slug: cache', 'slug: b') }),
  ).rejects.toThrow('"slug" must be "cache"');
  expect(await project.run('doc.list', { type: 'rfc' })).toHaveLength(2);
  expect(project.read(CACHE)).toBe(VAULT[CACHE]);
});

it('replaces a document of a hyphenated type, and takes git_diff', async () => {
  const project = await openProject({ files: VAULT });
  const [[path, content]] = Object.entries(doc('doc/how-to/ops/how-to-007-use-2-keys.md', { body: 'New\n' }));
  const address = { doc_type: 'how-to', code: 7 };
  expect(await project.run('doc.replace', { ...address, content })).toBe(
    `path: ${project.root}/${path}\n\n${content}`,
  );
  await project.run('doc.patch', {
    ...address,
    git_diff: `--- a/${path}\n+++ b/${path}\n@@ -12 +12 @@\n-New\n+Newer\n`,
  });
  expect(project.read(path)).toBe(content.replace('New', 'Newer'));
});

it('returns the prompts of languages in the order asked', async () => {
  const rules =
    'zig: {quality-gate: prompts-002-zig, best-practices: NONE}\nlua: {quality-gate: prompts-003-lua, best-practices: prompts-9-gone}\n';
  const files = {
    ...VAULT,
    '.vector/language-rules.yaml': rules,
    ...doc('doc/prompts/a/prompts-002-zig.md', { body: '\nZig\n' }),
    ...doc('doc/prompts/b/prompts-003-lua.md', { body: 'Lua\r\nrules' }),
  };
  const mcp = await connectMcp(await openProject({ files }));
  expect((await mcp.call('language_quality_gate', { languages: ['Lua', 'cobol', 'zig'] })).text).toBe(
    'Lua\nrules\n\nZig',
  );
  expect(await mcp.call('language_best_practices', { languages: ['zig'] })).toEqual({
    text: '',
    isError: false,
  });
  for (const languages of [[], ['zig', 'Zig'], ['lua']])
    expect((await mcp.call('language_best_practices', { languages })).isError).toBe(true);
});
