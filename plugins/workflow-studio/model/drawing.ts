import type { AgentKind, Workflow, WorkflowProblem, WorkflowTask } from '../../workflows/contract';

export type Json = Record<string, unknown>;
export type CardKind = AgentKind | 'script' | 'approval';

export interface Point {
  x: number;
  y: number;
}

export interface Viewport extends Point {
  zoom: number;
}

/** Something that the palette offers. Those of the file itself have a name and a role. */
export interface Piece {
  kind: CardKind;
  name?: string;
  role?: string;
}

export interface Note extends Pick<WorkflowProblem, 'severity' | 'message'> {
  line?: number;
  key?: string;
}

/** A task as the canvas shows it. */
export interface Card {
  /** The id, unless that is missing or an earlier task has it. */
  key: string;
  id: string;
  index: number;
  title: string;
  subtitle: string;
  kind: CardKind;
  isAgent: boolean;
  reviewer?: string;
  /** As the file lists them, unknown ones too. */
  dependencies: string[];
  /** The dependencies that exist, and those of them that close a cycle. */
  after: string[];
  cycle: string[];
  group?: number;
  files: string[];
  position?: Point;
  problems: Note[];
  /** As the file holds them. */
  fields: Json;
}

export interface Drawing {
  /** The file cannot be read as a workflow, and so cannot be edited here. */
  isBroken: boolean;
  title: string;
  /** The top level of the file, without its tasks. */
  fields: Json;
  cards: Card[];
  groups: { id: number; name: string }[];
  lambdas: Workflow['lambdas'];
  templates: Piece[];
  problems: Note[];
}

export const LANGUAGES = { javascript: 'JavaScript', typescript: 'TypeScript', python: 'Python' };

export const isJson = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function byKey(tasks: readonly WorkflowTask[]): Map<string, WorkflowTask> {
  const keyed = new Map<string, WorkflowTask>();
  for (const task of tasks)
    keyed.set(task.id && !keyed.has(task.id) ? task.id : `${task.id}\t${task.index}`, task);
  return keyed;
}

function kindOf(task: WorkflowTask, { type, workerAgent }: Json): CardKind {
  if (task.taskType === 'transformer')
    return task.approval && !task.script && !task.lambdaId ? 'approval' : 'script';
  const stated = type ?? (isJson(workerAgent) && workerAgent.type);
  return stated === 'pm' || stated === 'qc' ? stated : 'worker';
}

function subtitleOf(task: WorkflowTask, kind: CardKind): string {
  if (kind === 'approval') return 'A person decides';
  if (kind === 'script') return task.script ? LANGUAGES[task.script.language] : 'Joins its inputs';
  return task.agentRoleDescription ?? task.promptId ?? task.trackerTask ?? task.agent ?? '';
}

/** `workflow` and `problems` are what was read from `text`. */
export function drawingOf(
  text: string,
  workflow: Workflow | undefined,
  problems: readonly WorkflowProblem[],
  fileName: string,
): Drawing {
  const { tasks: written, ...fields } = (workflow && text.trim() ? JSON.parse(text) : {}) as Json;
  const tasks = byKey(workflow?.tasks ?? []);
  const keys = new Map([...tasks].map(([key, { index }]) => [index, key]));
  const ranked = problems
    .filter(({ rule }) => rule !== 'workflow-empty')
    .sort((a, b) => a.severity.localeCompare(b.severity));
  const cards = [...tasks].map(([key, task]): Card => {
    const { id, index, dependencies, files, position } = task;
    const json = (written as Json[])[index] ?? {};
    const own = ranked.filter(({ taskIndex }) => taskIndex === index);
    const kind = kindOf(task, json);
    const isAgent = task.taskType === 'agent';
    return {
      ...{ key, id, index, kind, isAgent, dependencies, files, position },
      title: task.title || 'Untitled',
      subtitle: subtitleOf(task, kind),
      reviewer: isAgent ? task.qcRole : undefined,
      after: dependencies.filter(other => tasks.has(other)),
      cycle: own.flatMap(({ rule, at }) => (rule === 'workflow-cycle' && dependencies[Number(at[3])]) || []),
      group: task.parallelGroup ?? undefined,
      problems: own.map(({ severity, message }) => ({ severity, message })),
      fields: json,
    };
  });
  return {
    isBroken: !workflow,
    title: workflow?.name ?? fileName,
    fields,
    cards,
    groups: [...new Set(cards.flatMap(({ group }) => group ?? []))].map(id => ({
      id,
      name: workflow?.parallelGroups.find(group => group.id === id)?.name ?? `Group ${id}`,
    })),
    lambdas: workflow?.lambdas ?? [],
    templates: (workflow?.roles ?? []).map(({ kind, name, role }) => ({ kind, name, role })),
    problems: ranked.map(({ severity, message, line, taskIndex = -1 }) => ({
      severity,
      message,
      line,
      key: keys.get(taskIndex),
    })),
  };
}
