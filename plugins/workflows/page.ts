// A workflow as Markdown, for a static site.
import { escapeMarkdown } from '../../src/api';
import { readWorkflow, type WorkflowTask } from './contract';

/** A quote also ends a fence or a comment that the text leaves open. */
const quoted = (text: string): string => text.trim().replace(/^/gm, '> ');

function sectionOf(task: WorkflowTask, titles: ReadonlyMap<string, string>): string[] {
  const facts = {
    After: task.dependencies.map(id => titles.get(id) ?? id).join(', '),
    Approval: task.approval && 'A person approves it before it starts',
    Role: task.agentRoleDescription,
    Agent: task.agent,
    Script: task.script?.name,
    Files: task.files.join(', '),
    'Done when': task.successCriteria?.join('; '),
    Reviewer: task.qcRole,
    'Checked for': task.verificationCriteria.join('; '),
  };
  const links = { Prompt: task.promptId, Task: task.trackerTask };
  const rows = [
    ...Object.entries(facts).flatMap(([name, value]) =>
      value ? `- **${name}:** ${escapeMarkdown(value)}` : [],
    ),
    ...Object.entries(links).flatMap(([name, id]) => (id ? `- **${name}:** [[${id}]]` : [])),
  ];
  const texts = [task.description, task.prompt, task.context].flatMap(text =>
    text?.trim() ? quoted(text) : [],
  );
  return [`## ${escapeMarkdown(task.title)}`, ...texts, rows.join('\n')];
}

/** Undefined if the text holds no workflow. */
export function pageOf(text: string): string | undefined {
  const { workflow } = readWorkflow(text);
  if (!workflow) return undefined;
  const titles = new Map(workflow.tasks.map(({ id, title }) => [id, title]));
  return [workflow.description ?? '', ...workflow.tasks.flatMap(task => sectionOf(task, titles))].join(
    '\n\n',
  );
}
