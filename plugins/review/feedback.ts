import type { OpenThreads } from './contract';
import { threadAsMarkdown } from './describe';
import { parseReview, present, type Thread } from './format';
import type { Reviews } from './reviews';

/** What is kept of a printed answer. A comment holds 64 KiB, and a character takes up to three bytes. */
const MAX_ANSWER_LENGTH = 20_000;

function instructionsFor(id: string): string {
  return `A person has reviewed your work, and these threads are open. Make the change that each asks for, or say why not.
Answer in each thread with the vector MCP tool review_reply, where the review's id is "${id}". Without that tool, run
  vwb review reply --agent YOUR_NAME -- ${id} THREAD 'answer'
If you can do neither, your final message is posted for you. Resolve a thread, with review_resolve, only when you have made its change.`;
}

const repliesIn = ({ comments }: Thread): number =>
  comments.filter(comment => present(comment).isAgent).length;

/** Throws if the review cannot be read, so that a broken one never passes for resolved. */
export async function openThreads(reviews: Reviews, id: string): Promise<OpenThreads> {
  const review = await reviews.store.get(id);
  if (review.error) throw review.error;
  const { run } = review;
  const { runFiles } = reviews.store;
  // The agent follows links in its own worktree.
  const file = run ? parseReview(await runFiles.read(run, run.folder), runFiles.fileOf(run)) : review.file;
  const open = file.threads.filter(({ state }) => state !== 'resolved');
  const comparison = open.length > 0 ? await reviews.compare(review) : undefined;
  const texts = comparison ? await Promise.all(open.map(thread => threadAsMarkdown(thread, comparison))) : [];
  return {
    ids: open.map(thread => thread.id),
    numbers: open.map(thread => thread.seq),
    text: open.length > 0 ? [instructionsFor(id), ...texts].join('\n\n') : '',
    areAnswered: open.every(({ comments }) => comments.slice(-1).some(last => present(last).isAgent)),
    async postAnswer(agent, answer) {
      const now = new Map((await reviews.store.get(id)).file.threads.map(thread => [thread.id, thread]));
      const body = answer.length > MAX_ANSWER_LENGTH ? `…${answer.slice(-MAX_ANSWER_LENGTH)}` : answer;
      for (const thread of body.trim() ? open : []) {
        const current = now.get(thread.id);
        if (current && repliesIn(current) === repliesIn(thread))
          await reviews.reply(id, thread.id, body, { kind: 'agent', name: agent });
      }
    },
  };
}
