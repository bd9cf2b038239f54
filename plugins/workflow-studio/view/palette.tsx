import { useReactFlow } from '@xyflow/react';
import { useRef, useState, type PointerEvent, type ReactElement } from 'react';
import type { Piece, Point } from '../model/drawing';
import { Icon } from './controls';
import { addPiece, focusCanvas, placeAt } from './gestures';
import { KINDS, TOOLS } from './pieces';
import { useStudio, type CardNode } from './store';

const DRAG_THRESHOLD = 4;

export function cardAt({ x, y }: Point): string | undefined {
  return document.elementFromPoint(x, y)?.closest<HTMLElement>('.react-flow__node')?.dataset.id;
}

/** It follows the pointer itself: the browser's drag and drop would be taken for a drop on the editor. */
function PaletteItem({ piece, hint }: { piece: Piece; hint: string }): ReactElement {
  const flow = useReactFlow<CardNode>();
  const press = useRef<{ start: Point; isDrag: boolean }>(undefined);
  const [ghost, setGhost] = useState<Point>();
  const pointOf = ({ clientX: x, clientY: y }: PointerEvent): Point => ({ x, y });

  function follow(event: PointerEvent): void {
    if (!press.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const [point, { start }] = [pointOf(event), press.current];
    press.current.isDrag ||= Math.hypot(point.x - start.x, point.y - start.y) > DRAG_THRESHOLD;
    if (!press.current.isDrag) return;
    setGhost(point);
    useStudio.setState({ dropTarget: cardAt(point) });
  }

  function drop(point: Point): void {
    if (!press.current?.isDrag || !document.elementFromPoint(point.x, point.y)?.closest('.react-flow'))
      return;
    const target = cardAt(point);
    if (target === undefined) addPiece(flow, piece, [], placeAt(flow, point));
    else addPiece(flow, piece, [target]);
    focusCanvas();
  }

  const face = (
    <>
      <span className="badge">
        <Icon name={KINDS[piece.kind].icon} />
      </span>
      {piece.name ?? KINDS[piece.kind].name}
    </>
  );
  return (
    <>
      <button
        className={`piece kind-${piece.kind}`}
        title={hint}
        onPointerDown={event => {
          if (event.button !== 0) return;
          press.current = { start: pointOf(event), isDrag: false };
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={follow}
        onPointerUp={event => drop(pointOf(event))}
        onLostPointerCapture={() => {
          setGhost(undefined);
          useStudio.setState({ dropTarget: undefined });
        }}
        onClick={({ detail: clicks }) => {
          if (clicks > 0 && press.current?.isDrag) return;
          addPiece(flow, piece, useStudio.getState().selection);
          focusCanvas();
        }}
      >
        {face}
      </button>
      {ghost && (
        <div className={`piece ghost kind-${piece.kind}`} style={{ left: ghost.x, top: ghost.y }} aria-hidden>
          {face}
        </div>
      )}
    </>
  );
}

/** Our pieces, then the agents that the file itself defines. */
export function Palette(): ReactElement {
  const templates = useStudio(({ drawing }) => drawing?.templates) ?? [];
  return (
    <div className="palette" role="group" aria-label="Add a task">
      {TOOLS.map(({ piece, key, hint }) => (
        <PaletteItem key={key} piece={piece} hint={`${hint} (${key})`} />
      ))}
      {templates.map((piece, index) => (
        <PaletteItem key={index} piece={piece} hint={piece.role ?? ''} />
      ))}
    </div>
  );
}
