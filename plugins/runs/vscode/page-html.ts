import { stripVTControlCharacters } from 'node:util';
import { html, type Html } from '../../../src/api';
import {
  describeUsage,
  isActive,
  isDecided,
  needsPerson,
  phraseOf,
  stateOf,
  type RunRecord,
  type TaskProgress,
} from '../../run-records/contract';
import type { RunDiff } from '../contract';
import type { Entry, Transcript } from '../transcript';
import { choicesFor, type Choice } from './choices';
import { workHtml } from './work-html';

const MAX_FILES = 200;
const SHORT_PROMPT = 400;

const LABELS: Partial<Record<Choice, string>> = {
  resume: 'Resume',
  feedback: 'Send Feedback',
  review: 'Review Changes',
  merge: 'Merge',
  stop: 'Stop',
  terminal: 'Terminal',
  discard: 'Discard',
  restore: 'Restore',
};
const MARKS = { running: '…', in_progress: '…', pending: '○', completed: '✓', failed: '✗' };

/** Our own records, such as evidence and the task's file, are apart from the work. */
export type Changes = { work: RunDiff['files']; records: RunDiff['files'] } | { failure: string };

const button = (name: string, label: string, look = '', value = ''): Html =>
  html`<button type="button" id="${name} ${value}" class="${look}" data-click="${name}" data-value="${value}">${label}</button>`;

const mark = (status: keyof typeof MARKS): Html =>
  html`<span class="mark" role="img" aria-label="${status.replace('_', ' ')}">${MARKS[status]}</span>`;

function labelOf(name: Choice, { work, obstacle, openThreads }: RunRecord): string {
  if (name === 'stop' && work) return 'Pause';
  return name === 'feedback' && obstacle && !openThreads ? 'Hand It to the Agent' : (LABELS[name] ?? '');
}

