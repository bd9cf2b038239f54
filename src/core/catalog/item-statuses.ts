import {
  WorkbenchError,
  statusNamed,
  type FileEdit,
  type Item,
  type Status,
  type StatusSet,
} from '../../api';
import { inject, injectable } from '../di';
import { FileService } from '../files/file-service';
import { ItemCatalog } from './item-catalog';
import { Moves } from './moves';
import { statusesFor } from './parse-file';

/** Reads and writes statuses through whichever source holds an item. */
@injectable()
export class ItemStatuses {
  constructor(
    @inject(ItemCatalog) private readonly catalog: ItemCatalog,
    @inject(FileService) private readonly files: FileService,
    @inject(Moves) private readonly moves: Moves,
  ) {}

  async sets(): Promise<(StatusSet & { kind: string })[]> {
    const sources = await this.catalog.sourcesOf();
    return sources.flatMap(({ kind, statuses }) => statuses?.().map(set => ({ ...set, kind })) ?? []);
  }

  async of(item: Item): Promise<readonly Status[]> {
    return statusesFor((await this.catalog.sourceOf(item))?.statuses?.() ?? [], item);
  }

  async set(item: Item, wanted: string): Promise<Item> {
    const { key, id, path } = item;
    const [source, statuses] = [await this.catalog.sourceOf(item), await this.of(item)];
    const withStatus = source && 'folder' in source ? source.withStatus : undefined;
    if (statuses.length === 0 || !(source?.setStatus ?? withStatus))
      throw new WorkbenchError('no-status', `${id} has no status that can be changed here.`);
    // To ask for the phase that it is in already changes nothing.
    const isInPhase = item.phase === wanted && !statuses.some(({ name }) => name === wanted);
    if (isInPhase) return item;
    const status = statusNamed(statuses, wanted);
    const moveTo = source && 'folder' in source ? source.pathWithStatus?.(item, status) : undefined;
    const change: FileEdit['change'] = async text => {
      // Its lines may have moved since the catalog read it.
      const current = text === undefined ? [] : await this.catalog.parse(path, text);
      const [same, ...twins] = current.filter(other => other.key === key);
      if (!same || text === undefined)
        throw new WorkbenchError('not-found', `${id} is no longer here.`, { path });
      if (twins.length > 0)
        throw new WorkbenchError('ambiguous', `Several items here have the id ${id}. Give each its own.`, {
          path,
        });
      return withStatus?.(text, same, status);
    };
    if (source?.setStatus) await source.setStatus(item, status);
    else await this.files.edit(await this.moves.follow([{ path, moveTo, change }]));
    const now = await this.catalog.find(key);
    return now.find(other => other.path === (moveTo ?? path)) ?? now[0] ?? item;
  }
}
