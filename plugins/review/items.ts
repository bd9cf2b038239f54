import { mayHaveLinks, type ItemParser } from '../../src/api';
import { STORE, type ThreadData } from './contract';
import { fileOf, parseReview, titleOf } from './format';

const parse: ItemParser<undefined, ThreadData> = async ({ path, text, outline }) => {
  const { threads, sourceBranch } = parseReview(text, path);
  const review = path.slice(STORE.length + 1, -'/comments.json'.length);
  const items = [];
  for (const thread of threads) {
    const file = fileOf(thread);
    const bodies = thread.comments.map(({ body }) => body).join('\n\n');
    const written = mayHaveLinks(bodies)
      ? (await outline(bodies)).links.filter(({ syntax }) => syntax !== 'frontmatter')
      : [];
    const [question, ...replies] = thread.comments;
    const ofOthers = replies.filter(({ author }) => author !== question?.author);
    const answer =
      (ofOthers.length > 0 ? ofOthers : replies).map(({ body }) => body).join('\n\n') || undefined;
    const tasks = [thread.tasks ?? []].flat().map(key => ({ target: String(key), line: 1, tentative: true }));
    items.push({
      id: `${review}/${thread.id}`,
      title: titleOf(thread),
      status: thread.state,
      role: 'thread' as const,
      name: `${review}/${thread.seq}`.toLowerCase(),
      about: { branch: sourceBranch, line: thread.startLine },
      tags: thread.tags,
      text: bodies,
      files: file ? [file] : [],
      // Nothing lies beside this file, so `src/a.ts` counts from the root, as it does when a move rewrites it.
      links: [
        ...written.map(({ target, type }) => ({ target: target.replace(/^\.\//, '/'), line: 1, type })),
        ...tasks,
      ],
      data: {
        review,
        thread: thread.id,
        number: thread.seq,
        sourceBranch,
        startLine: thread.startLine,
        answer,
      },
    });
  }
  const strays = threads.filter(thread => thread.filePath && !fileOf(thread));
  const problems = strays.map(({ id }) => ({
    line: 1,
    rule: 'bad-review',
    severity: 'warning' as const,
    message: `The thread "${id}" names a file outside the project, so it is shown as one on the whole review.`,
  }));
  return { items, problems };
};

export default parse;