function durationOf(run: RunRecord, { turnStartedAt }: Transcript): string {
  const since = isActive(run) ? Date.parse(turnStartedAt ?? run.startedAt) : Date.now();
  const seconds = (run.seconds ?? 0) + Math.max(0, Math.round((Date.now() - since) / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function entryHtml(entry: Entry): Html {
  const id = `entry ${entry.number}`;
  const text = 'text' in entry ? stripVTControlCharacters(entry.text).trim() : '';
  switch (entry.type) {
    case 'prompt':
      return text.length > SHORT_PROMPT
        ? html`<details id="${id}" class="told"><summary>${text.split('\n')[0]?.slice(0, 100)}…</summary><p class="text">${text}</p></details>`
        : html`<p id="${id}" class="told text">${text}</p>`;
    case 'message':
      return html`<p id="${id}" class="text">${text}</p>`;
    case 'output':
      return html`<pre id="${id}">${text}</pre>`;
    case 'step':
      return html`<p id="${id}" class="muted ${entry.status}">${mark(entry.status)}${entry.title}</p>`;
    case 'permission':
      return html`<p id="${id}" class="muted">You ${entry.decision === 'allow' ? 'allowed' : 'denied'}: ${entry.title}</p>`;
    case 'note':
      return html`<p id="${id}" class="muted">${text}</p>`;
    case 'status':
      return html`<p id="${id}" class="muted text">${new Date(entry.at).toLocaleTimeString('en-GB', { timeStyle: 'short' })} · ${phraseOf(entry.status)}</p>`;
  }
}

/** The tasks of a piece of work show their own progress, so its notes are folded. */
function logHtml({ work, reason }: RunRecord, transcript: Transcript): Html {
  // The notice above says the reason.
  const entries = transcript.entries.filter(entry => entry.type !== 'note' || entry.text !== reason);
  const isNote = ({ type }: Entry): boolean => work !== undefined && (type === 'note' || type === 'status');
  const notes = entries.filter(isNote).map(entryHtml);
  return html`${notes.length > 0 && html`<details id="notes"><summary>Log</summary>${notes}</details>`}
    ${entries.filter(entry => !isNote(entry)).map(entryHtml)}`;
}

function changesHtml(changes: Changes | undefined): Html | undefined {
  if (!changes) return undefined;
  if ('failure' in changes) return html`<h2>Changed files</h2><p>${changes.failure}</p>`;
  const list = (files: RunDiff['files']): Html => html`<ul>
    ${files.slice(0, MAX_FILES).map(({ path, status }) => html`<li>${button('file', path, 'link', path)} <span class="muted">${status}</span></li>`)}
    ${files.length > MAX_FILES && html`<li class="muted">and ${files.length - MAX_FILES} more</li>`}
  </ul>`;
  const { work, records } = changes;
  return html`<h2>Changed files</h2>${work.length > 0 ? list(work) : html`<p class="muted">None.</p>`}
    ${records.length > 0 && html`<details id="records"><summary>Records (${records.length})</summary>${list(records)}</details>`}`;
}

function noticeHtml({ question, reason, obstacle, base, agent, updatedAt }: RunRecord): Html | undefined {
  const advice =
    obstacle?.isConflict &&
    ` The agent can resolve it, or you can merge "${base}" into its branch in Terminal.`;
  if (!question)
    return reason
      ? html`<div id="reason" class="notice" role="status"><p class="text">${reason}${advice}</p></div>`
      : undefined;
  const details = [question.command, ...question.paths].filter(Boolean).join('\n');
  return html`<div id="question" class="notice" role="alert">
    <p><strong>${agent} asks:</strong> ${question.title}</p>
    ${details && details !== question.title && html`<pre>${details}</pre>`}
    <div class="actions">${button('allow', 'Allow', 'primary', updatedAt)}${button('deny', 'Deny', '', updatedAt)}</div>
  </div>`;
}

export function pageHtml(
  run: RunRecord,
  transcript: Transcript,
  changes: Changes | undefined,
  tasks: readonly TaskProgress[],
  areThreadsAnswered = false,
): Html {
  const { id, agent, base, item, openThreads } = run;
  const choices = choicesFor(run);
  const facts = [
    agent,
    id,
    base ? `from ${base}` : 'in place',
    !run.work && durationOf(run, transcript),
    ...describeUsage(
      run.usage,
      ...tasks.map(({ usage }) => usage),
      isActive(run) ? transcript.usage : undefined,
    ),
    openThreads && `${openThreads} open ${openThreads === 1 ? 'thread' : 'threads'}`,
  ];
  const offered = choices.filter(name => LABELS[name]);
  // Once the agent has answered, it is the person's turn to read.
  const next = offered.find(name => name !== 'feedback' || run.obstacle || !areThreadsAnswered);
  const buttons = offered.map(name =>
    button(name, labelOf(name, run), name === next && needsPerson(run) && !isActive(run) ? 'primary' : ''),
  );
  const plan = transcript.plan.map(entry => html`<li>${mark(entry.status)}${entry.text}</li>`);
  return html`<header id="head">
      <h1>${run.title}</h1>
      <p class="muted"><span class="status ${needsPerson(run) && 'needs-person'}" role="status">${stateOf(run)}</span>
        ${facts.filter(Boolean).join(' · ')}${item && html` · ${button('item', item, 'link')}`}</p>
      <div class="actions" id="actions">${buttons}</div>
      ${noticeHtml(run)}
    </header>
    ${run.work && workHtml(tasks, run.warnings)}
    <section id="log" aria-label="What happened" tabindex="0">
      ${transcript.isCut && html`<p id="cut" class="muted">"vwb run log ${id}" shows more of what came before.</p>`}
      ${logHtml(run, transcript)}
      ${!run.prepared && isActive(run) && html`<p id="elsewhere" class="muted">It works where it was started, and shows its steps there.</p>`}
    </section>
    <aside id="side">${plan.length > 0 && html`<h2>Plan</h2><ul>${plan}</ul>`}${changesHtml(changes)}</aside>
    ${
      choices.includes('message') &&
      !isDecided(run) &&
      html`<form id="form"><textarea id="draft" rows="2" aria-label="Message to ${agent}" placeholder="Message to ${agent} (Ctrl+Enter sends it)"></textarea><button id="send">${isActive(run) ? 'Send After This Turn' : 'Send'}</button></form>`
    }`;
}
