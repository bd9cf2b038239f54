import type { KeyboardEvent } from 'react';
import type { Point } from '../model/drawing';
import { neighbour } from '../model/layout';
import {
  FIT,
  addPiece,
  duplicateSelection,
  layOut,
  nudge,
  removeSelection,
  reveal,
  toggleGroup,
  type Flow,
} from './gestures';
import { TOOLS } from './pieces';
import { announce, edit, placeOf, select, useStudio } from './store';

/** As the side panel lists them. */
export const SHORTCUTS: [keys: string, effect: string][] = [
  ['Arrows', 'Go to a task'],
  ['Enter', 'Edit it; Escape comes back'],
  [TOOLS.map(({ key }) => key).join(' '), 'Add after the selection'],
  ['C', 'Connect to another task'],
  ['Space', 'Select several, one by one'],
  ['Shift+Arrows', 'Move'],
  ['G', 'Group or ungroup'],
  ['D', 'Duplicate'],
  ['Delete', 'Delete'],
  ['L', 'Lay out'],
  ['F + -', 'Fit, zoom in, zoom out'],
];

const DIRECTIONS: Record<string, Point> = {
  arrowleft: { x: -1, y: 0 },
  arrowright: { x: 1, y: 0 },
  arrowup: { x: 0, y: -1 },
  arrowdown: { x: 0, y: 1 },
};

/** While true, the arrows move the cursor and leave the selection alone. */
let isGathering = false;

function step(flow: Flow, direction: Point): void {
  const { nodes, cursor, linkingFrom, selection } = useStudio.getState();
  const from = nodes.find(({ id }) => id === cursor);
  const next = from ? (neighbour(from.position, direction, nodes) ?? from) : nodes[0];
  if (!next) return;
  isGathering &&= selection.length > 0;
  if (!isGathering && !linkingFrom) select([next.id]);
  useStudio.setState({ cursor: next.id });
  reveal(flow, placeOf(next));
}

function gather(): void {
  const { cursor, selection } = useStudio.getState();
  if (cursor === undefined) return;
  const others = selection.filter(key => key !== cursor);
  const keys = isGathering && selection.includes(cursor) ? others : [...others, cursor];
  isGathering = true;
  select(keys);
  useStudio.setState({ cursor });
  announce(`${keys.length} selected. Space adds or removes a task, and Escape ends.`);
}

/** The first press starts from the selection, and the second ends at the cursor. */
function connect(): void {
  const { cursor, selection, linkingFrom } = useStudio.getState();
  if (!linkingFrom) return useStudio.setState({ linkingFrom: selection.length > 0 ? selection : undefined });
  useStudio.setState({ linkingFrom: undefined });
  if (cursor === undefined || linkingFrom.includes(cursor)) return;
  edit({ type: 'connect', links: linkingFrom.map(from => ({ from, to: cursor })) });
  isGathering = false;
  select([cursor]);
  announce('Connected.');
}

function leave(): void {
  isGathering = false;
  if (useStudio.getState().linkingFrom) useStudio.setState({ linkingFrom: undefined });
  else select([]);
}

export function focusInspector(): void {
  const inspector = document.querySelector('.inspector');
  // A step that waits for approval is there to be read and decided on.
  const result = inspector?.querySelector<HTMLElement>('.result:has(.buttons) button');
  if (result) return result.focus();
  const field = inspector?.querySelector('input');
  (field ?? inspector?.querySelector('button'))?.focus();
  field?.select();
}

function actionFor(event: KeyboardEvent, flow: Flow): (() => unknown) | undefined {
  const { nodes, selection, linkingFrom } = useStudio.getState();
  const key = event.key.toLowerCase();
  if (event.altKey) return undefined;
  if (event.ctrlKey || event.metaKey)
    return key === 'a' && !event.shiftKey ? () => select(nodes.map(({ id }) => id)) : undefined;
  const direction = DIRECTIONS[key];
  if (direction) return () => (event.shiftKey ? nudge(direction) : step(flow, direction));
  const tool = TOOLS.find(candidate => candidate.key.toLowerCase() === key);
  if (tool) {
    return () => {
      isGathering = false;
      addPiece(flow, tool.piece, selection);
    };
  }
  const actions: Record<string, () => unknown> = {
    enter: linkingFrom ? connect : focusInspector,
    escape: leave,
    ' ': gather,
    c: connect,
    g: toggleGroup,
    d: duplicateSelection,
    delete: removeSelection,
    backspace: removeSelection,
    l: () => layOut(flow),
    f: () => flow.fitView(FIT),
    '+': () => flow.zoomIn(),
    '=': () => flow.zoomIn(),
    '-': () => flow.zoomOut(),
  };
  return actions[key];
}

/** Keys that are not ours, such as those of Undo and Save, go on to the editor. */
export function handleKey(event: KeyboardEvent, flow: Flow): void {
  const action = (event.target as Element).closest('button, a') ? undefined : actionFor(event, flow);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}
