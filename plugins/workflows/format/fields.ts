// Reads loosely typed JSON into the model. It is by hand because the canvas runs it too, where ajv cannot compile.
import { closestMatch } from '../../../src/api/text/suggest';
import {
  DEFAULT_ATTEMPTS,
  type AgentKind,
  type JsonPath,
  type ScriptLanguage,
  type Workflow,
  type WorkflowTask,
} from './model';

export interface Fault {
  rule: string;
  message: string;
  at: JsonPath;
  severity?: 'warning';
}

type Json = Record<string, unknown>;
type Type<Value> = [description: string, test: (value: unknown) => value is Value];

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isText = (value: unknown): value is string => typeof value === 'string';
const isTexts = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
const isNumber = (value: unknown): value is number => Number.isFinite(value);

const TEXT: Type<string> = ['text', isText];
const TEXTS: Type<string[]> = ['a list of texts', isTexts];
const LINES: Type<string | string[]> = ['text or a list of texts', value => isText(value) || isTexts(value)];
const LIST: Type<unknown[]> = ['a list', Array.isArray];
const FLAG: Type<boolean> = ['true or false', value => typeof value === 'boolean'];
const NUMBER: Type<number> = ['a number', isNumber];
const SECONDS: Type<number> = ['seconds above 0', (value): value is number => isNumber(value) && value > 0];
const wholeFrom = (least: number): Type<number> => [
  `a whole number from ${least}`,
  (value): value is number => Number.isInteger(value) && (value as number) >= least,
];
const oneOf = <Value extends string>(...values: Value[]): Type<Value> => [
  `one of: ${values.join(', ')}`,
  (value): value is Value => values.includes(value as Value),
];
const LANGUAGE = oneOf<ScriptLanguage>('javascript', 'typescript', 'python');

function fieldsOf(object: Json, at: JsonPath, faults: Fault[]) {
  return <Value>(key: string, [description, test]: Type<Value>): Value | undefined => {
    const value = object[key];
    if (value === undefined || value === null || value === '') return undefined;
    if (test(value)) return value;
    faults.push({ rule: 'schema', message: `"${key}" must be ${description}.`, at: [...at, key] });
    return undefined;
  };
}

/** The keys whose absence changes a run without a word. */
const TASK_KEYS =
  'dependencies prompt qcRole maxRetries reviewAgent promptId trackerTask files approval worktree timeout'.split(
    ' ',
  );
const WORKFLOW_KEYS = ['tasks', 'concurrency', 'worktrees'];

/** Other tools add keys of their own, so only one that is close to an absent key counts. */
function misspeltKeys(json: Json, known: readonly string[], at: JsonPath): Fault[] {
  const absent = known.filter(key => !(key in json));
  return Object.keys(json).flatMap(key => {
    if (known.includes(key)) return [];
    const word = /^depends[_-]?on$/i.test(key) ? 'dependencies' : key;
    const meant = closestMatch(
      word,
      absent.filter(name => name[0] === key[0]?.toLowerCase()),
    );
    const message = `Unknown key "${key}". Did you mean "${meant}"?`;
    return meant ? [{ rule: 'key', message, at: [...at, key], severity: 'warning' as const }] : [];
  });
}

/** For keys that a run can do without, where other tools write what they like. */
const textOr = (value: unknown): string | undefined => (isText(value) && value.trim() ? value : undefined);
const objectsIn = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : []);

