import { describe, expect, it } from 'vitest';
import { connectMcp, vwb } from '../../support/programs';
import { openContext, openProject } from '../../support/project';
import { CACHE, CONFIG, SHARED, TYPES, VAULT, doc } from './vault';

const ids = async project => (await project.run('doc.list')).map(({ id }) => id);

describe('listing', () => {
  it('takes identity from the name and status from the folder, and sorts codes as numbers', async () => {
    const files = {
      ...VAULT,
      'doc/rfc/accepted/rfc-9-odd.md':
        '\uFEFF---\r\nid: x\r\ntitle: Odd\r\nstatus: draft\r\ndescription: a: b\r\n---\r\n',
    };
    const project = await openProject({ files });
    expect((await vwb(project, ['doc', 'list', '--type', 'rfc', '--json'])).json).toEqual([
      { id: 'rfc-0007-cache', type: 'rfc', title: 'Cache', status: 'draft', path: CACHE },
      {
        id: 'rfc-9-odd',
        type: 'rfc',
        title: 'Odd',
        status: 'accepted',
        path: 'doc/rfc/accepted/rfc-9-odd.md',
      },
      expect.objectContaining({ id: 'rfc-0010-queue' }),
    ]);
    expect(await project.run('doc.show', { id: 'how-to-7' })).toMatchObject({
      category: 'ops',
      content: expect.stringContaining('two keys'),
    });
    await expect(project.run('doc.list', { type: 'rfcs' })).rejects.toThrow('Did you mean "rfc"?');
  });

  it('loses only a broken type, and recovers when it is mended', async () => {
    const { project, ctx } = await openContext({
      files: { ...VAULT, [TYPES]: CONFIG.replace('layout: status', 'layout: staus') },
    });
    expect(await ids(project)).toEqual(['how-to-007-use-2-keys', 'note-01-form', 'prompts-001-ask']);
    expect(await ctx.problems.current()).toMatchObject([
      { path: TYPES, line: 4, message: expect.stringContaining('Did you mean "status"?') },
    ]);
    await project.write({ [TYPES]: CONFIG });
    expect(await ctx.catalog.list('document')).toHaveLength(5);
  });

  it('lists from the folders when the config does not parse', async () => {
    const project = await openProject({ files: { ...VAULT, [TYPES]: 'document-types: [' } });
    expect(await ids(project)).toHaveLength(5);
    expect(project.messages.join()).toContain(`${TYPES}:1: Invalid YAML`);
  });

  it('notices a config that appears later', async () => {
    const project = await openProject({ files: doc(CACHE) });
    expect(await ids(project)).toEqual([]);
    await project.write({ [TYPES]: CONFIG });
    expect(await ids(project)).toEqual(['rfc-0007-cache']);
  });
});

describe('links', () => {
  it('resolves every spelling of an id, and nothing else', async () => {
    const { ctx } = await openContext({ files: VAULT });
    const follow = async (target, from?) => (await ctx.catalog.resolve(target, from))?.path;
    for (const target of [
      'rfc-7',
      'rfc-0007-cache',
      'rfc-7-old-slug',
      'rfc-0007-cache.md',
      'RFC 00007: A/B',
      'rfc-7#Notes',
      'document:rfc-7',
    ])
      expect(await follow(target), target).toBe(CACHE);
    expect(await follow('How To 7: Keys')).toBe('doc/how-to/ops/how-to-007-use-2-keys.md');
    expect(await ctx.catalog.resolve('acme/rfc-7')).toMatchObject({
      path: SHARED,
      item: { title: 'Shared' },
    });
    expect(await follow('rfc-7', SHARED)).toBe(SHARED);
    for (const target of ['utf-8-notes', 'rfc-8', 'acme/rfc-10', 'other/rfc-7', 'Cache'])
      expect(await follow(target), target).toBeUndefined();
  });

  it('prefers the exact id where two documents share a code', async () => {
    const { ctx } = await openContext({ files: { ...VAULT, ...doc('doc/rfc/accepted/rfc-0007-twin.md') } });
    expect((await ctx.catalog.resolve('rfc-0007-cache')).path).toBe(CACHE);
    expect((await ctx.catalog.resolve('rfc-0007-twin')).item.id).toBe('rfc-0007-twin');
  });
});

it('serves find_doc', async () => {
  const project = await openProject({ files: VAULT });
  const mcp = await connectMcp(project);
  const find = input => mcp.call('find_doc', { root_dir: project.root, doc_type: 'rfc', code: 7, ...input });
  expect(JSON.parse((await find({})).text)).toEqual({
    path: `${project.root}/${CACHE}`,
    package: '',
    content: VAULT[CACHE],
  });
  expect(JSON.parse((await find({ package: 'acme' })).text)).toMatchObject({
    package: 'acme',
    content: VAULT[SHARED],
  });
  expect(await find({ package: '..' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('not synced'),
  });
  expect(await find({ code: 8 })).toEqual({
    isError: true,
    text: 'find_doc failed: There is no rfc with the code 8.',
  });
});
