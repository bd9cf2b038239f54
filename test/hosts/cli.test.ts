import { expect, it } from 'vitest';
import { connectMcp, vwb } from '../support/programs';
import { openProject } from '../support/project';

const files = {
  '.vector/document-types.yaml': 'document-types:\n  memo: { layout: directory, code-width: 3 }\n',
  'doc/memo/memo-001-a.md': '---\ntitle: Hi\n---\n# Hi\n',
};

it('finds the project from a folder inside it, and takes paths from there', async () => {
  const project = await openProject({ files });
  const { code, stdout } = await vwb(project, ['render', 'memo-001-a.md'], {
    cwd: `${project.root}/doc/memo`,
  });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^<h1[^>]*>Hi<\/h1>/)]);
  expect(
    (await vwb(project, ['render', 'doc/memo/memo-001-a.md', '--root', project.root, '--json'], { cwd: '/' }))
      .json.title,
  ).toBe('Hi');
});

it.each([
  [['render', 'nope.md'], 1, 'not-found'],
  [['render', '../outside.md'], 1, 'outside-project'],
  [['render'], 2, 'invalid-input'],
  [['rendr'], 2, 'invalid-input'],
  [['plugin'], 2, 'invalid-input'],
  [['action', 'run', 'render', '--input', '{'], 2, 'invalid-input'],
  [['action', 'run', 'no.such'], 1, 'unknown-action'],
  [['plugin', 'list', '--root', 'no/such/folder'], 1, 'not-found'],
])('answers %j with exit code %i and %s', async (args, exitCode, code) => {
  const result = await vwb(await openProject({ files }), [...args, '--json']);
  expect([result.code, result.json]).toEqual([exitCode, { error: { code, message: expect.any(String) } }]);
});

it('loads a split-off library as the source does', async () => {
  const project = await openProject({
    files: { 'a.md': '```ts\nconst a = 1;\n```\n```dockerfile\nFROM node\n```\n' },
  });
  expect((await vwb(project, ['render', 'a.md'])).stdout.match(/hljs-keyword/g)).toHaveLength(2);
});

it('lists plugins and actions, and runs any action', async () => {
  const project = await openProject({ files });
  expect((await vwb(project, ['plugin', 'list', '--json'])).json).toContainEqual({
    id: 'callouts',
    source: 'built-in',
    state: 'on',
  });
  expect((await vwb(project, ['action', 'list', '--json'])).json).toContainEqual(
    expect.objectContaining({ id: 'render', effect: 'read', plugin: 'core' }),
  );
  const { json } = await vwb(project, [
    'action',
    'run',
    'render',
    '--input',
    '{"file":"doc/memo/memo-001-a.md"}',
    '--json',
  ]);
  expect(json.title).toBe('Hi');
});

it('says that a command belongs to a plugin that is off', async () => {
  const project = await openProject({
    files: { ...files, '.vector/workbench.yaml': 'plugins: { documents: false, calouts: false }' },
  });
  const { code, stderr } = await vwb(project, ['doc', 'list']);
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /workbench.yaml:1: .*Did you mean "callouts"\?[^]*needs the plugin "documents". Switched off/,
  );
});

it('serves MCP tools that follow the toggles, the toolsets and the one project', async () => {
  const project = await openProject({ files });
  const mcp = await connectMcp(project);
  expect(mcp.client.getServerVersion().name).toBe('vector');
  expect(Buffer.byteLength(JSON.stringify(await mcp.client.listTools()))).toBeLessThan(32_000);
  expect(
    (await mcp.call('find_doc', { root_dir: project.root, doc_type: 'memo', code: 1, package: null })).text,
  ).toContain('# Hi');
  expect(await mcp.call('find_doc', { root_dir: '/', doc_type: 'memo', code: 1 })).toEqual({
    isError: true,
    text: expect.stringContaining('works only in'),
  });
  expect(await (await connectMcp(project, ['--toolsets', 'callouts'])).tools()).toEqual([]);

  await project.write({ '.vector/workbench.yaml': 'plugins: { documents: false }' });
  expect(await mcp.tools()).not.toContain('find_doc');
  expect((await mcp.call('find_doc', { doc_type: 'memo', code: 1 })).isError).toBe(true);
});
