// What the demo agent does in a run's worktree. It knows the two tasks of the tour.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';

const QUEUE = `const queues = new Map();

export function join(tool, member) {
  queues.set(tool, [...(queues.get(tool) ?? []), member]);
}

export function mayRenew(loan) {
  return (queues.get(loan.tool) ?? []).length === 0;
}
`;

const REMINDERS = `
export function isDueSoon(loan, today) {
  return !isOverdue(loan, today) && loan.due - today < DAY_MS;
}
`;

function answerFeedback() {
  const before = existsSync('src/queue.js') ? readFileSync('src/queue.js', 'utf8') : '';
  const after = before.replace(/\[\.\.\.\((.*)\), member\]/, '[...new Set([...($1), member])]');
  if (after === before) return 'A real agent would make that change now.';
  writeFileSync('src/queue.js', after);
  return 'I am a script, and know one improvement: a member who joins twice now keeps one place.';
}

/** Undefined for a prompt that is not a run's. */
export function workOnRun(prompt) {
  if (!prompt.includes('a git worktree of your own')) return undefined;
  if (prompt.includes('You have worked on this before')) return answerFeedback();
  const task = /Its file is (\S+\.md)/.exec(prompt)?.[1];
  if (task) writeFileSync(task, readFileSync(task, 'utf8').replaceAll('- [ ]', '- [x]'));
  if (task?.includes('queue-for-a-tool')) {
    writeFileSync('src/queue.js', QUEUE);
    return 'I added a queue for each tool in src/queue.js, and ticked the task.';
  }
  if (task?.includes('reminders')) {
    appendFileSync('src/loans.js', REMINDERS);
    return 'I added isDueSoon to src/loans.js, and ticked the task.';
  }
  appendFileSync('NOTES.md', 'A real agent would have done the work here.\n');
  return 'I am a script, so I only left a note in NOTES.md for you to review.';
}
