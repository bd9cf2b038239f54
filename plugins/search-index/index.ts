import { Subject } from 'rxjs';
import { WorkbenchError, definePlugin } from '../../src/api';
import { SearchIndex, type IndexStatus } from './contract';
import type { Service } from './service';

interface Input {
  semantic?: boolean;
  yes?: boolean;
  model?: string;
  noSemantic?: boolean;
}

export default definePlugin({
  activate(ctx) {
    // Every task and memory command starts this plugin, and few of them search.
    const progress$ = new Subject<string | undefined>();
    let loading: Promise<Service> | undefined;
    const service = (): Promise<Service> =>
      (loading ??= import('./service').then(module => new module.Service(ctx, progress$)));

    ctx.provide(SearchIndex, {
      rank: async (query, options) => (await service()).ranker.rank(query, options),
      search: async (query, options) => (await service()).ranker.search(query, options),
      duplicatesOf: async (draft, among) => (await service()).duplicatesOf(draft, among),
      usesMeaning: async () => (await service()).meaning.isOn(),
      shouldOfferMeaning: async () => (await service()).meaning.shouldOffer(),
      async switchMeaningOn(call) {
        const { meaning, upkeep } = await service();
        await meaning.switchOn({}, call);
        upkeep.request(true);
      },
      switchMeaningOff: async () => (await service()).meaning.switchOff(),
      progress$,
    });

    ctx.actions.handle<Input, IndexStatus>('index.update', {
      async run({ semantic, noSemantic, ...choice }, call) {
        const switchesOn = semantic === true || choice.model !== undefined;
        if (switchesOn && noSemantic)
          throw new WorkbenchError('invalid-input', '--no-semantic does not go with --semantic or --model.');
        const index = await service();
        if (noSemantic) await index.meaning.switchOff();
        if (switchesOn) await index.meaning.switchOn(choice, call);
        return index.complete(call);
      },
      onlyReads: () => true,
      format: ({ items, semantic }) =>
        `${items} ${items === 1 ? 'item is' : 'items are'} indexed by words${semantic ? ' and by meaning' : ''}.`,
    });
  },
});
