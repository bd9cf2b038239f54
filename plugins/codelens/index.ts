import { Subject } from 'rxjs';
import { definePlugin, messageOf } from '../../src/api';
import { CodeLenses, type Lens, type LensFile, type LensSource } from './contract';

export default definePlugin({
  activate({ provide, demand, log }) {
    const sources = new Set<LensSource>();
    const changed$ = new Subject<void>();

    async function ask(source: LensSource, file: LensFile): Promise<Lens[]> {
      try {
        return [...(await source.lenses(file))];
      } catch (error) {
        log.warn(`A source of lenses failed on ${file.path}: ${messageOf(error)}`);
        return [];
      }
    }

    provide(CodeLenses, {
      changed$,
      addSource(source) {
        const following = source.changed$?.subscribe(() => changed$.next());
        sources.add(source);
        changed$.next();
        return {
          dispose() {
            following?.unsubscribe();
            if (sources.delete(source)) changed$.next();
          },
        };
      },
      async lensesOf(file) {
        await demand('codelens');
        return (await Promise.all([...sources].map(source => ask(source, file)))).flat();
      },
    });
  },
});
