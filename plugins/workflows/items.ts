import type { ItemParser } from '../../src/api';
import { readWorkflow, workflowIdOf, type WorkflowFacts } from './contract';

const parse: ItemParser<unknown, WorkflowFacts> = ({ path, text }) => {
  const { workflow, problems } = readWorkflow(text);
  const tasks = workflow?.tasks ?? [];
  const id = workflowIdOf(path);
  const lineOf = (value: string): number =>
    text.slice(0, Math.max(0, text.indexOf(JSON.stringify(value)))).split('\n').length;
  const described = [...(workflow?.description ?? '').matchAll(/\[\[([^[\]|]+)/g)].flatMap(
    match => match[1] ?? [],
  );
  const named = new Set(
    tasks.flatMap(({ promptId, trackerTask }) => [promptId ?? [], trackerTask ?? []].flat()),
  );
  return {
    items: [
      {
        id,
        title: workflow?.name ?? id,
        // Tentative, because a name that leads nowhere has a problem of its own.
        links: [...described, ...named].map(target => ({ target, line: lineOf(target), tentative: true })),
        files: [...new Set(tasks.flatMap(({ files }) => files))],
        data: { tasks: tasks.length, valid: !problems.some(({ severity }) => severity === 'error') },
      },
    ],
    problems: problems.map(({ line, rule, severity, message }) => ({ line, rule, severity, message })),
  };
};

export default parse;
