// Commands that change what the views show, and the palette twins of the chat commands.
import * as vscode from 'vscode';
import { Editor, answered, type PluginContext } from '../../../src/api';
import type { TaskFilter } from '../model/filter';
import type { SortMode } from '../model/sorting';
import { report, type ReportName } from '../reports';
import type { TaskService } from '../service';
import type { TaskSettings } from '../settings';
import type { ViewState } from './view-state';

const SORT_MODES: [SortMode, string][] = [
  ['status-priority-type-title', 'Status, priority, type, title'],
  ['priority-status-type-title', 'Priority, status, type, title'],
  ['updated', 'Recently updated'],
  ['created', 'Recently created'],
  ['id', 'Id'],
];

type ListField = 'status' | 'type' | 'priority' | 'tag';

async function askForFilter(ctx: PluginContext<unknown>, state: ViewState): Promise<TaskFilter> {
  const { graph, config } = await state.snapshot();
  const current = state.filter$.value;
  const values = {
    ...config,
    tag: [...new Set([...graph.tasks, ...state.others].flatMap(({ tags }) => tags))].sort(),
  };
  const list = (label: string, field: ListField) => ({
    label,
    description: current[field]?.join(', '),
    async value(): Promise<TaskFilter> {
      const items = values[field].map(value => ({ label: value, picked: current[field]?.includes(value) }));
      const picked = await vscode.window.showQuickPick(items, {
        title: `Filter by ${field}`,
        canPickMany: true,
      });
      return { [field]: answered(picked).map(item => item.label) };
    },
  });
  const toggle = (label: string, field: 'ready' | 'isBlocked') => ({
    label,
    description: current[field] ? 'on' : undefined,
    value: async (): Promise<TaskFilter> => ({ ready: false, isBlocked: false, [field]: !current[field] }),
  });
  const text = async (): Promise<TaskFilter> => ({
    text: answered(await ctx.ui.input('Filter by text', current.text)),
  });
  const change = await ctx.ui.pick('Filter tasks', [
    { label: 'Text…', description: current.text, value: text },
    list('Status…', 'status'),
    list('Type…', 'type'),
    list('Priority…', 'priority'),
    list('Tag…', 'tag'),
    toggle('Only ready', 'ready'),
    toggle('Only blocked', 'isBlocked'),
  ]);
  return { ...current, ...(await answered(change)()) };
}

export function registerViewCommands(
  ctx: PluginContext<TaskSettings>,
  service: TaskService,
  state: ViewState,
): void {
  const command = (name: string, run: () => unknown): void =>
    void ctx.own(ctx.use(Editor).command(`tasks.${name}`, run));

  async function pickFrom(name: ReportName, prompt = ''): Promise<{ label: string; path: string }> {
    const { text, entries = [] } = await report(ctx, service, name, prompt);
    if (entries.length === 0) ctx.ui.notify('info', text);
    const choices = entries.map(entry => ({ label: entry.label, description: entry.detail, value: entry }));
    return answered(entries.length === 0 ? undefined : await ctx.ui.pick(text, choices));
  }

  command('filter', async () => state.filter$.next(await askForFilter(ctx, state)));
  command('clearFilter', () => state.filter$.next({}));
  command('sort', async () => {
    const choices = SORT_MODES.map(([value, label]) => ({
      label,
      value,
      description: value === state.sort$.value ? 'current' : undefined,
    }));
    state.sort$.next(answered(await ctx.ui.pick('Sort tasks by', choices)));
  });
  command('refresh', async () => {
    await ctx.use(Editor).rescan();
    // Fails with a button for the remedy, if the folder cannot be used.
    await service.folder.config();
  });

  for (const name of ['summary', 'priority', 'stale'] as const)
    command(name, async () => ctx.ui.openPage((await pickFrom(name)).path));
  command('search', async () => {
    const text = answered((await ctx.ui.input('Search tasks'))?.trim() || undefined);
    await ctx.ui.openPage((await pickFrom('search', text)).path);
  });
  command('commit', async () => {
    await vscode.env.clipboard.writeText((await pickFrom('commit')).label);
    ctx.ui.notify('info', 'The commit subject is on the clipboard.');
  });
}
