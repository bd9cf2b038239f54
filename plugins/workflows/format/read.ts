import { findNodeAtLocation, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { faultsOf } from './checks';
import { isObject, readFields, type Fault } from './fields';
import { MAX_TASKS, type Workflow, type WorkflowProblem, type WorkflowReading } from './model';

type Span = { offset: number; length: number };

/** A space for the BOM keeps offsets as they are. */
const withoutBom = (text: string): string => text.replace(/^\uFEFF/, ' ');

function treeOf(text: string, errors: ParseError[] = []): Node | undefined {
  try {
    return parseTree(withoutBom(text), errors, { disallowComments: true });
  } catch {
    // Nested too deeply for the stack.
    return undefined;
  }
}

/** The value at fault, or the nearest one around it. Of an object or a list, just the opening bracket. */
function spanOf(tree: Node | undefined, { at }: Fault): Span {
  for (let depth = at.length; tree && depth >= 0; depth--) {
    const node = findNodeAtLocation(tree, at.slice(0, depth));
    if (node) return { offset: node.offset, length: node.children ? 1 : node.length };
  }
  return { offset: 0, length: 0 };
}

function placed(text: string, faults: (Fault & Span)[], workflow?: Workflow): WorkflowProblem[] {
  const tasks = new Map(workflow?.tasks.map(task => [task.index, task]));
  let [line, lineStart, lineEnd] = [1, 0, text.indexOf('\n')];
  return faults
    .toSorted((a, b) => a.offset - b.offset)
    .map(({ rule, severity = 'error' as const, ...fault }) => {
      for (; lineEnd >= 0 && lineEnd < fault.offset; lineEnd = text.indexOf('\n', lineStart))
        [line, lineStart] = [line + 1, lineEnd + 1];
      const task = fault.at[0] === 'tasks' ? tasks.get(fault.at[1] as number) : undefined;
      const owner = task && { taskIndex: task.index, taskId: task.id };
      return {
        rule: `workflow-${rule}`,
        severity,
        ...fault,
        ...owner,
        line,
        column: fault.offset - lineStart + 1,
      };
    });
}

function locate(text: string, faults: Fault[], workflow?: Workflow): WorkflowProblem[] {
  const tree = faults.length > 0 ? treeOf(text) : undefined;
  return placed(
    text,
    faults.map(fault => ({ ...fault, ...spanOf(tree, fault) })),
    workflow,
  );
}

function syntaxProblems(text: string): WorkflowProblem[] {
  const offset = text.search(/^\uFEFF?<{7}(?= |$)/m);
  if (offset !== -1) {
    const message = 'A merge conflict is unresolved here. Resolve it.';
    return placed(text, [{ rule: 'syntax', message, at: [], offset, length: 7 }]);
  }
  const errors: ParseError[] = [];
  treeOf(text, errors);
  const [first] = errors;
  const cause = first
    ? printParseErrorCode(first.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
    : 'unreadable';
  const span = { offset: first?.offset ?? 0, length: first?.length ?? 0 };
  return placed(text, [{ rule: 'syntax', message: `This is not valid JSON: ${cause}.`, at: [], ...span }]);
}

/** Reads any variant of the format. It never throws. `check` adds faults that depend on the project. */
export function readWorkflow(text: string, check?: (workflow: Workflow) => Fault[]): WorkflowReading {
  let json: unknown;
  try {
    json = text.trim() ? JSON.parse(withoutBom(text)) : {};
  } catch {
    return { workflow: undefined, problems: syntaxProblems(text) };
  }
  const refuse = (fault: Fault): WorkflowReading => ({
    workflow: undefined,
    problems: locate(text, [fault]),
  });
  if (!isObject(json))
    return refuse({ rule: 'schema', message: 'A workflow must be an object with "tasks".', at: [] });
  if (Array.isArray(json.tasks) && json.tasks.length > MAX_TASKS) {
    const message = `The workflow has ${json.tasks.length} tasks, and the limit is ${MAX_TASKS}. Split it.`;
    return refuse({ rule: 'too-large', message, at: ['tasks'] });
  }
  const faults: Fault[] = [];
  const workflow = readFields(json, faults);
  return {
    workflow,
    problems: locate(text, [...faults, ...faultsOf(workflow), ...(check?.(workflow) ?? [])], workflow),
  };
}
