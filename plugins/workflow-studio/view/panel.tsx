import { ReactFlowProvider, useReactFlow } from '@xyflow/react';
import type { ReactElement } from 'react';
import { createRoot } from 'react-dom/client';
import type { Drawing } from '../model/drawing';
import type { ToCanvas } from '../model/messages';
import { isLive } from '../model/statuses';
import { Canvas } from './canvas';
import { Button, Icon } from './controls';
import { focusCanvas, goTo, layOut } from './gestures';
import { Inspector } from './inspector';
import { Palette } from './palette';
import { RunBar } from './run';
import { post, receive, useStudio, type CardNode } from './store';

const MOST_PROBLEMS = 50;

function Toolbar({ drawing: { title, cards, isBroken } }: { drawing: Drawing }): ReactElement {
  const flow = useReactFlow<CardNode>();
  const isRunning = useStudio(({ run }) => run !== undefined && isLive(run));
  const isEmpty = isBroken || cards.length === 0;
  return (
    <header>
      <h1 title={title}>{title}</h1>
      <span className="muted spacer">
        {!isBroken && (cards.length === 1 ? '1 task' : `${cards.length} tasks`)}
      </span>
      <Button icon="discard" label="Undo" onClick={() => post({ type: 'undo' })} />
      <Button icon="redo" label="Redo" onClick={() => post({ type: 'redo' })} />
      <Button icon="type-hierarchy-sub" label="Lay out (L)" disabled={isEmpty} onClick={() => layOut(flow)} />
      <Button icon="export" label="Export…" onClick={() => post({ type: 'export' })} />
      <Button
        look={isRunning ? 'secondary' : 'primary'}
        icon={isRunning ? 'debug-stop' : 'play'}
        disabled={isEmpty && !isRunning}
        isToggle
        onClick={() => post({ type: isRunning ? 'cancel' : 'run' })}
      >
        {isRunning ? 'Cancel' : 'Run'}
      </Button>
    </header>
  );
}

function Problems({ drawing: { problems, isBroken } }: { drawing: Drawing }): ReactElement | null {
  const flow = useReactFlow<CardNode>();
  if (problems.length === 0) return null;
  return (
    <section className="problems" aria-label="Problems" aria-live="polite">
      {problems.slice(0, MOST_PROBLEMS).map(({ severity, message, key, line }, index) => (
        <button
          key={index}
          className={`note ${severity}`}
          onClick={() => (key === undefined ? post({ type: 'openSource', line }) : goTo(flow, key))}
        >
          <Icon name={severity} />
          <span>
            {message}{' '}
            <span className="muted">{isBroken ? `Open line ${line} to fix it.` : `Line ${line}`}</span>
          </span>
        </button>
      ))}
      {problems.length > MOST_PROBLEMS && <p>The Problems panel lists all {problems.length}.</p>}
    </section>
  );
}

function Welcome(): ReactElement {
  return (
    <div className="welcome">
      <Icon name="type-hierarchy-sub" />
      <h2>Drag an agent here, or press W</h2>
      <p className="muted">Join tasks by their dots. Drop QC on a task to have its work checked.</p>
      <Button look="secondary" icon="sparkle" onClick={() => post({ type: 'draft' })}>
        Let the PM Draft It from a Goal…
      </Button>
    </div>
  );
}

function Announcer(): ReactElement {
  return (
    <p className="unseen" role="status">
      {useStudio(({ announcement }) => announcement)}
    </p>
  );
}

function Studio(): ReactElement | null {
  const drawing = useStudio(state => state.drawing);
  if (!drawing) return null;
  return (
    <ReactFlowProvider>
      <Toolbar drawing={drawing} />
      <main>
        <div className="stage" inert={drawing.isBroken}>
          <Palette />
          <div className="canvas">
            <Canvas />
            {drawing.cards.length === 0 && !drawing.isBroken && <Welcome />}
          </div>
        </div>
        <Problems drawing={drawing} />
        <RunBar />
        <Announcer />
      </main>
      <Inspector drawing={drawing} />
    </ReactFlowProvider>
  );
}

window.addEventListener('message', ({ data }: MessageEvent<ToCanvas>) => receive(data));
// Coming from the tab, the keyboard starts on the canvas.
window.addEventListener('focus', () => document.activeElement === document.body && focusCanvas());
// A button that removes its own row leaves the focus nowhere.
window.addEventListener(
  'keydown',
  ({ key, target }) => key === 'Escape' && target === document.body && focusCanvas(),
);
createRoot(document.getElementById('studio') ?? document.body).render(<Studio />);
post({ type: 'ready' });
