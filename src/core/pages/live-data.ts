import { defer, firstValueFrom, throwError, timeout } from 'rxjs';
import { inject, injectable } from '../di';
import { findAnchor, messageOf, type Outline, type ResolvedLink } from '../../api';
import { Links } from '../catalog/links';
import { FileService } from '../files/file-service';
import { outlineOf } from '../markdown/lazy';
import { targetOfHref } from '../markdown/structure';
import type { ParsedPage } from './page-parser';

const LOAD_LIMIT_MS = 60_000;

export interface LinkState extends ResolvedLink {
  lacksAnchor?: boolean;
}

/** What a page needs besides its text. A key that is absent is still loading. */
export class LiveData {
  /** Null for a broken link. */
  readonly links = new Map<string, LinkState | null>();
  /** Absolute paths; null for an image that is missing or outside the project. */
  readonly images = new Map<string, string | null>();
  readonly blocks = new Map<string, { value?: unknown; error?: string }>();
}

function retain(map: Map<string, unknown>, keys: ReadonlySet<string>): void {
  for (const key of map.keys()) if (!keys.has(key)) map.delete(key);
}

@injectable()
export class LiveLoader {
  constructor(
    @inject(Links) private readonly links: Links,
    @inject(FileService) private readonly files: FileService,
  ) {}

  /** Starts loading into `live`, whose old values stand meanwhile. The promises never reject. */
  start(parsed: ParsedPage, live: LiveData, signal?: AbortSignal): Promise<void>[] {
    const { page, structure, blocks } = parsed;
    const targets = new Set(structure.links.map(({ target }) => target));
    const { images } = structure;
    retain(live.links, targets);
    retain(live.images, images);
    retain(live.blocks, new Set(blocks.map(({ context }) => context.id)));

    const store = async <T>(map: Map<string, T>, key: string, loading: Promise<T>): Promise<void> => {
      const value = await loading;
      if (!signal?.aborted) map.set(key, value);
    };
    const anchors = new Map([[page.path, Promise.resolve<Outline>(structure)]]);
    return [
      ...[...targets].map(target =>
        store(
          live.links,
          target,
          this.link(target, page.path, anchors).catch(() => null),
        ),
      ),
      ...[...images].map(src =>
        store(
          live.images,
          src,
          this.image(src, page.path).catch(() => null),
        ),
      ),
      ...blocks.flatMap(({ context, parsed: block }) => {
        if (block.state !== 'ready' || !block.renderer.load) return [];
        const late = throwError(() => new Error(`Loading took over ${LOAD_LIMIT_MS / 1000} s.`));
        const load$ = defer(async () => block.renderer.load?.(block.data, context));
        const loading = firstValueFrom(load$.pipe(timeout({ first: LOAD_LIMIT_MS, with: () => late })));
        const outcome = loading.then(
          value => ({ value }),
          error => ({ error: messageOf(error) }),
        );
        return [store(live.blocks, context.id, outcome)];
      }),
    ];
  }

  private async link(
    target: string,
    from: string,
    anchors: Map<string, Promise<Outline>>,
  ): Promise<LinkState | null> {
    const link = await this.links.resolve(target, from);
    if (!link?.anchor || !link.path.endsWith('.md')) return link ?? null;
    if (!anchors.has(link.path))
      anchors.set(link.path, this.files.read(link.path, { unsaved: true }).then(outlineOf));
    const found = findAnchor((await anchors.get(link.path)) ?? { headings: [] }, link.anchor);
    return found ? { ...link, anchor: found.anchor } : { ...link, lacksAnchor: true };
  }

  private async image(src: string, from: string): Promise<string | null> {
    const link = await this.links.resolve(targetOfHref(src), from);
    return link ? this.files.absolute(link.path) : null;
  }
}
