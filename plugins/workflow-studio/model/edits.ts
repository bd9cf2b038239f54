import { WorkbenchError } from '../../../src/api';
import { OUTPUT_PLACEHOLDER, readWorkflow, type WorkflowTask } from '../../workflows/contract';
import { byKey, isJson, type CardKind, type Json, type Piece, type Point } from './drawing';
import { editJson } from './json-edit';
import type { Edit, Outcome } from './messages';

const REVIEWER = 'Careful reviewer who checks the work against the task';

const STARTERS: Record<CardKind, Json> = {
  pm: {
    title: 'Plan the work',
    type: 'pm',
    agentRoleDescription: 'Project manager who breaks a goal into clear steps',
    prompt: '',
  },
  worker: { title: 'New task', agentRoleDescription: 'Software engineer', prompt: '' },
  qc: { title: 'Review the work', type: 'qc', agentRoleDescription: REVIEWER, prompt: '' },
  script: {
    title: 'Script',
    taskType: 'transformer',
    lambdaLanguage: 'javascript',
    lambdaScript:
      "module.exports = ({ tasks }) =>\n  tasks.map(task => task.workerOutput ?? task.transformerOutput).join('\\n\\n');\n",
  },
  approval: { title: 'Approval', taskType: 'transformer', approval: true },
};

const refuse = (reason: string): WorkbenchError => new WorkbenchError('invalid-workflow', reason);
const rounded = ({ x, y }: Point): Point => ({ x: Math.round(x), y: Math.round(y) });
const objectsIn = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isJson) : []);

/** Makes the list if it is missing, but never overwrites something else. */
function listIn(owner: Json, key: string): unknown[] {
  const list = (owner[key] ??= []);
  if (!Array.isArray(list)) throw refuse(`"${key}" must be a list. Fix it in the file's text first.`);
  return list;
}

function addTo(owner: Json, key: string, values: readonly string[]): void {
  const list = listIn(owner, key);
  for (const value of values) if (!list.includes(value)) list.push(value);
}

/** Without a `replacement`, drops the entry. */
function replaceIn(owner: Json, key: string, id: string, replacement?: string): void {
  const list: unknown = owner[key];
  if (Array.isArray(list) && list.includes(id))
    owner[key] = list.flatMap((entry: unknown) => (entry === id ? (replacement ?? []) : [entry]));
}

function assign(target: Json, values: Json): void {
  for (const [key, value] of Object.entries(values)) {
    if (value === null) delete target[key];
    else target[key] = value;
  }
}

/** The parsed file while one edit changes it. */
class Draft {
  private readonly ids: Set<string>;
  private readonly written: Json[];

  constructor(
    private readonly root: Json,
    private readonly tasks: Map<string, WorkflowTask>,
  ) {
    this.ids = new Set([...tasks.values()].map(({ id }) => id));
    this.written = Array.isArray(root.tasks) ? [...(root.tasks as Json[])] : [];
  }

  apply(edit: Edit): Outcome | void {
    switch (edit.type) {
      case 'add':
        return { added: [this.add(edit.piece, edit.after, edit.position)] };
      case 'duplicate':
        return { added: this.duplicate(edit.places) };
      case 'review':
        for (const task of edit.keys.map(key => this.task(key)))
          task.qcRole = edit.piece.role || task.qcRole || REVIEWER;
        return;
      case 'move':
        for (const [key, position] of edit.places) this.place(this.task(key), position);
        return;
      case 'remove':
        for (const { from, to } of edit.links) replaceIn(this.task(to), 'dependencies', from);
        return this.remove(edit.keys);
      case 'connect':
        for (const { from, to } of edit.links) addTo(this.task(to), 'dependencies', [this.idOf(from)]);
        return;
      case 'group':
        return this.group(edit.keys, this.freeGroup());
      case 'ungroup':
        return this.group(edit.keys, null);
      case 'nameGroup':
        return this.nameGroup(edit.id, edit.name);
      case 'rename':
        return this.rename(edit.key, edit.id);
      case 'attach':
        return addTo(this.task(edit.key), 'files', edit.files);
      case 'setTask': {
        const { parallelGroup, ...values } = edit.values;
        if (parallelGroup !== undefined) this.group([edit.key], parallelGroup as number | null);
        return assign(this.task(edit.key), values);
      }
      case 'setLambda':
        return assign(objectsIn(this.root.lambdas).find(({ id }) => id === edit.id) ?? {}, edit.values);
      case 'adopt': {
        // Whatever the file holds by now stays, its name too.
        const { tasks, ...rest } = edit.plan;
        for (const [key, value] of Object.entries(rest)) if (value !== undefined) this.root[key] ??= value;
        return void listIn(this.root, 'tasks').push(...(JSON.parse(JSON.stringify(tasks)) as Json[]));
      }
      case 'setWorkflow':
        return assign(this.root, edit.values);
    }
  }

