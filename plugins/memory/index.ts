import { definePlugin } from '../../src/api';
import { CodeLenses } from '../codelens/contract';
import { Guidance } from '../guidance/contract';
import { Merges, keepEarlier } from '../resolve/contract';
import { Validation } from '../validation/contract';
import { handleActions } from './actions';
import { MEMORY_FOLDER, Memories } from './contract';
import { GUIDE } from './guide';
import { movedFilesRule } from './rules';
import { memorySection } from './section';
import { Service, TheService } from './service';
import type { MemorySettings } from './store';

export default definePlugin<MemorySettings>({
  activate(ctx) {
    const service = new Service(ctx);
    ctx.provide(Memories, service);
    ctx.provide(TheService, service);
    handleActions(ctx, service);
    ctx.pages.addSection(memorySection);

    const registrations = [
      ctx.useOptional(CodeLenses)?.addSource({
        changed$: service.changed$,
        lenses: async file =>
          service.hints.enabled && (await service.isUsed())
            ? (await import('./lenses')).memoryLenses(ctx, service, file)
            : [],
      }),
      ctx.useOptional(Validation)?.addRule(movedFilesRule(service)),
      ctx.useOptional(Merges)?.addFormat({
        syntax: 'markdown',
        globs: () => [`${MEMORY_FOLDER}/**/*.md`],
        sets: ['concepts', 'files', 'symbols', 'links'],
        tiebreaks: { created: keepEarlier },
        keepsBothAdditions: true,
      }),
      ctx.useOptional(Guidance)?.addTopic({ ...GUIDE, isUsed: () => service.isUsed() }),
    ];
    for (const registration of registrations) if (registration) ctx.own(registration);
  },
});
