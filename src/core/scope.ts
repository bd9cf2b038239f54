import type { Disposable, Teardown } from '../api';

/** Owns teardowns and undoes them, last first. One that fails does not stop the rest. */
export class Scope {
  private readonly teardowns = new Set<Teardown>();
  private readonly controller = new AbortController();

  constructor(private readonly onError: (error: unknown) => void) {}

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  own<T extends Teardown>(teardown: T): T {
    if (this.signal.aborted) void this.undo(teardown);
    else this.teardowns.add(teardown);
    return teardown;
  }

  /** Like `own`, for a registration that its maker may end early: the scope then forgets it. */
  lend(registration: Disposable): Disposable {
    this.own(registration);
    return { dispose: () => this.teardowns.delete(registration) && registration.dispose() };
  }

  async dispose(): Promise<void> {
    this.controller.abort();
    const teardowns = [...this.teardowns].reverse();
    this.teardowns.clear();
    await Promise.all(teardowns.map(teardown => this.undo(teardown)));
  }

  private async undo(teardown: Teardown): Promise<void> {
    try {
      if (typeof teardown === 'function') await teardown();
      else if ('dispose' in teardown) await teardown.dispose();
      else teardown.unsubscribe();
    } catch (error) {
      this.onError(error);
    }
  }
}
