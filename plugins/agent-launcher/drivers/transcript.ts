import { stripVTControlCharacters } from 'node:util';
import { isRecord } from '../../../src/api';
import type { Step, Turn, TurnResult, Usage } from '../contract';

const TITLE_LENGTH = 500;
const REASON_LENGTH = 400;
const OPEN_STEPS = 1000;

/** Agents' output has no schema that we can rely on, so it is read through these. */
export const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const recordsOf = (value: unknown): Record<string, unknown>[] =>
  Array.isArray(value) ? value.map(recordOf) : [];
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
export const numberOf = (value: unknown): number | undefined =>
  typeof value === 'number' ? value : undefined;

const oneLine = (text: string): string => stripVTControlCharacters(text).replace(/\s+/g, ' ').trim();

export function refusalOf(what: string): string {
  return `The agent was refused permission for: ${oneLine(what).slice(0, REASON_LENGTH)}`;
}

/** Passes on what a driver sees of a turn, and decides its outcome. It keeps a bounded amount. */
export class Transcript {
  private message = '';
  private isCut = false;
  private errors = '';
  private failure: string | undefined;
  private refusal: string | undefined;
  private conversation: string | undefined;
  private usage: Usage | undefined;
  private readonly openSteps = new Map<string, Step>();

  constructor(private readonly turn: Turn) {}

  /** Adds to the current message. */
  say(text: string): void {
    if (!text) return;
    const limit = this.turn.maxOutputBytes;
    if (!this.message) this.isCut = false;
    this.message += text;
    if (this.message.length > 2 * limit) [this.message, this.isCut] = [this.message.slice(-limit), true];
    this.turn.onEvent({ type: 'message', text });
  }

  /** Starts a message, so that an earlier one is not the answer. */
  startMessage(): void {
    if (this.message) this.turn.onEvent({ type: 'message', text: '\n\n' });
    this.message = '';
  }

  /** Fields that are left out keep their earlier value. */
  step(id: string, change: Partial<Omit<Step, 'id'>>): Step {
    const earlier = this.openSteps.get(id);
    // What was said before a tool call is narration.
    if (!earlier) this.message = '';
    const step: Step = {
      id,
      kind: change.kind ?? earlier?.kind ?? 'other',
      title: (change.title || earlier?.title || 'A tool').slice(0, TITLE_LENGTH),
      status: change.status ?? earlier?.status ?? 'running',
      paths: change.paths?.length ? change.paths : (earlier?.paths ?? []),
    };
    if (step.status !== 'running') this.openSteps.delete(id);
    else if (earlier || this.openSteps.size < OPEN_STEPS) this.openSteps.set(id, step);
    this.turn.onEvent({ type: 'step', ...step });
    return step;
  }

  plan(entries: { text: string; status: unknown }[]): void {
    this.turn.onEvent({
      type: 'plan',
      entries: entries.map(({ text, status }) => ({
        text,
        status: status === 'completed' || status === 'in_progress' ? status : 'pending',
      })),
    });
  }

  count(usage: Usage): void {
    const known = Object.entries(usage).filter(([, value]) => value !== undefined);
    if (known.length === 0) return;
    this.usage = { ...this.usage, ...Object.fromEntries(known) };
    this.turn.onEvent({ type: 'usage', usage: this.usage });
  }

  identify(id: string): void {
    if (!id || id === this.conversation) return;
    this.conversation = id;
    this.turn.onEvent({ type: 'conversation', id });
  }

  output(stream: 'stdout' | 'stderr', text: string): void {
    if (stream === 'stderr') this.errors = (this.errors + text).slice(-4 * REASON_LENGTH);
    this.turn.onEvent({ type: 'output', stream, text });
  }

  /** The first cause is kept, since later ones tend to follow from it. */
  fail(reason: string): void {
    this.failure ??= oneLine(reason).slice(0, REASON_LENGTH);
  }

  /** The program ended before its work did. Its last line of errors usually says why. */
  failAtExit(exitCode: number | undefined): void {
    const end = exitCode === undefined ? 'was ended by a signal' : `ended with exit code ${exitCode}`;
    const lines = stripVTControlCharacters(this.errors).trim().split('\n');
    const cause = lines.findLast(line => /error/i.test(line)) ?? lines.at(-1);
    this.fail(`The agent ${end}${cause ? `: ${cause}` : '.'}`);
  }

  refuse(what: string): void {
    this.refusal ??= refusalOf(what);
  }

  result(exitCode?: number): TurnResult {
    const whole = Buffer.from(stripVTControlCharacters(this.message).trim());
    const kept = String(whole.subarray(-this.turn.maxOutputBytes));
    const truncated = whole.length > (this.isCut ? 0 : this.turn.maxOutputBytes);
    // The cut may fall inside a character.
    const answer = truncated ? kept.replace(/^\uFFFD+/, '') : kept;
    const reason =
      this.failure ?? this.refusal ?? (answer ? undefined : 'The agent ended without an answer.');
    const { conversation, usage } = this;
    return {
      outcome: reason ? 'failed' : 'completed',
      reason,
      answer,
      truncated,
      conversation,
      usage,
      exitCode,
    };
  }
}
