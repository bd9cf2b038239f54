import type { Problem } from '../../src/api';
import type { Rule } from '../validation/contract';
import type { EmbeddedStore } from './embedded/store';
import type { Service } from './service';

/** Reports citations of files that git has seen renamed, and `--fix` rewrites them. */
export function movedFilesRule(service: Service): Rule {
  const store = async (): Promise<EmbeddedStore | undefined> =>
    (await service.isUsed()) ? service.embedded() : undefined;
  return {
    id: 'memory',
    async check() {
      const moves = await (await store())?.moved();
      if (!moves?.size) return [];
      return (await service.list()).flatMap(({ path = '', files }) =>
        files
          .filter(file => moves.has(file))
          .map((file): Problem => {
            const message = `${file} is now ${moves.get(file)}. "vwb validate --fix" updates the memory.`;
            return { path, line: 1, rule: 'memory-moved-file', severity: 'warning', message };
          }),
      );
    },
    async repair() {
      const embedded = await store();
      const changed = embedded ? await embedded.follow(await embedded.moved()) : [];
      return changed.map(path => ({
        path,
        type: 'follow_rename',
        detail: 'Cites the renamed file by its new path',
      }));
    },
  };
}
