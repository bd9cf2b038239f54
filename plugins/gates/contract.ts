import { html, token, type ActionCall, type Disposable, type Html, type Item } from '../../src/api';

export const CHECKS_PATH = '.vector/checks.yaml';

/** One run of a check. `changed`: the code was not the same at its end as at its start. */
export interface Evidence {
  check: string;
  status: 'passed' | 'failed' | 'timed-out' | 'changed';
  exitCode: number | null;
  command: string;
  /** A hash of the code's content. */
  code: string;
  /** ISO 8601. */
  at: string;
  seconds: number;
  by: string;
  for?: string;
}

/** `passed` holds only of the code and the command as they are now. `stale`: it ran only on others. */
export interface CheckState {
  name: string;
  state: Evidence['status'] | 'stale' | 'never' | 'running' | 'unknown';
  /** The state as a phrase, such as "passed on this code". */
  summary: string;
  command: string;
}

/** Error codes: `not-found`, `checks-config`, `busy`, `cancelled`, `untrusted`. */
export interface CheckService {
  /** For display: in the editor it may lag a change on disk by a moment. */
  stateOf(name: string): Promise<CheckState>;
  /** The end of its last output on this machine. */
  outputOf(name: string): Promise<string>;
  /** A click on a button of {@link renderCheck}. */
  handle(event: string, name: string, item: string | undefined, call: ActionCall): Promise<void>;
}

export const Checks = token<CheckService>('gates.checks');

/** Put this in `activateOn` to be started before a gate is checked. */
export const GATES_TOPIC = 'gates';

export interface GateNeed {
  /** As the gate spells it. */
  name: string;
  met: boolean;
  /** A phrase, such as "its checklist is ticked". */
  detail: string;
}

export interface GateRequirement {
  /** `PLUGIN.NAME`, as a gate's `require` lists it. */
  name: string;
  /** `item` is as it would be after the write. A check that throws is not met. */
  check(item: Item): Omit<GateNeed, 'name'> | Promise<Omit<GateNeed, 'name'>>;
}

export interface GateService {
  /** Pass the result to `ctx.own`. */
  addRequirement(requirement: GateRequirement): Disposable;
  /** What the item needs now, to take a status or a phase. None if no gate guards that. */
  needsOf(item: Item, statusOrPhase: string): Promise<GateNeed[]>;
  /** The checks that the project defines. */
  checks(): Promise<{ name: string; command: string }[]>;
}

export const Gates = token<GateService>('gates');

/** How an item came by its gated status. */
export interface Proof {
  at: string;
  by: string;
  met: string[];
  /** Its checks passed on other code than there is now, and have not passed on this. */
  isStale: boolean;
  override?: { reason: string; missing: string[] };
}

export const GateRecords = token<{
  /** For those of the items whose present status has a valid record. */
  proofsOf(items: readonly Item[]): Promise<Map<Item, Proof>>;
}>('gates.records');

export function renderMark(tone: 'met' | 'failed' | 'open'): Html {
  const label = { met: 'Met', failed: 'Failed', open: 'Not met' }[tone];
  return html`<span class="gate-mark ${tone}" role="img" aria-label="${label}"></span>`;
}

export function renderCheck({ name, state, summary, command }: CheckState, label = name): Html {
  const hasRun = ['passed', 'failed', 'timed-out', 'changed'].includes(state);
  const tone = state === 'passed' ? 'met' : hasRun ? 'failed' : 'open';
  // A label may be a plural, which no verb of ours would fit.
  const said = summary.replace(/^(has|is) /, '');
  // Run keeps its place and is never `disabled`, so that it keeps the keyboard's focus.
  const button = (event: string, text: string, hint: string): Html =>
    html`<button type="button" class="secondary" data-event="${event}" data-value="${name}" data-hover="${hint}" ${state === 'running' && html`aria-disabled="true"`}>${text}</button>`;
  return html`<div class="gate-row" role="status">${renderMark(tone)}<span><strong>${label}</strong> ${said}</span>${button('run', 'Run', command)}${hasRun && button('output', 'Output', 'The end of its last output on this machine')}</div>`;
}
