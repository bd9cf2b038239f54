export interface Disposable {
  dispose(): unknown;
}

/** Anything that a plugin's scope can undo: a disposable, an rxjs subscription or a function. */
export type Teardown = Disposable | { unsubscribe(): void } | (() => unknown);
