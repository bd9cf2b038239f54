import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { repositoryIn } from '../support/git';
import { openLoop, task } from '../support/loop';
import { connectMcp, vwb } from '../support/programs';
import { openProject } from '../support/project';

/** What model APIs are known to reject. */
function faultsIn(schema, path: string): string[] {
  const nested = path.includes('.');
  return [
    typeof schema.type !== 'string' && `${path} has no single type`,
    'format' in schema && `${path} has a format`,
    ['$ref', 'oneOf', 'allOf', 'anyOf', 'const'].some(key => key in schema) && `${path} is composed`,
    schema.enum?.some(value => typeof value !== 'string') && `${path} has an enum that is not of strings`,
    schema.type === 'array' && !schema.items && `${path} has no items`,
    nested &&
      schema.type === 'object' &&
      !schema.properties &&
      !schema.additionalProperties &&
      `${path} has no properties`,
    ...Object.entries(schema.properties ?? {}).flatMap(([name, part]) => faultsIn(part, `${path}.${name}`)),
    ...(schema.items ? faultsIn(schema.items, `${path}[]`) : []),
  ].filter(Boolean);
}

it('sends instructions, schemas that every client takes, and marks what only reads', async () => {
  const { client } = await connectMcp(await openProject(), ['--allow-run']);
  const { tools } = await client.listTools();
  expect(client.getInstructions()).toContain('by its id');
  expect(tools.flatMap(({ name, inputSchema }) => faultsIn(inputSchema, name))).toEqual([]);
  const reading = tools.filter(({ annotations }) => annotations?.readOnlyHint).map(({ name }) => name);
  expect(reading).toEqual(expect.arrayContaining(['beans_query', 'item_show']));
  expect(reading).not.toContain('item_status');
});

it('adds the warnings of a call after its result, and to no later call', async () => {
  const gates = 'gates: [{ kind: ticket, status: completed, require: [checklist] }]\n';
  const { project } = await openLoop({ '.vector/checks.yaml': gates, ...task('a', '- [ ] One') });
  const { client } = await connectMcp(project);
  const { content } = await client.callTool({
    name: 'item_status',
    arguments: { id: 'shop-a', status: 'done' },
  });
  expect(JSON.parse(content[0].text)).toMatchObject({ status: 'completed' });
  expect(content.slice(1)).toEqual([
    { type: 'text', text: expect.stringMatching(/^warning: .*a gate could not be applied/) },
  ]);
  expect((await client.callTool({ name: 'item_show', arguments: { id: 'shop-a' } })).content).toHaveLength(1);
});

it.each(['task', 'document', 'review'])(
  'offers the job %s a lean set, with one way to name an item',
  async job => {
    const { client } = await connectMcp(await openProject(), ['--job', job], {
      VECTOR_WORKBENCH_APPROVED: 'x',
    });
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['item_show', 'context_get']));
    expect(tools.length).toBeLessThanOrEqual(15);
    expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(8000);
    const names = tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties));
    expect(names.filter(name => ['beanId', 'beanIds', 'code'].includes(name))).toEqual([]);
  },
);

it('keeps a launch within the limits when its prompt names every tool', async () => {
  const project = await openProject();
  const all = await (await connectMcp(project)).tools();
  const { client } = await connectMcp(project, [], {
    VECTOR_WORKBENCH_JOB: 'task',
    VECTOR_WORKBENCH_TOOLS: ['beans_update', 'beans_query', 'beans_create', 'memory_amend', ...all].join(),
    VECTOR_WORKBENCH_APPROVED: 'x',
  });
  const { tools } = await client.listTools();
  expect(tools.length).toBeLessThanOrEqual(15);
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThanOrEqual(8000);
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'beans_update',
      'beans_query',
      'check_run',
      'item_status',
      'item_show',
      'get_instruction',
    ]),
  );
});

it('runs only the checks that were approved, and adds the tools that a prompt names', async () => {
  const checks = run => ({ '.vector/checks.yaml': `checks: { unit: { run: '${run}' } }\n` });
  const project = await openProject();
  repositoryIn(project.root).commit(checks('echo "[$VECTOR_WORKBENCH_JOB]"'));
  const mcp = await connectMcp(project, [], {
    VECTOR_WORKBENCH_JOB: 'task',
    VECTOR_WORKBENCH_TOOLS: 'patch_doc',
    VECTOR_WORKBENCH_APPROVED: createHash('sha256')
      .update('echo "[$VECTOR_WORKBENCH_JOB]"')
      .digest('hex')
      .slice(0, 16),
  });
  expect(await mcp.tools()).toContain('patch_doc');
  expect(JSON.parse((await mcp.call('check_run', { name: 'unit' })).text)).toMatchObject({ output: '[]\n' });
  await project.write(checks('touch ran'));
  expect((await mcp.call('check_run', { name: 'unit' })).text).toContain('was not approved');
  expect(() => project.read('ran')).toThrow('ENOENT');
  expect(await (await connectMcp(project, ['--job', 'task'])).tools()).not.toContain('check_run');
  expect((await vwb(project, ['mcp', '--job', 'tsak'])).stderr).toContain(
    'Choose from: document, review, task',
  );
});
