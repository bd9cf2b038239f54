// The tasks of a piece of work on its page, a card for each. The page's script draws the arrows between them.
import { html, type Html } from '../../../src/api';
import { describeEffort, describeProgress, type TaskProgress } from '../../run-records/contract';

const stateOf = ({ status, isWaiting }: TaskProgress): string => (isWaiting ? 'needs an answer' : status);
const lookOf = ({ status, isWaiting }: TaskProgress): string => `task-${isWaiting ? 'held' : status}`;

const warningHtml = (text: string): Html => html`<p class="warning text">${text}</p>`;

/** A task stands one column after the last of its dependencies. */
function columnsOf(tasks: readonly TaskProgress[]): TaskProgress[][] {
  const places = new Map<string, number>();
  const columns: TaskProgress[][] = [];
  for (const task of tasks) {
    const column = Math.max(0, ...task.dependencies.map(other => (places.get(other) ?? -1) + 1));
    places.set(task.id, column);
    (columns[column] ??= []).push(task);
  }
  return columns;
}

function cardHtml(task: TaskProgress, titles: ReadonlyMap<string, string>): Html {
  const { id, title, dependencies, reason, warnings = [] } = task;
  const effort = describeEffort(task);
  const after = dependencies.map(other => `"${titles.get(other) ?? other}"`).join(', ');
  return html`<li class="${lookOf(task)}" data-task="${id}" data-after="${JSON.stringify(dependencies)}">
    <button type="button" class="link" id="task ${id}" data-click="task" data-value="${id}">${title}</button>
    <span><strong>${stateOf(task)}</strong>${effort && ` · ${effort}`}</span>
    ${after && html`<p class="after">After ${after}</p>`}
    ${reason && html`<p>${reason}</p>`}${warnings.map(warningHtml)}</li>`;
}

/** `warnings` are those of the whole, which repeat its tasks'. */
export function workHtml(tasks: readonly TaskProgress[], warnings: readonly string[] = []): Html {
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const onCards = new Set(tasks.flatMap(task => task.warnings ?? []));
  const columns = columnsOf(tasks).map(
    column => html`<ul>${column.map(task => cardHtml(task, titles))}</ul>`,
  );
  return html`<section id="work" aria-label="Tasks" tabindex="0">
    <h2>${describeProgress(tasks)}</h2>
    ${warnings.filter(text => !onCards.has(text)).map(warningHtml)}
    <div id="graph"><svg aria-hidden="true"><path></path></svg>${columns}</div>
  </section>`;
}
