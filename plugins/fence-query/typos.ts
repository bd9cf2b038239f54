import { didYouMean, normalStatus, type Item, type PluginContext } from '../../src/api';
import { factOf, ofKinds, type Query } from './query';

export interface Typo {
  key: string;
  message: string;
}

const KEYS = ['type', 'status', 'priority', 'tag'] as const;

function valuesOf(item: Item, key: (typeof KEYS)[number]): string[] {
  return key === 'tag' ? item.tags : [key === 'status' ? (item.status ?? '') : factOf(item, key)];
}

/** Checks many queries. It collects the values in use once, and again when items have changed. */
export class TypoFinder {
  private readonly used = new Map<string, Promise<Set<string>>>();

  constructor(private readonly ctx: PluginContext) {
    ctx.own(ctx.events.items$.subscribe(() => this.used.clear()));
  }

  /** A value that nothing has is a typo only if it is close to one that exists. */
  async typosIn(query: Query): Promise<Typo[]> {
    const typos: Typo[] = [];
    for (const key of KEYS) {
      for (const value of [query[key] ?? []].flat().map(String).filter(Boolean)) {
        const used = await this.usedValues(query, key);
        if (used.has(normalStatus(value))) continue;
        const sets = key === 'type' || key === 'status' ? await this.ctx.catalog.statusSets() : [];
        const declared = sets.flatMap(({ type, statuses }) =>
          key === 'type' ? (type ?? []) : statuses.map(({ name }) => normalStatus(name)),
        );
        const hint = !declared.includes(normalStatus(value)) && didYouMean(value, [...used, ...declared]);
        if (hint) typos.push({ key, message: `No item has the ${key} "${value}".${hint}` });
      }
    }
    return typos;
  }

  private usedValues({ kind }: Query, key: (typeof KEYS)[number]): Promise<Set<string>> {
    const name = `${key} ${String(kind)}`;
    const values =
      this.used.get(name) ??
      ofKinds(this.ctx, kind).then(
        items => new Set(items.flatMap(item => valuesOf(item, key).filter(Boolean).map(normalStatus))),
      );
    this.used.set(name, values);
    return values;
  }
}
