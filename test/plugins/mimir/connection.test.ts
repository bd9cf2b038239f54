import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { writeFiles } from '../../../src/testing/fixtures';
import { standInMimir } from '../../support/mimir';
import { openContext } from '../../support/project';

it("copies the editor's address to the user's file, and sends a token only to its own server", async () => {
  const [first, second] = await Promise.all([standInMimir({ token: 'key' }), standInMimir({ token: 'key' })]);
  const { project, ctx } = await openContext({ requires: ['mimir'] });
  writeFiles(project.env.XDG_CONFIG_HOME, { 'vector-workbench/config.yaml': '# mine\nother: 1\n' });
  const kept = new Map();
  let url = first.url;
  const secrets = { get: async key => kept.get(key), store: async (key, value) => kept.set(key, value) };
  ctx.use('mimir.connection').editor = { setting: () => url, secrets };
  const server = ctx.use('mimir');
  await server.setToken(' key ');
  expect(await server.json('/api/executions')).toEqual({ executions: [] });
  await expect(server.json('/api/preambles/x')).rejects.toThrow('does not answer as a Mimir server');
  url = second.url;
  await expect(server.json('/api/executions')).rejects.toMatchObject({ code: 'unauthorized' });
  expect(readFileSync(`${ctx.project.userFolder}/config.yaml`, 'utf8')).toMatch(
    new RegExp(`^# mine\nother: 1\nmimir:\n  url: .?${second.url}`),
  );
  url = 'not an address';
  await expect(server.address()).rejects.toMatchObject({ code: 'no-server' });
});
