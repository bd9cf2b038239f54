import * as vscode from 'vscode';
import { isOpenTask, type Item } from '../../../src/api';
import { isClosed, type Task } from '../contract';
import type { Group, TaskOutline } from '../model/outline';
import { canHaveChildren } from '../model/vocabulary';

/** Larger trees start folded. */
const MAX_UNFOLDED = 200;
const TYPE_ICONS: Record<string, string> = {
  milestone: 'milestone',
  epic: 'layers',
  feature: 'lightbulb',
  bug: 'bug',
};
const STATUS_LOOKS: Record<string, [icon: string, colour: string]> = {
  todo: ['circle-large-outline', 'charts.blue'],
  'in-progress': ['play-circle', 'charts.yellow'],
  draft: ['edit', 'descriptionForeground'],
  completed: ['pass', 'charts.green'],
  scrapped: ['circle-slash', 'descriptionForeground'],
};

const PHASE_STATUSES = { open: 'todo', active: 'in-progress', done: 'completed', dropped: 'scrapped' };

function iconOf({ type, status }: Pick<Task, 'type' | 'status'>, isBlocked: boolean): vscode.ThemeIcon {
  const [icon, colour] = STATUS_LOOKS[status] ?? ['record', 'charts.purple'];
  return new vscode.ThemeIcon(
    TYPE_ICONS[type] ?? icon,
    new vscode.ThemeColor(isBlocked ? 'charts.red' : colour),
  );
}

function foldingOf(row: string, outline: TaskOutline): vscode.TreeItemCollapsibleState {
  const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  if (outline.childrenOf(row).length === 0) return None;
  return outline.size > MAX_UNFOLDED ? Collapsed : Expanded;
}

export function treeItemOf(task: Task, outline: TaskOutline, runs?: string): vscode.TreeItem {
  const { graph } = outline;
  const children = graph.childrenOf(task);
  const parent = graph.get(task.parent);
  const isOpen = !isClosed(task);
  const isBlocked = isOpen && graph.isBlocked(task);
  const inherited = isOpen && graph.closedAncestorOf(task)?.status;
  const facts = [
    runs,
    isOpen && !['todo', 'draft'].includes(task.status) && task.status,
    isBlocked && 'blocked',
    inherited && `inherits ${inherited}`,
    isOpen && task.priority !== 'normal' && task.priority,
    children.length > 0 && `${children.filter(isClosed).length}/${children.length}`,
    task.id.startsWith(graph.prefix) ? task.id.slice(graph.prefix.length) : task.id,
    parent && outline.parentOf(task.path) !== parent.path && `in ${parent.title}`,
  ];
  const summary = [
    task.id,
    task.type,
    task.status,
    `${task.priority} priority`,
    ...task.tags.map(tag => `#${tag}`),
  ];
  return {
    id: task.path,
    label: task.title || task.id,
    description: facts.filter(Boolean).join(' · '),
    tooltip: `${task.title}\n${summary.join(' · ')}${isBlocked ? `\nBlocked by ${graph.openBlockersOf(task).join(', ')}` : ''}`,
    iconPath: iconOf(task, isBlocked),
    collapsibleState: foldingOf(task.path, outline),
    contextValue: `task ${isOpen ? 'open' : 'closed'}${canHaveChildren(task.type) ? ' container' : ''}${task.parent ? ' child' : ''}`,
    command: { command: 'vectorWorkbench.tasks.open', title: 'Open Task', arguments: [task.path] },
  };
}

/** A task of another kind. Its menu has only the commands that need no task folder. */
export function otherItemOf(row: string, item: Item, outline: TaskOutline, runs?: string): vscode.TreeItem {
  const { id, title, status, phase = 'open', type = '', path } = item;
  const isOpen = isOpenTask(item);
  const isBlocked = isOpen && Boolean(outline.itemGraph?.openBlockersOf(item).length);
  const parent = outline.parentOf(row) ? undefined : outline.itemGraph?.ancestorsOf(item)[0];
  const facts = [
    runs,
    phase === 'active' && status,
    isBlocked && 'blocked',
    id,
    parent && !id.startsWith(`${parent.title}/`) && `in ${parent.title}`,
  ];
  return {
    id: row,
    label: title,
    description: facts.filter(Boolean).join(' · '),
    tooltip: `${title}\n${[id, status, path].filter(Boolean).join(' · ')}`,
    iconPath: iconOf({ type, status: PHASE_STATUSES[phase] }, isBlocked),
    collapsibleState: foldingOf(row, outline),
    contextValue: isOpen ? 'item open' : 'item',
    command: { command: 'vectorWorkbench.tasks.open', title: 'Open Task', arguments: [row] },
  };
}

export const GROUP_LABELS: Record<Group, string> = {
  active: 'Active',
  draft: 'Draft',
  completed: 'Completed',
  scrapped: 'Scrapped',
};

export function groupItemOf(group: Group, { size }: TaskOutline): vscode.TreeItem {
  return {
    id: group,
    label: GROUP_LABELS[group],
    description: String(size),
    iconPath: new vscode.ThemeIcon('folder'),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    contextValue: `group-${group}`,
  };
}
