import { mkdirSync, utimesSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Locks, siblingOf } from '../../src/core/files/locks';
import { REVIEW, openLoop, rfc, task } from '../support/loop';
import { connectMcp } from '../support/programs';
import { openProject } from '../support/project';
import { SAMPLES, TASK, entriesIn, fuzzMs, treeOf, vwbUnder } from './support';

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
  }
  return { saved, apply, unsavedText: () => undefined };
}

it(
  'loses nothing that was acknowledged while the editor, the command line and MCP write together',
  async () => {
    const linking = task('aaaa', '[[rfc-001-topic]] [[rfc-002-topic]]');
    const { project } = await openLoop({ ...SAMPLES, ...rfc(2, 'Alone.'), ...linking }, { host: 'editor' });
    const buffers = (project.workbench.host.buffers = standInBuffers());
    const mcp = await connectMcp(project);
    const cli = async (...args) => expect(await vwbUnder(project, args)).toMatchObject({ code: 0 });
    const tool = async (name, input) => expect(await mcp.call(name, input)).toMatchObject({ isError: false });
    const reply = body => ({ id: 'work_main', thread: 't1', body });
    const writers = {
      editor: {
        [TASK]: mark => project.run('task.update', { id: 'shop-aaaa', bodyAppend: mark }),
        [REVIEW]: mark => project.run('review.reply', reply(mark)),
        'doc/': mark => project.run('doc.create', { type: 'rfc', title: mark, slug: 'made' }),
      },
      cli: {
        [TASK]: mark => cli('task', 'update', 'shop-aaaa', '--body-append', mark),
        [REVIEW]: mark => cli('review', 'reply', 'work_main', 't1', mark),
        'doc/': mark => cli('doc', 'create', 'rfc', mark, '--slug', 'made'),
      },
      mcp: {
        [TASK]: mark => tool('beans_update', { beanId: 'shop-aaaa', bodyAppend: mark }),
        [REVIEW]: mark => tool('review_reply', reply(mark)),
        '.vector/memory/': mark => tool('memory_remember', { content: mark }),
      },
    };
    const end = Date.now() + Math.max(2500, fuzzMs);
    const acknowledged = [];
    async function keepWriting(host, place, write) {
      do {
        const mark = `${host}${Math.random().toString(36).slice(2, 10)}end`;
        await write(mark);
        acknowledged.push({ place, mark });
      } while (Date.now() < end);
    }
    /** Each rename also rewrites the task that all the others append to. */
    async function keepRenaming(renameTo) {
      for (let round = 0; ; round++) {
        await renameTo(`name${round}`);
        if (Date.now() >= end) return `name${round}`;
      }
    }
    const [first, second] = await Promise.all([
      keepRenaming(slug => project.run('doc.rename', { id: 'rfc-1', slug })),
      keepRenaming(slug => cli('doc', 'rename', 'rfc-2', slug)),
      ...Object.entries(writers).flatMap(([host, writes]) =>
        Object.entries(writes).map(([place, write]) => keepWriting(host, place, write)),
      ),
    ]);
    expect(project.read(TASK)).toContain(`[[rfc-001-${first}]] [[rfc-002-${second}]]`);
    expect(buffers.saved).toContain(join(project.root, TASK));

    const files = Object.entries(treeOf(project.root));
    const holders = ({ place, mark }) =>
      files.filter(([path, text]) => path.startsWith(place) && text.includes(mark));
    expect(acknowledged.filter(write => holders(write).length !== 1)).toEqual([]);
    expect(entriesIn(project.root).filter(path => path.includes('.vwb-'))).toEqual([]);
    await project.reopen();
    expect((await project.run('validate')).problems.filter(({ severity }) => severity === 'error')).toEqual(
      [],
    );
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
