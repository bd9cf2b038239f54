import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { vwb } from '../support/programs';
import { openProject } from '../support/project';

it("keeps the code of an action's first two runs, and compiles again when that is damaged", async () => {
  const project = await openProject();
  // Its own, and not the one that tests share.
  const home = join(project.env.XDG_CACHE_HOME, 'vector-workbench/code');
  mkdirSync(home, { recursive: true });
  const list = async () => (await vwb(project, ['plugin', 'list', '--json'])).json;
  await list();
  const plugins = await list();
  const kept = join(home, readdirSync(home)[0], 'lib-src-hosts-cli-program.cjs');
  const { mtimeMs } = statSync(kept);
  await vwb(project, ['plugin', 'list'], { env: { NODE_OPTIONS: '--max-semi-space-size=1' } });
  expect(await list()).toEqual(plugins);
  expect(statSync(kept).mtimeMs).toBe(mtimeMs);
  await vwb(project, ['plugin', 'disable', 'tags']);
  await vwb(project, ['plugin', 'enable', 'tags']);
  expect(statSync(kept).mtimeMs).toBeGreaterThan(mtimeMs);

  const damaged = readFileSync(kept).fill(7, 1000, 50_000);
  writeFileSync(kept, damaged);
  expect(await list()).toEqual(plugins);
  expect(readFileSync(kept).equals(damaged)).toBe(false);
});
