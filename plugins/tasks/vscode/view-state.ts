import {
  BehaviorSubject,
  NEVER,
  auditTime,
  filter,
  map,
  merge,
  share,
  startWith,
  switchMap,
  tap,
  type Observable,
} from 'rxjs';
import { Editor, messageOf, touches, type Item, type ItemGraph, type PluginContext } from '../../../src/api';
import { describeOpenRuns, type RunRecords } from '../../run-records/contract';
import type { Task } from '../contract';
import { isOtherTask, otherTasks, type OtherTask } from '../model/cards';
import { describeFilter, filterTasks, type TaskFilter } from '../model/filter';
import { TaskGraph } from '../model/graph';
import type { SortMode } from '../model/sorting';
import type { TaskService } from '../service';
import { CONFIG_PATH, configFrom, type TaskConfig } from '../store/config';

const SETTLE_MS = 40;

export interface Snapshot {
  graph: TaskGraph;
  config: TaskConfig;
  /** What the filter lets through. With a text, the best match comes first. */
  matches: Task[];
  /** The tasks of other kinds: all of them, and those that the filter lets through. */
  others?: { all: OtherTask[]; matches: OtherTask[]; graph: ItemGraph };
  /** Why no task could be loaded. */
  failure?: unknown;
}

const versionOf = (items: readonly Item[]): string =>
  items.map(({ key, path, status, revision }) => `${key} ${path} ${status} ${revision}`).join();

/** What the trees, the board and the search view share. The filter and the sort mode outlive the window. */
export class ViewState {
  readonly filter$: BehaviorSubject<TaskFilter>;
  readonly sort$: BehaviorSubject<SortMode>;
  /** Anything that the views show may have changed. */
  readonly changed$: Observable<unknown>;
  /** A phrase about each task's open runs, by its key. */
  runs: ReadonlyMap<string, string>;
  /** The tasks of other kinds. They follow later, so that the task folder need not wait for the whole index. */
  others: readonly Item[] = [];

  constructor(
    private readonly ctx: PluginContext<unknown>,
    private readonly service: TaskService,
    records?: RunRecords,
  ) {
    this.filter$ = this.remembered<TaskFilter>('tasks.filter', {});
    this.sort$ = this.remembered<SortMode>('tasks.sort', 'status-priority-type-title');
    this.runs = describeOpenRuns(records?.list());
    const runs$ = (records?.changed$ ?? NEVER).pipe(
      map(() => describeOpenRuns(records?.list())),
      filter(runs => String([...runs]) !== String([...this.runs])),
      tap(runs => (this.runs = runs)),
    );
    const others$ = ctx.events.items$.pipe(
      filter(({ kind }) => kind !== 'task'),
      startWith(undefined),
      auditTime(SETTLE_MS),
      switchMap(() => ctx.catalog.list().catch(() => [])),
      map(items => items.filter(isOtherTask)),
      // A redraw loses a click or a drop, so other changes cause none.
      filter(items => versionOf(items) !== versionOf(this.others)),
      tap(items => (this.others = items)),
    );
    this.changed$ = merge(
      runs$,
      others$,
      ctx.events.items$.pipe(filter(({ kind }) => kind === 'task')),
      ctx.events.files$.pipe(filter(change => touches(change, CONFIG_PATH))),
      this.filter$,
      this.sort$,
    ).pipe(auditTime(SETTLE_MS), share());
  }

  async snapshot(wanted = this.filter$.value): Promise<Snapshot> {
    try {
      const [config, graph] = [await this.service.folder.config(), await this.service.relations()];
      return {
        config,
        graph,
        matches: await this.service.search.rank(filterTasks(graph, wanted), wanted.text ?? ''),
        others: await this.othersFor(config, wanted),
      };
    } catch (failure) {
      this.ctx.log.debug(messageOf(failure));
      return {
        failure,
        matches: [],
        config: configFrom({}, this.ctx.project.root),
        graph: new TaskGraph([], ''),
      };
    }
  }

  /** The task of another kind that a row or a result names. A second one with the same key goes by its path. */
  otherAt(row: unknown): Item | undefined {
    return this.others.find(({ key, path }) => key === row || path === row);
  }

  async open(row: string, options: { preserveFocus: boolean }): Promise<void> {
    const other = this.otherAt(row);
    await (other ? this.ctx.catalog.open(other, options) : this.ctx.ui.openPage(row, options));
  }

  remembered<Value>(key: string, initial: Value): BehaviorSubject<Value> {
    const { state } = this.ctx.use(Editor);
    const value$ = new BehaviorSubject(state.get<Value>(key) ?? initial);
    this.ctx.own(value$.subscribe(value => void state.update(key, value)));
    return value$;
  }

  private async othersFor(config: TaskConfig, wanted: TaskFilter): Promise<Snapshot['others']> {
    if (this.others.length === 0) return undefined;
    const graph = await this.ctx.catalog.graph();
    const all = otherTasks(this.others, config, graph);
    return {
      all,
      graph,
      matches: describeFilter(wanted) ? otherTasks(this.others, config, graph, wanted) : all,
    };
  }
}
