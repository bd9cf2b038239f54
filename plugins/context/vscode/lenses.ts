import { auditTime, merge } from 'rxjs';
import { lineOfSymbol, type PluginContext } from '../../../src/api';
import type { Lens, LensSource } from '../../codelens/contract';
import { Git } from '../../git/contract';
import type { Entry } from '../ranking';
import { ContextToken } from '../service';
import { groupsOf } from './groups';

const REFRESH_MS = 500;

function summaryOf(entries: readonly Entry[]): string {
  return groupsOf(entries)
    .map(({ one, many, entries: { length } }) => `${length} ${length === 1 ? one : many}`)
    .join(', ');
}

/** One lens for the file, and one on each symbol that a document or a task cites. */
export function whyLenses(ctx: PluginContext, show: (path: string) => unknown): LensSource {
  return {
    changed$: merge(ctx.events.items$, ctx.useOptional(Git)?.changed$ ?? []).pipe(auditTime(REFRESH_MS)),
    async lenses({ path, text }) {
      if ((await ctx.catalog.at(path)).length > 0) return [];
      const { entries } = await ctx.use(ContextToken).gather({ path }, { recall: false });
      // Threads and memories have lenses of their own, and a note alone does not say why a file is here.
      const governed = entries.filter(({ item }) => item.role !== 'thread' && item.role !== 'note');
      if (governed.length === 0) return [];
      const onSymbols = governed.flatMap(({ item, symbol, why }): Lens[] => {
        const line = symbol && lineOfSymbol(text, symbol);
        const title = `$(book) ${item.title.slice(0, 60).replaceAll('$(', '\\$(')}`;
        return line ? [{ line, title, tooltip: `${item.id} ${why}`, run: () => ctx.catalog.open(item) }] : [];
      });
      return [
        { line: 1, title: `Why is this here? ${summaryOf(entries)}`, run: () => show(path) },
        ...onSymbols,
      ];
    },
  };
}
