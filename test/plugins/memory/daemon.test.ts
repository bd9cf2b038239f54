import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { backOff } from '../../../plugins/memory/daemon/monitor';
import { saveEndpoint } from '../../../plugins/memory/daemon/user-config';
import { contents, ids, openMemory } from './support';

/** As the editor does, with short waits. */
async function watch(memory, timing = {}) {
  const store = await memory.daemon();
  const watching = store.watch({ pollMs: 60_000, useSocket: true, retryMs: 20, ...timing }).subscribe();
  onTestFinished(() => watching.unsubscribe());
  const connection = () =>
    expect.poll(() => ({
      state: store.connection$.value.health?.state,
      isLive: store.connection$.value.isLive,
    }));
  await connection().toEqual({ state: 'online', isLive: true });
  return connection;
}

it.each([
  ['branch', ['POST /memories/ID/amend', 'POST /memories/ID/archive']],
  ['main', ['PATCH /memories/ID', 'POST /mcp', 'POST /mcp', 'DELETE /mcp']],
  ['release', ['PATCH /memories/ID', ...Array(2).fill(['POST /mcp', 'POST /mcp', 'DELETE /mcp']).flat()]],
])('probes once, and changes a memory by the routes that %s has', async (variant, routes) => {
  const { memory, daemon } = await openMemory(variant);
  const { id } = daemon.encode({ content: 'Old' });
  await memory.amend(id, { content: 'New' });
  await memory.archive(id);
  expect(
    daemon.requests.filter(route => !route.startsWith('GET')).map(route => route.replace(id, 'ID')),
  ).toEqual(routes);
  expect(daemon.requests.filter(route => route.endsWith('by-file'))).toHaveLength(1);
  await expect(memory.restore(id)).rejects.toMatchObject({ code: 'unsupported' });
});

it('notices when a tool fails only in its prose', async () => {
  const { memory, daemon } = await openMemory('main');
  await expect(memory.archive(daemon.encode({ content: 'Stuck', isStuck: true }).id)).rejects.toThrow(
    'did not archive',
  );
});

it.each(['main', 'branch'])(
  'keeps other projects out, and relates by path concepts, on %s',
  async variant => {
    const { memory, daemon } = await openMemory(variant);
    daemon.encode({ content: 'Billing rounds up', project: 'elsewhere' });
    daemon.encode({ content: 'Billing was merged', state: 'merged' });
    const { id } = daemon.encode({ content: 'Billing rounds down', state: 'fading', salience: 1.15 });
    daemon.patterns = [
      { id: 'p', title: 'Rounding', pattern_type: 'recurring_error', project: 'project', evidence_ids: null },
    ];
    expect(await ids(memory.list())).toEqual([id]);
    expect(await ids(memory.forFile('src/billing/index.ts'))).toEqual([id]);
    const [hit, ...others] = await memory.recall('billing');
    expect([hit.id, hit.salience, hit.embedding, others]).toEqual([id, 1, undefined, []]);
    expect(await memory.patterns()).toEqual([
      { id: 'p', title: 'Rounding', kind: 'recurring_error', evidence: [] },
    ]);
    await memory.rate(id, 'partial');
    expect(daemon.feedback).toEqual([{ query_id: 'query:billing', quality: 'partial' }]);
  },
);

it('pages past a page that is empty', async () => {
  const { memory, daemon } = await openMemory('main');
  daemon.encode({ content: 'Oldest' });
  for (let i = 0; i < 1000; i++) daemon.encode({ content: `Blank ${i}`, summary: '' });
  expect(await contents(memory.list())).toEqual(['Oldest']);
});

it('gives up waiting for the encoder, and later finds the memory by its first id', async () => {
  const { memory, daemon } = await openMemory('main');
  daemon.isEncoding = false;
  const pending = await memory.remember({ content: 'Late' });
  expect(pending).toMatchObject({ content: 'Late', state: 'pending' });
  expect((await memory.get(pending.id)).state).toBe('pending');
  const { id } = daemon.encode(daemon.raws[0]);
  expect(await memory.get(pending.id)).toMatchObject({ id, state: 'active' });
});

it.each([
  ['drop', 'daemon-offline', 'cannot be reached'],
  ['hang', 'daemon-offline', 'did not answer within 0.3 s'],
  ['<html>Welcome</html>', 'daemon-error', 'not that of a Mnemonic daemon'],
  ['{"memories":7,"query_id":"q"}', 'daemon-error', 'not that of a Mnemonic daemon'],
  ['{"memories":[{"memory":null}]}', 'daemon-error', 'not that of a Mnemonic daemon'],
])('serves what it had, and says why not more, when the answer is %s', async (fault, code, reason) => {
  const { memory, daemon, project } = await openMemory('main', { config: { timeout: 0.3 } });
  daemon.encode({ content: 'Known' });
  await expect.poll(() => contents(memory.recall('known'))).toEqual(['Known']);
  daemon.fault = fault;
  expect(await memory.recall('known')).toMatchObject([{ content: 'Known', stale: true }]);
  await expect(memory.recall('unknown')).rejects.toMatchObject({
    code,
    message: expect.stringContaining(reason),
  });
  await expect(memory.remember({ content: 'Typed' })).rejects.toMatchObject({ code });
  expect(existsSync(join(project.root, '.vector/memory'))).toBe(false);
});

