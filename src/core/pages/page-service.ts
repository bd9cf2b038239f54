import {
  auditTime,
  defer,
  endWith,
  finalize,
  from,
  map,
  merge,
  mergeAll,
  switchMap,
  takeUntil,
  timer,
  type Observable,
} from 'rxjs';
import { inject, injectable } from '../di';
import { WorkbenchError, type ActionCall, type Fields } from '../../api';
import { LiveData, LiveLoader } from './live-data';
import { PagePainter, type ImageUrls, type PaintedPage } from './page-painter';
import { PageParser, type PageRequest } from './page-parser';

/** How long a page waits for live data before it shows what it has, and how often it then catches up. */
const TIMEOUT_MS = 30;
const CATCH_UP_MS = 100;

/** All that a page may say about a click: which block, and what the fields hold. */
export interface BlockMessage {
  blockId: string;
  name: string;
  values: Fields;
  /** By block id. */
  fields: Record<string, Fields>;
}

@injectable()
export class PageService {
  constructor(
    @inject(PageParser) private readonly parser: PageParser,
    @inject(LiveLoader) private readonly loader: LiveLoader,
  ) {}

  /** Waits for all live data. */
  async render(request: PageRequest): Promise<PaintedPage> {
    const parsed = await this.parser.parse(request);
    const live = new LiveData();
    await Promise.all(this.loader.start(parsed, live));
    return new PagePainter(parsed, live).paint();
  }

  /** Emits early drafts while data is slow, then the finished page. Pass the same `live` each time to avoid flicker. */
  renderProgressively(request: PageRequest, live: LiveData, imageUrls: ImageUrls): Observable<PaintedPage> {
    return defer(() => this.parser.parse(request)).pipe(
      switchMap(parsed => {
        const superseded = new AbortController();
        const loads = this.loader.start(parsed, live, superseded.signal);
        const painter = new PagePainter(parsed, live, imageUrls);
        return merge(timer(TIMEOUT_MS), from(loads).pipe(mergeAll(), auditTime(CATCH_UP_MS))).pipe(
          takeUntil(Promise.all(loads)),
          endWith(undefined),
          map(() => painter.paint()),
          finalize(() => superseded.abort()),
        );
      }),
    );
  }

  /** Reads the block from the file again, so a page cannot make up what a button does. */
  async handle(request: PageRequest, message: BlockMessage, call: ActionCall): Promise<unknown> {
    const { blocks } = await this.parser.parse(request);
    const { context, parsed } = blocks.find(block => block.context.id === message.blockId) ?? {};
    if (!context || parsed?.state !== 'ready') {
      throw new WorkbenchError(
        'stale-block',
        'This block changed or went away since it was shown. Look again, then retry.',
      );
    }
    const form: Fields = {};
    for (const { context: other, parsed: block } of blocks) {
      if (block.state === 'ready')
        Object.assign(form, block.renderer.fields?.(block.data, message.fields[other.id] ?? {}));
    }
    return parsed.renderer.handle?.(parsed.data, {
      name: message.name,
      values: message.values,
      form,
      block: context,
      call,
    });
  }
}