  private task(key: string): Json {
    const task = this.written[this.tasks.get(key)?.index ?? -1];
    if (!task) throw refuse(`The task "${key}" is no longer in the file, so the change was not made.`);
    return task;
  }

  private idOf(key: string): string {
    if (this.task(key).id !== key) throw refuse('Give the task an id of its own before others depend on it.');
    return key;
  }

  private freeId(stem: string): string {
    let number = 1;
    while (this.ids.has(`${stem}-${number}`)) number++;
    this.ids.add(`${stem}-${number}`);
    return `${stem}-${number}`;
  }

  private place(task: Json, position: Point): void {
    task.position = { ...(isJson(task.position) && task.position), ...rounded(position) };
  }

  private add({ kind, name, role }: Piece, after: string[], position: Point): string {
    const id = this.freeId(kind === 'worker' ? 'task' : kind);
    const task = {
      id,
      ...STARTERS[kind],
      ...(name && { title: name }),
      ...(role && { agentRoleDescription: role }),
      dependencies: after.map(key => this.idOf(key)),
      position: rounded(position),
    };
    listIn(this.root, 'tasks').push(task);
    return id;
  }

  /** Copies depend on one another as their originals do. */
  private duplicate(places: [string, Point][]): string[] {
    const ids = new Map(
      places.map(([key]) => [key, this.freeId(key.replace(/(-\d+)?(\t\d+)?$/, '') || 'task')]),
    );
    for (const [key, position] of places) {
      const copy = { ...structuredClone(this.task(key)), id: ids.get(key) };
      this.place(copy, position);
      for (const [from, to] of ids) this.redirect(copy, from, to);
      listIn(this.root, 'tasks').push(copy);
    }
    return [...ids.values()];
  }

  private redirect(task: Json, from: string, to?: string): void {
    replaceIn(task, 'dependencies', from, to);
    if (to === undefined || typeof task.prompt !== 'string') return;
    task.prompt = task.prompt.replace(OUTPUT_PLACEHOLDER, (whole, id: string) =>
      id.trim() === from ? `{Previous task output: ${to}}` : whole,
    );
  }

  private redirectAll(from: string, to?: string): void {
    for (const task of objectsIn(this.root.tasks)) this.redirect(task, from, to);
    for (const group of objectsIn(this.root.parallelGroups)) replaceIn(group, 'taskIds', from, to);
  }

  private remove(keys: string[]): void {
    if (keys.length === 0) return;
    const gone = new Set(keys.map(key => this.task(key)));
    this.root.tasks = this.written.filter(task => !gone.has(task));
    const left = new Set(objectsIn(this.root.tasks).map(({ id }) => id));
    for (const key of keys) if (!left.has(key)) this.redirectAll(key);
  }

  private rename(key: string, id: string): Outcome {
    const task = this.task(key);
    if (task.id === id) return {};
    if (!id.trim() || this.ids.has(id)) throw refuse(`The id "${id}" is empty or already in use.`);
    if (task.id === key) this.redirectAll(key, id);
    task.id = id;
    return { renamed: [key, id] };
  }

  private freeGroup(): number {
    const used = [
      ...objectsIn(this.root.parallelGroups).map(({ id }) => id),
      ...objectsIn(this.root.tasks).map(({ parallelGroup }) => parallelGroup),
    ];
    return Math.max(0, ...used.filter(id => typeof id === 'number')) + 1;
  }

  private group(keys: string[], id: number | null): void {
    for (const key of keys) {
      this.task(key).parallelGroup = id;
      for (const group of objectsIn(this.root.parallelGroups)) {
        if (group.id !== id) replaceIn(group, 'taskIds', key);
        else if (Array.isArray(group.taskIds)) addTo(group, 'taskIds', [key]);
      }
    }
  }

  private nameGroup(id: number, name: string): void {
    const group = objectsIn(this.root.parallelGroups).find(candidate => candidate.id === id);
    if (group) group.name = name;
    else listIn(this.root, 'parallelGroups').push({ id, name });
  }
}

/** The text after `edit`. It throws, and so changes nothing, if the text is broken or the edit no longer fits it. */
export function applyEdit(text: string, edit: Edit): { text: string; outcome: Outcome } {
  const { workflow, problems } = readWorkflow(text);
  if (!workflow) throw refuse(`The change was not made. ${problems[0]?.message}`);
  let outcome: Outcome = {};
  const changed = editJson(text.trim() ? text : '{}\n', root => {
    outcome = new Draft(root as Json, byKey(workflow.tasks)).apply(edit) ?? {};
  });
  return { text: changed, outcome };
}
