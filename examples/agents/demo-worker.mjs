// Stands in for a coding agent in a run, a workflow or a review: it reads a prompt on standard input and prints an answer.
// As a reviewer it sends every first draft back, so that you can watch the QC loop. It calls no model.
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { workOnRun } from './demo-run.mjs';

const REVISED = 'Revised after review.';

const prompt = await text(process.stdin);
const [, job, title] = /^# (Task|Review): (.*)/.exec(prompt) ?? [];

function plan() {
  const task = (id, name, dependencies) => ({
    id,
    title: name,
    agentRoleDescription: 'Software engineer',
    prompt: `${name}.`,
    dependencies,
  });
  const tasks = [
    task('design', 'Design it', []),
    task('build', 'Build it', ['design']),
    task('explain', 'Explain it', ['design']),
  ];
  return JSON.stringify({ name: 'Demo plan', tasks });
}

function review() {
  return prompt.includes(REVISED)
    ? '### QC VERDICT: PASS\n### SCORE: 95\n### FEEDBACK:\nThe second draft covers the edge case.'
    : '### QC VERDICT: FAIL\n### SCORE: 60\n### FEEDBACK:\nA good start.\n### REQUIRED FIXES:\n- Cover the edge case.';
}

function work() {
  const note = prompt.includes('Your last attempt was rejected') ? ` ${REVISED}` : '';
  return `# ${title}\n\nA real agent would have done this task.${note}`;
}

function answer() {
  return 'It is: a loan that is due within a day counts, and an overdue one does not.';
}

// Slow enough to follow on the canvas, and for the tour's first run to be at work when the second starts.
const isFirstOfTour =
  /Its file is \S+reminders/.test(prompt) && !prompt.includes('You have worked on this before');
if (!process.argv.includes('--quick')) await setTimeout(isFirstOfTour ? 20_000 : 1500);
const otherwise = () => workOnRun(prompt) ?? (prompt.includes('local code review') ? answer() : plan());
console.log(({ Task: work, Review: review }[job] ?? otherwise)());
