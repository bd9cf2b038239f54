// What happens when there is no model. test/model/ has the tests with one.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { memos } from '../../support/memos';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';

const QUESTION = ['search', 'how do we round money', '--json'];
const files = memos(['Money', 'Rounding happens last.']);

/** A hub on loopback, and a command line that knows no other. */
async function withHub(answer) {
  const project = await openProject({ files });
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    answer(response);
  });
  server.on('connect', (request, socket) => {
    requests.push(`CONNECT ${request.url}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const address = `127.0.0.1:${server.address().port}`;
  const unset =
    'HF_HOME HF_HUB_CACHE HF_HUB_OFFLINE HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy';
  const env = {
    ...Object.fromEntries(unset.split(' ').map(name => [name, undefined])),
    HF_ENDPOINT: `http://${address}`,
  };
  return {
    requests,
    address,
    project,
    run: (args, more = {}) => vwb(project, args, { env: { ...env, ...more } }),
  };
}

it('mentions search by meaning once, and downloads nothing without consent', async () => {
  const { run, requests } = await withHub(response => response.end());
  expect((await run(QUESTION)).stderr).toContain('vwb index --semantic');
  expect(await run(QUESTION)).toMatchObject({ stderr: '', json: [{ title: 'Money' }] });
  expect(await run(['index', '--semantic', '--json'])).toMatchObject({
    code: 1,
    json: { error: { code: 'needs-consent' } },
  });
  expect((await run(['index', '--semantic', '--yes'], { HF_HUB_OFFLINE: '1' })).stderr).toContain(
    'HF_HUB_OFFLINE',
  );
  expect(requests).toEqual([]);
});

it.each([
  ['answered 503', response => response.writeHead(503).end()],
  ['wrong checksum', response => response.end('<html>Sign in</html>')],
  ['Nothing arrived', response => response.write('{')],
])('goes on by words after a download that fails with "%s"', async (cause, answer) => {
  const { run } = await withHub(answer);
  const { code, json } = await run(['index', '--semantic', '--yes', '--json'], {
    HF_HUB_DOWNLOAD_TIMEOUT: cause.startsWith('Nothing') ? '0.3' : '60',
  });
  expect([code, json.error.code]).toEqual([1, 'download-failed']);
  expect(json.error.message).toMatch(new RegExp(`${cause}.*goes on by words`));
  expect(await run(QUESTION)).toMatchObject({ stderr: '', json: [{ title: 'Money' }] });
});

it('downloads through the proxy that the environment names', async () => {
  const { run, requests, address } = await withHub(response => response.end());
  await run(['index', '--semantic', '--yes'], {
    HF_ENDPOINT: `https://${address}`,
    HTTPS_PROXY: `http://${address}`,
  });
  expect(requests).toEqual([`CONNECT ${address}`]);
});

it('refuses a folder without a working model, and says once that a chosen one has gone', async () => {
  const { run, project } = await withHub(response => response.end());
  const folder = join(project.root, 'model');
  expect((await run(['index', '--model', folder])).stderr).toContain('holds no model');
  await project.write({ 'model/tokenizer.json': '{}', 'model/model.onnx': 'text' });
  expect(await run(['index', '--model', folder, '--json'])).toMatchObject({
    code: 1,
    json: { error: { code: 'no-model' } },
  });

  const userFolder = join(project.env.XDG_CONFIG_HOME, 'vector-workbench');
  mkdirSync(userFolder, { recursive: true });
  writeFileSync(join(userFolder, 'config.yaml'), `search: { model: ${JSON.stringify(`${folder}-gone`)} }\n`);
  expect(await run(QUESTION)).toMatchObject({
    stderr: expect.stringContaining('Searching by words only'),
    json: [{ title: 'Money' }],
  });
  expect(await run(QUESTION)).toMatchObject({ stderr: '', json: [{ title: 'Money' }] });
  expect((await run(['index', '--json'])).json).toEqual({ items: 1, semantic: false });
});
