import { Subject, filter, merge, type Observable } from 'rxjs';
import { WorkbenchError, token, type SourceHandle } from '../../src/api';
import { SearchIndex } from '../search-index/contract';
import { checked, projectPath } from './checks';
import { MEMORY_FOLDER, MEMORY_KIND } from './contract';
import type {
  Hit,
  Memory,
  MemoryChanges,
  MemoryDetails,
  MemoryService,
  NewMemory,
  Pattern,
  Rating,
  RecallOptions,
  Remembered,
  WriteOptions,
} from './contract';
import type { DaemonLink } from './daemon/link';
import type { DaemonStore } from './daemon/store';
import { draftOf } from './draft';
import type { EmbeddedStore } from './embedded/store';
import { idOf } from './format';
import type { Context, Store } from './store';

const DEFAULT_LIMIT = 10;

/** Projects that pass validation may hold any notes in subfolders. */
const isLenient = (path: string): boolean => path.includes('/', MEMORY_FOLDER.length + 1);

/** The one contract over the project's store. The store's code loads on first use. */
export class Service implements MemoryService {
  readonly changed$: Observable<unknown>;
  /** One person's choices for lenses, which the editor part keeps current. */
  hints = { enabled: true, minSalience: 0 };
  /** Set by the editor part, to hand over its token and address before the first request. */
  prepareDaemon: ((daemon: DaemonLink) => Promise<void>) | undefined;
  private readonly touched$ = new Subject<void>();
  private readonly daemonChanged$ = new Subject<void>();
  private readonly source: SourceHandle<Memory>;
  private embeddedStore: Promise<EmbeddedStore> | undefined;
  private daemonStore: Promise<DaemonStore> | undefined;

  constructor(private readonly ctx: Context) {
    const kind = MEMORY_KIND;
    this.changed$ = merge(ctx.events.items$.pipe(filter(change => change.kind === kind)), this.touched$);
    this.source = ctx.catalog.addSource<Memory>(
      ctx.settings.store === 'embedded'
        ? { kind, folder: MEMORY_FOLDER, pattern: '**/*.md', idOf, isLenient }
        : {
            kind,
            list: async () =>
              (await this.list()).map(memory => ({ ...draftOf(memory), text: memory.content })),
            // Only the editor listens to the daemon. Elsewhere the catalog asks each time.
            changed$: ctx.project.host === 'editor' ? this.daemonChanged$ : undefined,
          },
    );
  }

  /** Undefined when the project uses the other store. */
  embedded(): Promise<EmbeddedStore> | undefined {
    return this.ctx.settings.store === 'embedded' ? (this.store() as Promise<EmbeddedStore>) : undefined;
  }

  daemon(): Promise<DaemonLink> | undefined {
    return this.ctx.settings.store === 'mnemonic'
      ? (this.store() as Promise<DaemonStore>).then(({ link }) => link)
      : undefined;
  }

  async requireDaemon(): Promise<DaemonLink> {
    const daemon = await this.daemon();
    if (daemon) return daemon;
    throw new WorkbenchError('unsupported', 'This project keeps its memories in files, and needs no daemon.');
  }

  async isUsed(): Promise<boolean> {
    return this.ctx.settings.store !== 'embedded' || (await this.source.paths()).length > 0;
  }

  /** Says that answers may differ although no memory changed. */
  touch(): void {
    this.touched$.next();
  }

  async remember(given: NewMemory, options?: WriteOptions): Promise<Remembered> {
    const memory = checked(this.ctx.files, given, options);
    const active = (await this.source.items()).filter(({ data }) => data.state !== 'archived');
    const duplicates = await this.ctx
      .use(SearchIndex)
      .duplicatesOf({ title: '', text: memory.content }, active);
    const similar = duplicates.map(({ id, title }) => ({ id, summary: title }));
    return { ...(await (await this.store()).add(memory)), similar };
  }

  async recall(query: string, { limit = DEFAULT_LIMIT, ...options }: RecallOptions = {}): Promise<Hit[]> {
    return /[\p{L}\p{N}]/u.test(query) ? (await this.store()).recall(query, { ...options, limit }) : [];
  }

  async forFile(path: string, options: RecallOptions = {}): Promise<Hit[]> {
    return (await this.store()).forFile(projectPath(this.ctx.files, path), options);
  }

  async get(id: string): Promise<Memory> {
    return (await this.store()).get(id);
  }

  async list(options?: RecallOptions): Promise<readonly Memory[]> {
    return (await this.store()).list(options);
  }

  async details(id: string): Promise<MemoryDetails> {
    return (await this.store()).details(id);
  }

  async amend(id: string, changes: MemoryChanges, options?: WriteOptions): Promise<Memory> {
    return (await this.store()).amend(id, checked(this.ctx.files, changes, options));
  }

  async archive(id: string): Promise<Memory> {
    return (await this.store()).archive(id);
  }

  async restore(id: string): Promise<Memory> {
    return (await this.store()).restore(id);
  }

  async rate(id: string, rating: Rating): Promise<void> {
    await (await this.store()).rate(id, rating);
    this.touch();
  }

  async patterns(): Promise<Pattern[]> {
    return (await this.store()).patterns();
  }

  private store(): Promise<Store> {
    return this.ctx.settings.store === 'embedded'
      ? (this.embeddedStore ??= import('./embedded/store').then(
          module => new module.EmbeddedStore(this.ctx, this.source),
        ))
      : (this.daemonStore ??= this.connect());
  }

  private async connect(): Promise<DaemonStore> {
    const [{ DaemonLink }, { DaemonStore }] = await Promise.all([
      import('./daemon/link'),
      import('./daemon/store'),
    ]);
    const link = new DaemonLink(this.ctx, this.daemonChanged$);
    await this.prepareDaemon?.(link);
    return new DaemonStore(this.ctx, link);
  }
}

export const TheService = token<Service>('memory.service');
