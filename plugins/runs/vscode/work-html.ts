// The tasks of a piece of work on its page: their dependency graph, and a row for each.
import { html, type Html } from '../../../src/api';
import { describeEffort, describeProgress, type TaskProgress } from '../../run-records/contract';

const [WIDTH, HEIGHT, GAP_X, GAP_Y, MARGIN] = [176, 42, 40, 10, 2];
const MAX_TITLE = 24;

const stateOf = ({ status, isWaiting }: TaskProgress): string => (isWaiting ? 'needs an answer' : status);
const lookOf = ({ status, isWaiting }: TaskProgress): string => `task-${isWaiting ? 'held' : status}`;

function clip(text: string, length: number): string {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join('')}…` : text;
}

/** A task stands one column after the last of its dependencies. */
function graphHtml(tasks: readonly TaskProgress[]): Html {
  const places = new Map<string, { column: number; x: number; y: number }>();
  const heights: number[] = [];
  const placeOf = (id: string): { column: number; x: number; y: number } =>
    places.get(id) ?? { column: 0, x: 0, y: 0 };
  for (const { id, dependencies } of tasks) {
    const column = Math.max(0, ...dependencies.map(other => placeOf(other).column + 1));
    const row = heights[column] ?? 0;
    heights[column] = row + 1;
    places.set(id, { column, x: MARGIN + column * (WIDTH + GAP_X), y: MARGIN + row * (HEIGHT + GAP_Y) });
  }
  const edges = tasks.flatMap(({ id, dependencies }) =>
    dependencies.map(other => {
      const [from, to] = [placeOf(other), placeOf(id)];
      const [x, y, endY] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
      return `M${x} ${y}C${x + GAP_X / 2} ${y} ${to.x - GAP_X / 2} ${endY} ${to.x} ${endY}m-5 -4l5 4l-5 4`;
    }),
  );
  const nodes = tasks.map(task => {
    const { x, y } = placeOf(task.id);
    return html`<g class="${lookOf(task)}" transform="translate(${x} ${y})" data-click="task" data-value="${task.id}">
      <title>${task.item}: ${task.title}</title><rect width="${WIDTH}" height="${HEIGHT}" rx="4"></rect>
      <text x="8" y="17">${clip(task.title, MAX_TITLE)}</text><text class="state" x="8" y="34">${stateOf(task)}</text></g>`;
  });
  const [width, height] = [
    heights.length * (WIDTH + GAP_X) - GAP_X,
    Math.max(...heights) * (HEIGHT + GAP_Y) - GAP_Y,
  ];
  return html`<svg role="img" aria-label="The dependency graph of the tasks below" width="${width + 2 * MARGIN}" height="${height + 2 * MARGIN}">
    <path d="${edges.join('')}"></path>${nodes}</svg>`;
}

export function workHtml(tasks: readonly TaskProgress[]): Html {
  const rows = tasks.map(
    task => html`<tr>
      <td><button type="button" class="link" id="task ${task.id}" data-click="task" data-value="${task.id}">${task.title}</button></td>
      <td class="${lookOf(task)}">${stateOf(task)}</td>
      <td class="muted">${[describeEffort(task), task.reason, ...(task.warnings ?? [])].filter(Boolean).join(' · ')}</td></tr>`,
  );
  return html`<section id="work" aria-label="Tasks" tabindex="0">
    <h2>${describeProgress(tasks)}</h2>
    ${tasks.some(({ dependencies }) => dependencies.length > 0) && graphHtml(tasks)}
    <table>${rows}</table>
  </section>`;
}
