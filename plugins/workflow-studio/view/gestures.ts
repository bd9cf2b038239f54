// What the mouse, the toolbar and the keyboard can all ask for.
import type { ReactFlowInstance } from '@xyflow/react';
import type { Piece, Point } from '../model/drawing';
import { CARD, GAP, arrange, freePlace, type Place } from '../model/layout';
import { withHeight } from './heights';
import { announce, bottomOf, edit, placeOf, select, setNodes, useStudio, type CardNode } from './store';

export type Flow = ReactFlowInstance<CardNode>;

export const FIT = { padding: 40, maxZoom: 1 };

const canvasElement = (): HTMLElement | null => document.querySelector('.react-flow');
export const focusCanvas = (): void => canvasElement()?.focus();

const nodesOf = (keys: readonly string[]): CardNode[] =>
  useStudio.getState().nodes.filter(({ id }) => keys.includes(id));
const allPlaces = (): Place[] => useStudio.getState().nodes.map(placeOf);

/** The top left corner of a card whose middle is at this point of the screen. */
export function placeAt(flow: Flow, screen: Point): Point {
  const { x, y } = flow.screenToFlowPosition(screen);
  return { x: Math.round(x - CARD.width / 2), y: Math.round(y - CARD.height / 2) };
}

/** Pans no further than it takes to show all of a card. */
export function reveal(flow: Flow, place: Place): void {
  const { clientWidth = 0, clientHeight = 0 } = canvasElement() ?? {};
  const { x, y, zoom } = flow.getViewport();
  const margin = 24;
  const shift = (start: number, size: number, room: number): number =>
    Math.max(margin - start, Math.min(0, room - margin - start - size));
  const right = shift(x + place.x * zoom, CARD.width * zoom, clientWidth);
  const down = shift(y + place.y * zoom, (place.height ?? CARD.height) * zoom, clientHeight);
  if (right || down) void flow.setViewport({ x: x + right, y: y + down, zoom });
}

export function goTo(flow: Flow, key: string): void {
  select([key]);
  for (const node of nodesOf([key])) reveal(flow, placeOf(node));
  focusCanvas();
}

/** Adds a task below the cards `after`, which it then depends on. A reviewer joins those cards instead. */
export function addPiece(flow: Flow, piece: Piece, after: readonly string[], place?: Point): void {
  const above = nodesOf(after);
  const reviewable = above.filter(({ data }) => data.card.isAgent).map(({ id }) => id);
  if (piece.kind === 'qc' && reviewable.length > 0) {
    announce('Added a QC review.');
    select(reviewable);
    return edit({ type: 'review', keys: reviewable, piece });
  }
  const { left = 0, top = 0, width = 0, height = 0 } = canvasElement()?.getBoundingClientRect() ?? {};
  const wanted =
    above.length > 0
      ? {
          x: above.reduce((sum, { position }) => sum + position.x, 0) / above.length,
          y: Math.max(...above.map(bottomOf)) + GAP.y,
        }
      : placeAt(flow, { x: left + width / 2, y: top + height / 4 });
  const position = place ?? freePlace(wanted, allPlaces());
  edit({ type: 'add', piece, after: [...after], position });
  if (!place) reveal(flow, position);
}

export function move(places: ReadonlyMap<string, Point>): void {
  if (places.size === 0) return;
  setNodes(
    useStudio.getState().nodes.map(node => {
      const position = places.get(node.id);
      return position ? { ...node, position } : node;
    }),
  );
  edit({ type: 'move', places: [...places] });
}

export function nudge(direction: Point): void {
  const step = 16;
  const moved = ({ x, y }: Point): Point => ({ x: x + direction.x * step, y: y + direction.y * step });
  move(new Map(nodesOf(useStudio.getState().selection).map(({ id, position }) => [id, moved(position)])));
}

export function layOut(flow: Flow): void {
  move(arrange(useStudio.getState().drawing?.cards.map(withHeight) ?? []));
  requestAnimationFrame(() => void flow.fitView(FIT));
  announce('Laid out the tasks.');
}

export function removeSelection(): void {
  const { selection: keys, edges } = useStudio.getState();
  const links = edges.filter(edge => edge.selected).map(({ source: from, target: to }) => ({ from, to }));
  if (keys.length + links.length === 0) return;
  edit({ type: 'remove', keys, links });
  announce('Deleted.');
  focusCanvas();
}

export function duplicateSelection(): void {
  const taken = allPlaces();
  const places = nodesOf(useStudio.getState().selection).map((node): [string, Point] => {
    const place = freePlace(placeOf(node), taken);
    taken.push({ ...placeOf(node), ...place });
    return [node.id, place];
  });
  if (places.length > 0) edit({ type: 'duplicate', places });
}

/** Groups the selection, or takes it out of the group that it shares. */
export function toggleGroup(): void {
  const { selection: keys } = useStudio.getState();
  const groups = new Set(nodesOf(keys).map(({ data }) => data.card.group));
  const isGrouped = groups.size === 1 && !groups.has(undefined);
  if (!isGrouped && keys.length < 2) return announce('Select two or more tasks to group them.');
  edit({ type: isGrouped ? 'ungroup' : 'group', keys });
  announce(isGrouped ? 'Ungrouped.' : `Grouped ${keys.length} tasks.`);
}
