import type { HeadlessResult } from '../../agent-launcher/contract';

/** Ends a task. `output` goes into its report. */
export class TaskFailure extends Error {
  constructor(
    message: string,
    readonly output?: string,
  ) {
    super(message);
  }
}

export function describeEnd(
  subject: string,
  {
    outcome,
    reason,
    exitCode,
    stderr = '',
  }: Pick<HeadlessResult, 'outcome' | 'reason'> & Partial<HeadlessResult>,
  seconds: number,
): string {
  if (outcome === 'timed-out') return `${subject} was stopped at its time limit of ${seconds} s.`;
  if (reason) return reason.replace(/^The agent\b/, subject);
  const lastWords = stderr.trim().split('\n').at(-1)?.slice(0, 300);
  const end = exitCode === undefined ? 'was ended by a signal' : `ended with exit code ${exitCode}`;
  return `${subject} ${end}${lastWords ? `: ${lastWords}` : '.'}`;
}
