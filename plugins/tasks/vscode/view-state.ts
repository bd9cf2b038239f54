import { BehaviorSubject, NEVER, auditTime, filter, map, merge, share, tap, type Observable } from 'rxjs';
import { Editor, messageOf, touches, type PluginContext } from '../../../src/api';
import { describeOpenRuns, type RunRecords } from '../../run-records/contract';
import type { Task } from '../contract';
import { filterTasks, type TaskFilter } from '../model/filter';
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
  /** Why no task could be loaded. */
  failure?: unknown;
}

/** What the trees, the board and the search view share. The filter and the sort mode outlive the window. */
export class ViewState {
  readonly filter$: BehaviorSubject<TaskFilter>;
  readonly sort$: BehaviorSubject<SortMode>;
  /** Anything that the views show may have changed. */
  readonly changed$: Observable<unknown>;
  /** A phrase about each task's open runs, by its key. */
  runs: ReadonlyMap<string, string>;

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
    this.changed$ = merge(
      runs$,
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

  remembered<Value>(key: string, initial: Value): BehaviorSubject<Value> {
    const { state } = this.ctx.use(Editor);
    const value$ = new BehaviorSubject(state.get<Value>(key) ?? initial);
    this.ctx.own(value$.subscribe(value => void state.update(key, value)));
    return value$;
  }
}
