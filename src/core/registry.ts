import { Subject } from 'rxjs';
import type { Disposable } from '../api';

/** Contributions in the order that they were made. */
export class Registry<T> {
  readonly changed$ = new Subject<void>();
  private readonly entries = new Set<{ value: T }>();

  add(value: T): Disposable {
    const entry = { value };
    this.entries.add(entry);
    this.changed$.next();
    return {
      dispose: () => {
        if (this.entries.delete(entry)) this.changed$.next();
      },
    };
  }

  all(): T[] {
    return [...this.entries].map(({ value }) => value);
  }
}
