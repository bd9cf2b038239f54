import { lineAt, linksIn, type ItemLink, type ItemParser } from '../../src/api';
import { readWorkflow, workflowIdOf, type WorkflowFacts } from './contract';

const parse: ItemParser<unknown, WorkflowFacts> = ({ path, text }) => {
  const { workflow, problems } = readWorkflow(text);
  const tasks = workflow?.tasks ?? [];
  const id = workflowIdOf(path);
  const linkTo = (target: string, written: string): ItemLink => ({
    target,
    line: lineAt(text, text.indexOf(written)),
  });
  const described = linksIn(workflow?.description ?? '').flatMap(({ syntax, target }) =>
    syntax === 'wikilink' ? [target] : [],
  );
  const named = new Set(
    tasks.flatMap(({ promptId, trackerTask }) => [promptId ?? [], trackerTask ?? []].flat()),
  );
  return {
    items: [
      {
        id,
        title: workflow?.name ?? id,
        role: 'record',
        links: [
          ...described.map(target => linkTo(target, `[[${target}`)),
          // Tentative, because a name that leads nowhere has a problem of its own.
          ...[...named].map(target => ({ ...linkTo(target, JSON.stringify(target)), tentative: true })),
        ],
        files: [...new Set(tasks.flatMap(({ files }) => files))],
        data: { tasks: tasks.length, valid: !problems.some(({ severity }) => severity === 'error') },
      },
    ],
    problems: problems.map(({ line, rule, severity, message }) => ({ line, rule, severity, message })),
  };
};

export default parse;
