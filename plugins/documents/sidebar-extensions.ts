import { Subject } from 'rxjs';
import { token, type Disposable } from '../../src/api';
import type { SidebarDecorator, SidebarRoots, SidebarService } from './contract';

export const SidebarToken = token<SidebarExtensions>('documents.sidebar-extensions');

/** What other plugins have added to the sidebar. */
export class SidebarExtensions implements SidebarService {
  readonly roots = new Set<SidebarRoots>();
  readonly decorators = new Set<SidebarDecorator>();
  readonly changed$ = new Subject<void>();

  addRoots(roots: SidebarRoots): Disposable {
    return this.add(this.roots, roots);
  }

  addDecorator(decorator: SidebarDecorator): Disposable {
    return this.add(this.decorators, decorator);
  }

  private add<T extends SidebarRoots | SidebarDecorator>(set: Set<T>, entry: T): Disposable {
    const following = entry.changed$?.subscribe(() => this.changed$.next());
    set.add(entry);
    this.changed$.next();
    return {
      dispose: () => {
        following?.unsubscribe();
        if (set.delete(entry)) this.changed$.next();
      },
    };
  }
}
