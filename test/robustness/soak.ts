import { expect } from 'vitest';
import { REVIEW, rfc, task } from '../support/loop';
import { connectMcp } from '../support/programs';
import { SAMPLES, TASK, entriesIn, fuzzMs, treeOf, vwbUnder } from './support';

export const SOAK_FILES = {
  ...SAMPLES,
  ...rfc(2, 'Alone.'),
  ...task('aaaa', '[[rfc-001-topic]] [[rfc-002-topic]]'),
};

/** Eleven writers on three hosts share a few files. Every write that was acknowledged must then be there, once. */
export async function soak(
  project,
  inEditor: (action: string, input: object) => Promise<unknown>,
  leastMs: number,
) {
  const mcp = await connectMcp(project);
  const cli = async (...args) => expect(await vwbUnder(project, args)).toMatchObject({ code: 0 });
  const tool = async (name, input) => expect(await mcp.call(name, input)).toMatchObject({ isError: false });
  const reply = body => ({ id: 'work_main', thread: 't1', body });
  const writers = {
    editor: {
      [TASK]: mark => inEditor('task.update', { id: 'shop-aaaa', bodyAppend: mark }),
      [REVIEW]: mark => inEditor('review.reply', reply(mark)),
      'doc/': mark => inEditor('doc.create', { type: 'rfc', title: mark, slug: 'made' }),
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
  const end = Date.now() + Math.max(leastMs, fuzzMs);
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
    keepRenaming(slug => inEditor('doc.rename', { id: 'rfc-1', slug })),
    keepRenaming(slug => cli('doc', 'rename', 'rfc-2', slug)),
    ...Object.entries(writers).flatMap(([host, writes]) =>
      Object.entries(writes).map(([place, write]) => keepWriting(host, place, write)),
    ),
  ]);
  expect(project.read(TASK)).toContain(`[[rfc-001-${first}]] [[rfc-002-${second}]]`);

  const files = Object.entries(treeOf(project.root));
  const holders = ({ place, mark }) =>
    files.filter(([path, text]) => path.startsWith(place) && text.includes(mark));
  expect(acknowledged.filter(write => holders(write).length !== 1)).toEqual([]);
  expect(entriesIn(project.root).filter(path => path.includes('.vwb-'))).toEqual([]);
  const { problems } = JSON.parse((await vwbUnder(project, ['validate', '--json'])).output);
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
}
