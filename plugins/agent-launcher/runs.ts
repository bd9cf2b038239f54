import { randomUUID } from 'node:crypto';
import { Subject } from 'rxjs';
import type { AgentRun, RunEvent, TurnResult } from './contract';

/** The agents that are at work. */
export class Runs {
  readonly events$ = new Subject<RunEvent>();
  private readonly active = new Map<string, { run: AgentRun; reveal?(): void }>();

  start({ agent, mode, title, subject, origin }: Omit<AgentRun, 'id'>, reveal?: () => void): AgentRun {
    const run = { id: randomUUID(), agent, mode, title, subject, origin };
    this.active.set(run.id, { run, reveal });
    this.events$.next({ type: 'started', run });
    return run;
  }

  end(run: AgentRun, exitCode: number | undefined, result?: TurnResult): void {
    this.active.delete(run.id);
    this.events$.next({ type: 'ended', run, exitCode, result });
  }

  list(): AgentRun[] {
    return [...this.active.values()].map(({ run }) => run);
  }

  reveal(id: string): void {
    this.active.get(id)?.reveal?.();
  }

  dispose(): void {
    this.events$.complete();
  }
}
