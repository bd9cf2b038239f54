import { stripVTControlCharacters } from 'node:util';
import type { PluginContext, TextStyle } from '../../src/api';
import {
  isActive,
  isDecided,
  isOpen,
  publicRun,
  rowOf,
  type LogCursor,
  type LoggedEvent,
  type Run,
  type RunRecord,
  type RunRecords,
} from './contract';

const RECENT_MS = 24 * 60 * 60 * 1000;

function isListed(run: Run): boolean {
  return isOpen(run) || (!isDecided(run) && Date.now() - Date.parse(run.updatedAt) < RECENT_MS);
}

function lineOf(event: LoggedEvent): string {
  switch (event.type) {
    case 'message':
    case 'output':
      return event.text;
    case 'prompt':
      return `\n${event.text.trimEnd().replace(/^/gm, '> ')}\n\n`;
    case 'note':
      return `\n[${event.text}]\n`;
    case 'status':
      return `\n[${event.status}${event.reason ? `: ${event.reason}` : ''}]\n`;
    case 'permission':
      return `\n[${event.decision}: ${event.title}]\n`;
    case 'step':
      return event.status === 'running' ? '' : `\n[${event.status}: ${event.title}]\n`;
    case 'plan':
      return `\n${event.entries.map(({ text, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${text}\n`).join('')}`;
    default:
      return '';
  }
}

function formatEvents(events: readonly LoggedEvent[]): string {
  return stripVTControlCharacters(events.map(lineOf).join('')).replace(/[^\P{Cc}\n\t]/gu, '');
}

function formatRun({ question, usage, warnings, ...run }: Run, style: TextStyle): string {
  const facts = {
    ...run,
    ...usage,
    warnings: warnings?.join(' '),
    question: question && (question.command ?? question.title),
  };
  return style.table(
    Object.entries(facts).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
}

export function handleActions({ actions }: PluginContext, records: RunRecords): void {
  const formatRuns = (runs: Run[], style: TextStyle): string => style.table(runs.map(rowOf)) || 'No runs.';

  actions.handle<{ all?: boolean }, Run[]>('run.list', {
    async run({ all }) {
      let runs = records.list();
      if (runs.some(({ pending }) => pending)) runs = await records.recover().then(() => records.list());
      return (all ? runs : runs.filter(isListed)).map(publicRun);
    },
    format: formatRuns,
  });

  actions.handle<{ id: string }, Run>('run.show', {
    run: ({ id }) => records.recover().then(() => publicRun(records.get(id))),
    format: formatRun,
  });

  actions.handle<{ ids: string[]; timeout?: number }, Run[]>('run.wait', {
    async run({ ids, timeout = Infinity }, { signal }) {
      await records.recover();
      return (await records.wait(ids, { timeoutMs: timeout * 1000, signal })).map(publicRun);
    },
    format: formatRuns,
  });

  actions.handle<{ id: string; follow?: boolean }, LoggedEvent[]>('run.log', {
    async run({ id: name, follow }, { signal, stdoutIsReserved }) {
      const { id } = records.get(name);
      let cursor: LogCursor | undefined;
      const isOver = (run: RunRecord): boolean => {
        if (!stdoutIsReserved) {
          const news = records.events(id, cursor);
          cursor = news.cursor;
          process.stdout.write(formatEvents(news.events));
        }
        return !isActive(run) || signal.aborted;
      };
      if (follow) await records.wait([id], { isOver });
      return records.events(id, cursor).events;
    },
    format: formatEvents,
  });
}
