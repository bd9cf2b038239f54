import { WorkbenchError, type ActionCall, type TextStyle } from '../../src/api';
import type {
  Hit,
  Memory,
  MemoryChanges,
  MemoryDetails,
  NewMemory,
  Pattern,
  Rating,
  RecallOptions,
  Remembered,
  WriteOptions,
} from './contract';
import type { ImportResult } from './import';
import type { Service } from './service';
import { passes, type Context } from './store';

type ById = { id: string };

function writeOptions(allowSecret: boolean | undefined, { surface }: ActionCall): WriteOptions {
  return { allowSecret: allowSecret === true && surface !== 'mcp' };
}

function formatList(memories: readonly (Memory | Hit)[], style: TextStyle): string {
  if (memories.length === 0) return 'No memories found.';
  const entries = memories.map(memory => {
    const { id, type, state, files, content } = memory;
    const facts = [
      id,
      state !== 'active' && state,
      ...files,
      'why' in memory && memory.why !== 'matches' && memory.why,
    ];
    return `${style.bold(type)}  ${style.dim(facts.filter(Boolean).join(' · '))}\n${content.replace(/^(?=.)/gm, '  ')}`;
  });
  return entries.join('\n\n');
}

function formatRemembered({ id, state, similar }: Remembered, style: TextStyle): string {
  return [
    state === 'pending'
      ? `The daemon has taken it as ${id}, and has not encoded it yet.`
      : `Remembered as ${id}`,
    ...similar.map(other => `${style.yellow('Nearly the same as')} ${other.id}: ${other.summary}`),
  ].join('\n');
}

export function handleActions(ctx: Context, service: Service): void {
  const { actions } = ctx;
  actions.handle<NewMemory & WriteOptions, Remembered>('memory.remember', {
    run: ({ allowSecret, ...memory }, call) => service.remember(memory, writeOptions(allowSecret, call)),
    format: formatRemembered,
  });
  actions.handle<{ query: string } & RecallOptions, Hit[]>('memory.recall', {
    run: ({ query, ...options }) => service.recall(query, options),
    format: formatList,
  });
  actions.handle<{ path: string } & RecallOptions, Hit[]>('memory.for-file', {
    run: ({ path, ...options }) => service.forFile(path, options),
    format: formatList,
  });
  actions.handle<RecallOptions, Memory[]>('memory.list', {
    async run({ type, limit, archived }, { surface }) {
      const memories = await service.list({ archived });
      // A file that cannot be read would otherwise just be missing from the list.
      for (const { path, line, message, severity } of surface === 'cli'
        ? await ctx.catalog.problems('memory')
        : [])
        if (severity === 'error') ctx.ui.notify('warning', `${path}:${line}: ${message}`);
      return memories.filter(memory => passes(memory, { type, archived })).slice(0, limit);
    },
    format: (memories, style) =>
      style.table(memories.map(({ id, type, state, summary }) => [style.dim(id), type, state, summary])) ||
      'No memories found.',
  });
  actions.handle<ById, Memory & Omit<MemoryDetails, 'memory'>>('memory.show', {
    async run({ id }) {
      const { memory, ...rest } = await service.details(id);
      return { ...memory, ...rest };
    },
    format: (memory, style) =>
      [
        formatList([memory], style),
        style.table(memory.associations.map(({ id, why, summary }) => [why, style.dim(id), summary])),
      ]
        .filter(Boolean)
        .join('\n\n'),
  });
  actions.handle<ById & MemoryChanges & WriteOptions, Memory>('memory.amend', {
    run({ id, allowSecret, ...changes }, call) {
      if (Object.values(changes).every(value => value === undefined))
        throw new WorkbenchError('invalid-input', 'Give new content, or another field to change.');
      return service.amend(id, changes, writeOptions(allowSecret, call));
    },
    format: ({ id }) => `Amended ${id}`,
  });
  actions.handle<ById, Memory>('memory.archive', {
    run: ({ id }) => service.archive(id),
    format: ({ id }) => `Archived ${id}`,
  });
  actions.handle<ById, Memory>('memory.restore', {
    run: ({ id }) => service.restore(id),
    format: ({ id }) => `Restored ${id}`,
  });
  actions.handle<ById & { rating: Rating }, ById & { rating: Rating }>('memory.rate', {
    run: input => service.rate(input.id, input.rating).then(() => input),
    format: ({ id, rating }) => `Rated ${id} as ${rating}`,
  });
  actions.handle<object, Pattern[]>('memory.patterns', {
    run: () => service.patterns(),
    format: (patterns, style) =>
      style.table(
        patterns.map(({ kind, title, evidence }) => [kind, title, style.dim(`${evidence.length} memories`)]),
      ) || 'Nothing recurs yet.',
  });
  actions.handle<{ file: string } & WriteOptions, ImportResult>('memory.import', {
    async run({ file, allowSecret }, call) {
      if (ctx.settings.store !== 'embedded')
        throw new WorkbenchError(
          'unsupported',
          'A Mnemonic daemon cannot keep given ids or dates. Import needs the embedded store.',
        );
      return (await import('./import')).importMemories(ctx, file, writeOptions(allowSecret, call), call);
    },
    format: ({ imported, skipped, problems }, style) =>
      [
        ...problems.map(({ path, line, message }) => `${style.red(`${path}:${line}`)} ${message}`),
        `Imported ${imported}, already there ${skipped}, refused ${problems.length}.`,
      ].join('\n'),
    exitCode: ({ problems }) => Number(problems.length > 0),
  });
  actions.handle<object, { message: string }>('memory.start-daemon', {
    run: async (_input, call) => ({ message: await (await service.requireDaemon()).start(call) }),
    format: ({ message }) => message,
  });
}
