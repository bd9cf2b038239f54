import { BehaviorSubject, Subject } from 'rxjs';
import { token, type Disposable, type Item } from '../../src/api';
import type { ItemMenuEntry, ViewPanel, ViewService, ViewTree } from './contract';

function add<Entry>(list$: BehaviorSubject<Entry[]>, entry: Entry): Disposable {
  list$.next([...list$.value, entry]);
  return { dispose: () => list$.next(list$.value.filter(other => other !== entry)) };
}

/** What other plugins have added, for the editor's part to show. */
export class ViewRegistry implements ViewService {
  readonly trees$ = new BehaviorSubject<ViewTree[]>([]);
  readonly panels$ = new BehaviorSubject<ViewPanel[]>([]);
  readonly entries$ = new BehaviorSubject<ItemMenuEntry[]>([]);
  readonly opened$ = new Subject<ViewPanel>();

  addTree(tree: ViewTree): Disposable {
    return add(this.trees$, tree);
  }

  addPanel(panel: ViewPanel): Disposable & { open(): void } {
    return { ...add(this.panels$, panel), open: () => this.opened$.next(panel) };
  }

  addMenuEntry(entry: ItemMenuEntry): Disposable {
    return add(this.entries$, entry);
  }

  entriesFor(item: Item | undefined): ItemMenuEntry[] {
    return item ? this.entries$.value.filter(entry => entry.appliesTo(item)) : [];
  }
}

export const ViewRegistryToken = token<ViewRegistry>('views');
