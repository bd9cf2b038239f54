import { MarkerType, Position, type Edge, type Node } from '@xyflow/react';
import { create } from 'zustand';
import type { Card, Drawing, Point, Viewport } from '../model/drawing';
import { CARD, arrange, freePlace, type Place } from '../model/layout';
import type { Choices, Edit, FromCanvas, ShownRun, ToCanvas } from '../model/messages';
import { heightOf, withHeight } from './heights';

declare function acquireVsCodeApi(): { postMessage(message: FromCanvas): void };

export type CardNode = Node<{ card: Card }, 'card'>;

interface StudioState {
  /** While the file is not JSON, the last good drawing with the new problems. */
  drawing?: Drawing;
  nodes: CardNode[];
  edges: Edge[];
  /** The keys of the selected cards. */
  selection: string[];
  /** The card that the keyboard is on. */
  cursor?: string;
  /** The cards that a connection by keyboard starts from. */
  linkingFrom?: string[];
  /** The card under something that is dragged from the palette. */
  dropTarget?: string;
  run?: ShownRun;
  choices?: Choices;
  viewport?: Viewport;
  /** Edits that the editor has not answered yet. */
  pending: number;
  /** For screen readers. */
  announcement: string;
}

const host = acquireVsCodeApi();
export const post = (message: FromCanvas): void => host.postMessage(message);

export const useStudio = create<StudioState>(() => ({
  nodes: [],
  edges: [],
  selection: [],
  pending: 0,
  announcement: '',
}));

export function edit(change: Edit): void {
  useStudio.setState(({ pending }) => ({ pending: pending + 1 }));
  post({ type: 'edit', edit: change });
}

export const announce = (announcement: string): void => useStudio.setState({ announcement });

export function setNodes(nodes: CardNode[]): void {
  const { selection: old, cursor } = useStudio.getState();
  const keys = nodes.filter(({ selected }) => selected).map(({ id }) => id);
  const isSame = keptIfSame(old, keys) === old;
  useStudio.setState(
    isSame ? { nodes } : { nodes, selection: keys, cursor: keys.length === 1 ? keys[0] : cursor },
  );
}

export function select(keys: readonly string[]): void {
  const wanted = new Set(keys);
  const { nodes, edges } = useStudio.getState();
  setNodes(
    nodes.map(node =>
      !node.selected === !wanted.has(node.id) ? node : { ...node, selected: !node.selected },
    ),
  );
  if (edges.some(({ selected }) => selected))
    useStudio.setState({ edges: edges.map(edge => ({ ...edge, selected: false })) });
}

/** Where the cards are that the file gives no position. They keep their place while the editor is open. */
const automatic = new Map<string, Point>();

function placeNewCards(cards: readonly Card[]): void {
  const unplaced = cards.filter(({ key, position }) => !position && !automatic.has(key));
  if (unplaced.length === 0) return;
  const arranged = arrange(cards.map(withHeight));
  const taken = cards.flatMap((card): Place[] => {
    const place = card.position ?? automatic.get(card.key);
    return place ? [{ ...place, height: heightOf(card) }] : [];
  });
  for (const { key, height } of unplaced.map(withHeight)) {
    const place = freePlace({ x: 0, y: 0, ...arranged.get(key), height }, taken);
    automatic.set(key, place);
    taken.push({ ...place, height });
  }
}

/** Stated up front, since a card that is out of view is never measured. */
function shapeOf(card: Card): Pick<CardNode, 'type' | 'width' | 'height' | 'measured' | 'handles'> {
  const size = { width: CARD.width, height: heightOf(card) };
  const handles: CardNode['handles'] = [
    { type: 'target', position: Position.Top, x: size.width / 2, y: -6, width: 1, height: 1 },
    { type: 'source', position: Position.Bottom, x: size.width / 2, y: size.height, width: 1, height: 1 },
  ];
  return { type: 'card', ...size, measured: size, handles };
}

/** Where a card is, and how far down it reaches. */
export const placeOf = ({ position, data }: CardNode): Required<Place> => ({
  ...position,
  height: heightOf(data.card),
});

export const bottomOf = ({ position, data }: CardNode): number => position.y + heightOf(data.card);

const keptIfSame = <Entry>(old: Entry[], list: Entry[]): Entry[] =>
  old.length === list.length && old.every((entry, index) => entry === list[index]) ? old : list;

/** A node is already where it was moved to when the file comes to say so, and need not be drawn again. */
const looksOf = (card: Card, position: Point): string =>
  JSON.stringify({ ...card, position, fields: { ...card.fields, position: undefined } });

/** Unchanged nodes and edges stay the same objects, so that an edit redraws only what it touched. */
function draw(drawing: Drawing): void {
  const { nodes, edges, pending, cursor } = useStudio.getState();
  const { cards } = drawing;
  placeNewCards(cards);
  const oldNodes = new Map(nodes.map(node => [node.id, node]));
  const oldEdges = new Map(edges.map(edge => [edge.id, edge]));
  const nodeOf = (card: Card): CardNode => {
    const old = oldNodes.get(card.key);
    const isMoving = old && (old.dragging || pending > 0);
    const position = isMoving ? old.position : (card.position ?? automatic.get(card.key) ?? { x: 0, y: 0 });
    if (old && looksOf(old.data.card, old.position) === looksOf(card, position)) return old;
    return { ...old, ...shapeOf(card), id: card.key, position, data: { card } };
  };
  const edgeOf = (source: string, { key: target, cycle }: Card): Edge => {
    const id = JSON.stringify([source, target]);
    const className = cycle.includes(source) ? 'faulty' : undefined;
    const old = oldEdges.get(id);
    const markerEnd = { type: MarkerType.ArrowClosed, width: 14, height: 14 };
    return old && old.className === className ? old : { id, source, target, className, markerEnd };
  };
  useStudio.setState({
    drawing,
    edges: keptIfSame(
      edges,
      cards.flatMap(card => card.after.map(source => edgeOf(source, card))),
    ),
    cursor: cards.some(({ key }) => key === cursor) ? cursor : undefined,
  });
  setNodes(keptIfSame(nodes, cards.map(nodeOf)));
}

export function receive(message: ToCanvas): void {
  if (message.type === 'run') return useStudio.setState({ run: message.run });
  if (message.type === 'viewport') return useStudio.setState({ viewport: message.viewport });
  if (message.type === 'choices') return useStudio.setState({ choices: message.choices });
  const { drawing, outcomes } = message;
  const { pending, drawing: old } = useStudio.getState();
  let wanted: string[] | undefined;
  for (const { added, renamed } of outcomes) {
    wanted = added ?? wanted;
    if (!renamed) continue;
    const [from, to] = renamed;
    const place = automatic.get(from);
    if (place) automatic.set(to, place);
    wanted = (wanted ?? useStudio.getState().selection).map(key => (key === from ? to : key));
  }
  useStudio.setState({ pending: Math.max(0, pending - outcomes.length) });
  draw(drawing.isBroken && old ? { ...old, isBroken: true, problems: drawing.problems } : drawing);
  if (wanted) select(wanted);
}
