import { ViewportPortal } from '@xyflow/react';
import type { ReactElement } from 'react';
import { CARD } from '../model/layout';
import { bottomOf, select, useStudio, type CardNode } from './store';

const PADDING = 12;

/** A frame around the tasks of each parallel group. A click on its name selects them. */
export function Groups(): ReactElement {
  const nodes = useStudio(state => state.nodes);
  const groups = useStudio(state => state.drawing?.groups) ?? [];
  const members = new Map<number | undefined, CardNode[]>(groups.map(({ id }) => [id, []]));
  for (const node of nodes) members.get(node.data.card.group)?.push(node);
  return (
    <ViewportPortal>
      {groups.map(({ id, name }) => {
        const inside = members.get(id) ?? [];
        if (inside.length === 0) return null;
        const [xs, ys] = [inside.map(({ position }) => position.x), inside.map(({ position }) => position.y)];
        const [left, top] = [Math.min(...xs) - PADDING, Math.min(...ys) - PADDING];
        const width = Math.max(...xs) + CARD.width + PADDING - left;
        const height = Math.max(...inside.map(bottomOf)) + PADDING - top;
        return (
          <div key={id} className="group" style={{ left, top, width, height }}>
            <button className="nopan" tabIndex={-1} onClick={() => select(inside.map(node => node.id))}>
              {name}
            </button>
          </div>
        );
      })}
    </ViewportPortal>
  );
}
