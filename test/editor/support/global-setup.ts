import { mkdirSync } from 'node:fs';
import lockfile from 'proper-lockfile';
import { toolsFolder } from '../../../scripts/editor/code-server.mjs';
import { startServer } from '../../../scripts/editor/driver.mjs';

/** One server for all editor tests. Runs from several checkouts take turns, since two editors starve a small machine. */
export default async function setUp(project) {
  mkdirSync(toolsFolder, { recursive: true });
  const release = await lockfile.lock(toolsFolder, {
    stale: 30_000,
    retries: { retries: 1800, factor: 1, minTimeout: 1000 },
  });
  const { stop, ...server } = await startServer();
  project.provide('server', server);
  return async () => {
    await stop();
    await release();
  };
}
