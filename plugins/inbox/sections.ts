import { BehaviorSubject, combineLatest, map, of, startWith, switchMap, type Observable } from 'rxjs';
import { token, type Disposable } from '../../src/api';
import type { InboxContent, InboxService } from './contract';

export class Sections implements InboxService {
  private readonly added$ = new BehaviorSubject<{ order: number; content$: Observable<InboxContent> }[]>([]);

  readonly content$: Observable<Required<InboxContent>> = this.added$.pipe(
    switchMap(added =>
      added.length > 0
        ? combineLatest(added.map(({ content$ }) => content$.pipe(startWith<InboxContent>({ rows: [] }))))
        : of([]),
    ),
    map(contents => ({
      rows: contents.flatMap(({ rows }) => rows),
      history: contents.flatMap(({ history = [] }) => history),
      urgent: contents.reduce((sum, { urgent = 0 }) => sum + urgent, 0),
    })),
  );

  add(order: number, content$: Observable<InboxContent>): Disposable {
    const section = { order, content$ };
    this.added$.next([...this.added$.value, section].sort((a, b) => a.order - b.order));
    return { dispose: () => this.added$.next(this.added$.value.filter(other => other !== section)) };
  }
}

export const SectionsToken = token<Sections>('inbox');