it('keeps only the latest fifty answers', async () => {
  const { memory, daemon } = await openMemory('main');
  for (let i = 0; i <= 50; i++) await memory.recall(`word${i}`);
  daemon.goDown();
  expect(await memory.recall('word1')).toEqual([]);
  await expect(memory.recall('word0')).rejects.toMatchObject({ code: 'daemon-offline' });
});

it('asks again only after an event, and reconnects after an outage', async () => {
  const { memory, daemon } = await openMemory('branch', { host: 'editor' });
  const connection = await watch(memory);
  const queries = () => daemon.requests.filter(route => route === 'POST /query').length;
  for (const socket of daemon.sockets.clients) socket.send('not json');
  for (let i = 0; i < 3; i++) await memory.recall('cache');
  expect(queries()).toBe(1);
  daemon.encode({ content: 'Cache for a minute' });
  await expect.poll(() => contents(memory.recall('cache'))).toEqual(['Cache for a minute']);
  expect(queries()).toBe(2);

  daemon.goDown();
  await connection().toEqual({ state: 'offline', isLive: false });
  expect(await memory.recall('cache')).toMatchObject([{ stale: true }]);
  daemon.encode({ content: 'Cache misses' });
  [daemon.fault, daemon.token] = [undefined, 'new'];
  await connection().toEqual({ state: 'unauthorized', isLive: false });
  daemon.token = undefined;
  await connection().toEqual({ state: 'online', isLive: true });
  expect(await memory.recall('cache')).toHaveLength(2);
});

it('keeps a socket that only pings, and replaces one that falls silent', async () => {
  const { memory, daemon } = await openMemory('main', { host: 'editor' });
  let [connections, pongs] = [0, 0];
  daemon.sockets.on('connection', socket => {
    if (++connections > 1) return;
    socket.on('pong', () => ++pongs < 20 && setTimeout(() => socket.ping(), 40)).ping();
  });
  await watch(memory, { silenceMs: 500 });
  await expect.poll(() => connections, { timeout: 10_000 }).toBe(2);
  expect(pongs).toBe(20);
});

it('backs off with jitter, up to a minute', () => {
  const waits = failures => Array.from({ length: 50 }, () => backOff(failures, 1000));
  for (const [failures, longest] of [
    [0, 1000],
    [3, 8000],
    [2000, 60_000],
  ])
    expect(waits(failures).every(wait => wait >= longest / 2 && wait <= longest)).toBe(true);
  expect(new Set(waits(0)).size).toBeGreaterThan(1);
});

it("starts the daemon with the user's own command, and says when that fails", async () => {
  const { project, daemon } = await openMemory('main');
  daemon.goDown();
  await expect(project.run('memory.start-daemon')).rejects.toThrow('ended with status 3');
  // Mnemonic reads config.yaml from its working folder.
  vi.stubEnv('HOME', project.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  await project.write({ '.mnemonic/config.yaml': '' });
  const mark = join(project.root, '.mnemonic/started');
  daemon.configure(project.env, {
    start: [process.execPath, '-e', 'fs.writeFileSync(process.argv[1], "")', 'started'],
  });
  const starting = project.run('memory.start-daemon');
  await expect.poll(() => existsSync(mark), { timeout: 10_000 }).toBe(true);
  daemon.fault = undefined;
  expect(await starting).toEqual({ message: 'Mnemonic 0.36.0 is running.' });
});

it('serves an older answer while a slow daemon is still asked', async () => {
  const { memory, daemon } = await openMemory('main', { host: 'editor', config: { timeout: 600 } });
  await watch(memory);
  daemon.encode({ content: 'Known' });
  await expect.poll(() => contents(memory.recall('known'))).toEqual(['Known']);
  daemon.fault = 'hang';
  (await memory.daemon()).expire();
  expect(await memory.recall('known')).toMatchObject([{ content: 'Known', stale: true }]);
});

it("names a fault in the user's file, and changes only the address in it", async () => {
  const { project, ctx, memory, daemon } = await openMemory('main');
  const file = join(project.env.XDG_CONFIG_HOME, 'vector-workbench/config.yaml');
  const text = '# mine\nother: { url: x }\nmemory:\n  endpoint: nowhere # for now\n';
  writeFileSync(file, text);
  await expect(memory.recall('any')).rejects.toThrow('memory.endpoint must be an address');
  await saveEndpoint(ctx, daemon.url);
  expect(readFileSync(file, 'utf8')).toBe(text.replace('nowhere', daemon.url));
  expect(await memory.recall('any')).toEqual([]);
});

it('makes the daemon count no more uses than it shows, and looks past the hits of other projects', async () => {
  const { memory, daemon } = await openMemory('main');
  for (let index = 0; index < 30; index++) daemon.encode({ content: `Tax rule ${index}` });
  const uses = () => daemon.memories.reduce((sum, { access_count = 0 }) => sum + access_count, 0);
  expect(await memory.forFile('src/tax.ts', { limit: 5 })).toHaveLength(5);
  expect(uses()).toBe(0);
  expect(await memory.recall('tax', { limit: 3 })).toHaveLength(3);
  expect(uses()).toBe(3);
  for (let index = 0; index < 5; index++) daemon.encode({ content: `Rule ${index}`, project: 'other' });
  expect(await memory.recall('rule', { limit: 3 })).toHaveLength(3);
});
