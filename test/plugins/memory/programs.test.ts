import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connectMcp, vwb } from '../../support/programs';
import { openProject } from '../../support/project';
import { openMemory } from './support';

const SECRET = `AKIA${'Q7'.repeat(8)}`;

it('adds, recalls, amends and archives on the command line', async () => {
  const project = await openProject({ files: { '.vector/.keep': '', 'src/tax.ts': '' } });
  const run = (...args) => vwb(project, ['memory', ...args], { cwd: join(project.root, 'src') });
  const { json: added } = await run(
    'add',
    'Round on each line',
    '--type',
    'decision',
    '--file',
    'tax.ts',
    '--json',
  );
  expect(added).toMatchObject({ content: 'Round on each line', type: 'decision', files: ['src/tax.ts'] });
  expect((await run('amend', added.id, 'Round half to even')).stdout).toBe(`Amended ${added.id}\n`);
  expect((await run('recall', 'rounding', '--limit', '1')).stdout).toContain('  Round half to even');
  expect((await run('for-file', 'tax.ts', '--json')).json).toMatchObject([{ id: added.id }]);
  expect(await run('add', '', '--json')).toMatchObject({
    code: 1,
    json: { error: { code: 'empty-memory' } },
  });
  expect((await run('add', SECRET)).stderr).toContain('an AWS access key');
  expect((await run('add', SECRET, '--allow-secret')).code).toBe(0);
  expect((await run('archive', added.id, '--json')).json.state).toBe('archived');
});

it('imports under the given ids, names each bad line, and overwrites nothing', async () => {
  const project = await openProject();
  const file = join(project.root, '../memories.jsonl');
  const lines = [
    { id: 'D1:3/../x', content: 'First', episode: 7, created: '2025-01-01T10:00:00+01:00', files: ['a.ts'] },
    { content: 'Second', type: null },
    { id: 'D1:3/../x', content: 'Other' },
    { content: '' },
    { content: 'When', created: 'soon' },
  ];
  writeFileSync(file, `\uFEFF${lines.map(line => JSON.stringify(line)).join('\r\n')}\r\n{broken\n`);
  const { code, json } = await vwb(project, ['memory', 'import', file, '--json']);
  expect([code, json.imported, json.problems.map(({ line }) => line)]).toEqual([1, 2, [3, 4, 5, 6]]);
  expect(await project.run('memory.import', { file })).toMatchObject({ imported: 0, skipped: 2 });
  expect(await project.run('memory.show', { id: 'D1:3/../x' })).toMatchObject({
    content: 'First',
    episode: '7',
    created: '2025-01-01T09:00:00.000Z',
    path: '.vector/memory/D1%3A3%2F..%2Fx.md',
  });
});

it('gives agents the same results in few bytes, but no secrets and no files from outside', async () => {
  const project = await openProject({ files: { '.vector/.keep': '' } });
  const { client, call } = await connectMcp(project, ['--toolsets', 'memory']);
  expect(JSON.stringify(await client.listTools()).length).toBeLessThan(4000);
  await call('memory_remember', { content: 'Use port 0 in tests', type: 'learning' });
  const { json } = await vwb(project, ['memory', 'recall', 'ports', '--json']);
  expect(json).toHaveLength(1);
  expect(JSON.parse((await call('memory_recall', { query: 'ports', limit: 5 })).text)).toEqual(json);
  expect((await call('memory_remember', { content: SECRET, allowSecret: true })).isError).toBe(true);
  writeFileSync(join(project.root, '../outside.jsonl'), '{"content":"x"}');
  expect((await call('memory_import', { file: '../outside.jsonl' })).text).toMatch(/outside/);
  expect(await project.run('memory.list')).toHaveLength(1);
});

it("reaches a daemon from the user's own file, with the token from the environment", async () => {
  const { project, daemon } = await openMemory('main');
  daemon.token = 'letmein';
  daemon.encode({ content: 'Use port 0 in tests' });
  const recall = token =>
    vwb(project, ['memory', 'recall', 'port', '--json'], { env: { VECTOR_MNEMONIC_TOKEN: token } });
  expect((await recall('letmein')).json).toMatchObject([{ content: 'Use port 0 in tests' }]);
  expect(await recall('wrong')).toMatchObject({ code: 1, json: { error: { code: 'daemon-unauthorized' } } });
});