function readTask(json: Json, index: number, lambdas: Workflow['lambdas'], faults: Fault[]): WorkflowTask {
  const at = ['tasks', index];
  const field = fieldsOf(json, at, faults);
  const id = textOr(json.id) ?? '';
  if (!id) faults.push({ rule: 'schema', message: 'A task needs an "id" that is text.', at: [...at, 'id'] });
  faults.push(...misspeltKeys(json, TASK_KEYS, at));
  const criteria = field('verificationCriteria', LINES) ?? [];
  const { position, workerAgent } = json;
  const task: WorkflowTask = {
    index,
    id,
    title: textOr(json.title) ?? id,
    taskType: field('taskType', oneOf('agent', 'transformer')) ?? 'agent',
    description: textOr(json.description),
    dependencies: [...new Set(field('dependencies', TEXTS))],
    parallelGroup: field('parallelGroup', NUMBER) ?? null,
    agentRoleDescription:
      textOr(field('agentRoleDescription', TEXT)) ??
      textOr(json.role) ??
      textOr(isObject(workerAgent) && workerAgent.role),
    prompt: field('prompt', TEXT),
    context: textOr(json.context),
    successCriteria: [json.successCriteria].flat().flatMap(line => textOr(line)?.split(/\r?\n/) ?? []),
    qcRole: textOr(field('qcRole', TEXT)),
    verificationCriteria: (isText(criteria) ? criteria.split(/\r?\n/) : criteria).filter(textOr),
    maxRetries: field('maxRetries', wholeFrom(0)) || DEFAULT_ATTEMPTS,
    recommendedModel: textOr(json.recommendedModel),
    estimatedToolCalls: isNumber(json.estimatedToolCalls) ? json.estimatedToolCalls : undefined,
    estimatedDuration: textOr(json.estimatedDuration),
    lambdaId: field('lambdaId', TEXT),
    lambdaName: textOr(json.lambdaName),
    lambdaScript: field('lambdaScript', TEXT),
    lambdaLanguage: field('lambdaLanguage', LANGUAGE),
    position:
      isObject(position) && isNumber(position.x) && isNumber(position.y)
        ? { x: position.x, y: position.y }
        : undefined,
    agent: field('agent', TEXT),
    reviewAgent: field('reviewAgent', TEXT),
    promptId: field('promptId', TEXT),
    trackerTask: field('trackerTask', TEXT),
    files: field('files', TEXTS) ?? [],
    approval: field('approval', FLAG),
    worktree: field('worktree', FLAG),
    timeout: field('timeout', SECONDS),
  };
  const lambda = lambdas.find(({ id }) => id === task.lambdaId);
  const [source, language] = textOr(task.lambdaScript)
    ? [task.lambdaScript, task.lambdaLanguage ?? lambda?.language]
    : [lambda?.script, lambda?.language ?? task.lambdaLanguage];
  if (task.taskType === 'transformer' && source)
    task.script = {
      name: task.lambdaName ?? lambda?.name ?? task.title,
      language: language ?? 'javascript',
      source,
    };
  return task;
}

function readRole(json: Json): Workflow['roles'][number] {
  const id = textOr(json.id) ?? '';
  const kind = /^(pm|qc)(-|$)/.exec(textOr(json.agentType) ?? textOr(json.type) ?? id)?.[1] ?? 'worker';
  return { id, name: textOr(json.name) ?? id, role: textOr(json.role) ?? '', kind: kind as AgentKind };
}

export function readFields(json: Json, faults: Fault[]): Workflow {
  const field = fieldsOf(json, [], faults);
  faults.push(...misspeltKeys(json, WORKFLOW_KEYS, []));
  const lambdas = (field('lambdas', LIST) ?? []).flatMap((lambda, index) => {
    if (!isObject(lambda) || !isText(lambda.id)) return [];
    const own = fieldsOf(lambda, ['lambdas', index], faults);
    const script = textOr(own('script', TEXT));
    return { id: lambda.id, name: textOr(lambda.name), language: own('language', LANGUAGE), script };
  });
  const overview = json.overview ?? (isObject(json.projectPlan) && json.projectPlan.overview);
  return {
    name: textOr(json.name),
    description: textOr(json.description) ?? textOr(isObject(overview) && overview.goal),
    agent: field('agent', TEXT),
    concurrency: field('concurrency', wholeFrom(1)),
    worktrees: field('worktrees', FLAG),
    tasks: (field('tasks', LIST) ?? []).flatMap((task, index) => {
      if (isObject(task)) return readTask(task, index, lambdas, faults);
      faults.push({ rule: 'schema', message: 'A task must be an object.', at: ['tasks', index] });
      return [];
    }),
    parallelGroups: objectsIn(json.parallelGroups).flatMap(({ id, name, color }) =>
      isNumber(id) ? { id, name: textOr(name), color: textOr(color) } : [],
    ),
    lambdas,
    roles: [...objectsIn(json.agentTemplates), ...objectsIn(json.agents)].map(readRole),
  };
}
