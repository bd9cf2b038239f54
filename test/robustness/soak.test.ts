import { mkdirSync, utimesSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Locks, siblingOf } from '../../src/core/files/locks';
import { openLoop } from '../support/loop';
import { openProject } from '../support/project';
import { SOAK_FILES, soak } from './soak';
import { TASK, fuzzMs } from './support';

/** Stands in for VS Code, which saves a `WorkspaceEdit` in its own time and takes none of our locks. */
function standInBuffers() {
  const saved = [];
  async function apply(edits) {
    for (const { path, movedTo, after } of edits) {
      const draft = siblingOf(path, 'saving');
      await writeFile(draft, after);
      await rename(draft, path);
      if (movedTo) await rename(path, movedTo);
      saved.push(path);
    }
    return true;
  }
  return { saved, apply, unsavedText: () => undefined };
}

it(
  'loses nothing that was acknowledged while the editor, the command line and MCP write together',
  async () => {
    const { project, run } = await openLoop(SOAK_FILES, { host: 'editor' });
    const buffers = (project.workbench.host.buffers = standInBuffers());
    await soak(project, run, 2500);
    expect(buffers.saved).toContain(join(project.root, TASK));
  },
  120_000 + fuzzMs,
);

it("lets one waiter at a time take over a killed writer's lock", async () => {
  const file = join((await openProject({ only: true })).root, 'a.md');
  let [inside, most] = [0, 0];
  async function work() {
    most = Math.max(most, ++inside);
    for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
    inside--;
  }
  async function wait(turns) {
    while (turns-- > 0) await new Promise(setImmediate);
    await new Locks().hold([file], 'a.md', work);
  }
  for (let round = 0; round < 15; round++) {
    mkdirSync(siblingOf(file, 'lock'));
    utimesSync(siblingOf(file, 'lock'), 1, 1);
    await Promise.all([0, 1, 2, 3, 5, 8].map(wait));
  }
  expect(most).toBe(1);
});
