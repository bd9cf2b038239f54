import { startServer } from '../../../scripts/editor/driver.mjs';

/** One server for all editor tests. */
export default async function setUp(project) {
  const { stop, ...server } = await startServer();
  project.provide('server', server);
  return stop;
}
