import {
  Background,
  MiniMap,
  Panel,
  ReactFlow,
  useReactFlow,
  useViewportStore,
  type ReactFlowProps,
} from '@xyflow/react';
import { memo, useEffect, useMemo, useRef, useState, type ReactElement } from 'react';
import { STATUSES } from '../model/statuses';
import { CardView, elementIdOf } from './card';
import { Button } from './controls';
import { FIT, addPiece, focusCanvas, move, placeAt, type Flow } from './gestures';
import { Groups } from './groups';
import { focusInspector, handleKey } from './keyboard';
import { cardAt } from './palette';
import { edit, post, setNodes, useStudio, type CardNode } from './store';

const MAP_FROM = 16;
const CULL_FROM = 100;
/** Below this zoom no text can be read, and cards are drawn as plain shapes. */
const FAR_ZOOM = 0.3;

/** The canvas is one tab stop with keys of its own, so the library's focus and key handling are off. */
const OPTIONS: ReactFlowProps<CardNode> = {
  nodeTypes: { card: CardView },
  tabIndex: 0,
  'aria-label': 'Workflow canvas. The arrow keys go to a task, and Enter edits it.',
  nodesFocusable: false,
  edgesFocusable: false,
  disableKeyboardA11y: true,
  deleteKeyCode: null,
  panActivationKeyCode: null,
  zoomOnDoubleClick: false,
  connectOnClick: false,
  elevateNodesOnSelect: false,
  defaultMarkerColor: null,
  connectionRadius: 36,
  minZoom: 0.05,
  fitViewOptions: FIT,
  isValidConnection: ({ source, target }) => source !== target,
  onNodesChange: changes => setNodes(changes.applyTo(useStudio.getState().nodes)),
  onEdgesChange: changes => useStudio.setState(({ edges }) => ({ edges: changes.applyTo(edges) })),
  onNodeDragStop: (_event, _node, nodes) => move(new Map(nodes.map(({ id, position }) => [id, position]))),
  onNodeDoubleClick: focusInspector,
  onConnect: ({ source: from, target: to }) => edit({ type: 'connect', links: [{ from, to }] }),
  onMoveEnd: (_event, viewport) => post({ type: 'viewport', viewport }),
  onPointerDown: focusCanvas,
  onInit: () => document.hasFocus() && focusCanvas(),
};

function handlersFor(flow: Flow): ReactFlowProps<CardNode> {
  return {
    onKeyDown: event => handleKey(event, flow),
    // A connection may end anywhere on a card. Let go on the empty canvas, it makes the next task.
    onConnectEnd(event, { isValid, fromNode, fromHandle }) {
      if (isValid || !fromNode || !('clientX' in event)) return;
      const point = { x: event.clientX, y: event.clientY };
      const [here, there, isDown] = [fromNode.id, cardAt(point), fromHandle?.type === 'source'];
      if (there !== undefined && there !== here)
        edit({ type: 'connect', links: [isDown ? { from: here, to: there } : { from: there, to: here }] });
      else if (isDown && document.elementFromPoint(point.x, point.y)?.matches('.react-flow__pane'))
        addPiece(flow, { kind: 'worker' }, [here], placeAt(flow, point));
    },
  };
}

const Overlays = memo(function Overlays({ hasMap }: { hasMap: boolean }): ReactElement {
  const flow = useReactFlow<CardNode>();
  const isLinking = useStudio(({ linkingFrom }) => linkingFrom !== undefined);
  return (
    <>
      <Background gap={24} size={1.5} />
      <Groups />
      {hasMap && <MiniMap pannable ariaLabel="Overview" style={{ width: 140, height: 100 }} />}
      <Panel position="top-center" role="status">
        {isLinking && <p className="floating">Go to the task that comes next, and press Enter.</p>}
      </Panel>
      <Panel position="bottom-left" className="floating zoom">
        <Button icon="zoom-in" label="Zoom in (+)" onClick={() => flow.zoomIn()} />
        <Button icon="zoom-out" label="Zoom out (-)" onClick={() => flow.zoomOut()} />
        <Button icon="screen-full" label="Fit to view (F)" onClick={() => flow.fitView(FIT)} />
      </Panel>
    </>
  );
});

export const Canvas = memo(function Canvas(): ReactElement {
  const flow = useReactFlow<CardNode>();
  const nodes = useStudio(state => state.nodes);
  const edges = useStudio(state => state.edges);
  const cursor = useStudio(state => state.cursor);
  const run = useStudio(state => state.run);
  const isFar = useViewportStore(({ transform }) => transform[2] < FAR_ZOOM);
  const [opening] = useState(() => {
    const { viewport } = useStudio.getState();
    return viewport ? { defaultViewport: viewport } : { fitView: nodes.length > 0 };
  });
  const isEmpty = nodes.length === 0;
  const wasEmpty = useRef(isEmpty);
  // A whole plan that arrives on an empty canvas is brought into view.
  useEffect(() => {
    if (wasEmpty.current && nodes.length > 1) void flow.fitView(FIT);
    wasEmpty.current = isEmpty;
  }, [isEmpty]);
  const width = useViewportStore(state => state.width);
  const lastWidth = useRef(width);
  // What was in the middle stays there when the editor is split or resized.
  useEffect(() => {
    const { x, y, zoom } = flow.getViewport();
    const growth = width - lastWidth.current;
    if (growth !== 0 && lastWidth.current > 0) void flow.setViewport({ x: x + growth / 2, y, zoom });
    lastWidth.current = width;
  }, [width]);
  const handlers = useMemo(() => handlersFor(flow), [flow]);
  const liveEdges = useMemo(() => {
    const busy = new Set(
      run?.tasks.filter(({ status }) => STATUSES[status].tone === 'busy').map(({ id }) => id),
    );
    return edges.map(edge => (busy.has(edge.target) ? { ...edge, animated: true } : edge));
  }, [edges, run]);
  return (
    <ReactFlow
      {...OPTIONS}
      {...opening}
      {...handlers}
      className={isFar ? 'far' : undefined}
      nodes={nodes}
      edges={liveEdges}
      onlyRenderVisibleElements={nodes.length >= CULL_FROM}
      aria-activedescendant={cursor === undefined ? undefined : elementIdOf(cursor)}
    >
      <Overlays hasMap={nodes.length >= MAP_FROM && !isFar} />
    </ReactFlow>
  );
});
