import { Subject } from 'rxjs';
import type { Problem } from '../api';

export class ProblemStore {
  readonly changed$ = new Subject<void>();
  private readonly byOwner = new Map<unknown, readonly Problem[]>();

  set(owner: unknown, problems: readonly Problem[]): void {
    if (problems.length > 0) this.byOwner.set(owner, problems);
    else if (!this.byOwner.delete(owner)) return;
    this.changed$.next();
  }

  all(): Problem[] {
    return [...this.byOwner.values()].flat();
  }
}
