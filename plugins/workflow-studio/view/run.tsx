import { useReactFlow } from '@xyflow/react';
import type { ReactElement } from 'react';
import { describeRun, describeTask, isLive } from '../model/statuses';
import { Button, Status } from './controls';
import { goTo } from './gestures';
import { post, useStudio, type CardNode } from './store';

/** Its buttons keep to the left, since notifications cover the right. */
export function RunBar(): ReactElement | null {
  const flow = useReactFlow<CardNode>();
  const run = useStudio(state => state.run);
  if (!run) return null;
  const notable = run.tasks.find(({ status }) => status === (isLive(run) ? 'waiting' : 'failed'));
  return (
    <section className="run-bar" aria-label="Run">
      <span role="status">
        <Status status={run.status} text={describeRun(run)} />
      </span>
      {notable && (
        <Button look="link" onClick={() => goTo(flow, notable.id)}>
          Go to {notable.title}
        </Button>
      )}
      {run.canResume && (
        <Button icon="debug-continue" onClick={() => post({ type: 'resume' })}>
          Resume
        </Button>
      )}
      <Button icon="output" onClick={() => post({ type: 'showLog' })}>
        Log
      </Button>
      {!isLive(run) && (
        <Button icon="close" label="Hide this run" onClick={() => post({ type: 'hideRun' })} />
      )}
      {run.error && <span>{run.error}</span>}
      <progress aria-label="Tasks done" max={run.total} value={run.completed} />
    </section>
  );
}

/** What became of one task in the run that is shown. */
export function TaskResult({ taskId }: { taskId: string }): ReactElement | null {
  const task = useStudio(({ run }) => run?.tasks.find(({ id }) => id === taskId));
  if (!task) return null;
  const { status, qc, error, worktree, about } = task;
  const decide = (approved: boolean): void => post({ type: 'decide', taskId, approved });
  const findings = [...(qc?.issues ?? []), ...(qc?.requiredFixes ?? [])];
  return (
    <div className="result">
      <Status status={status} text={describeTask(task)} />
      {error && <p>{error}</p>}
      {qc && (
        <p>
          <strong>
            QC {qc.passed ? 'passed' : 'rejected'} it, {qc.score}/100.
          </strong>{' '}
          {qc.feedback}
        </p>
      )}
      {findings.length > 0 && (
        <ul>
          {findings.map((text, index) => (
            <li key={index}>{text}</li>
          ))}
        </ul>
      )}
      {worktree && <p>Its unmerged work is in {worktree}</p>}
      {about?.map(({ id, title, output }) => (
        <div key={id}>
          <Button look="link" onClick={() => post({ type: 'openDeliverable', taskId: id })}>
            Output of {title}
          </Button>
          <pre tabIndex={0}>{output}</pre>
        </div>
      ))}
      {status === 'waiting' && (
        <div className="buttons">
          <Button look="primary" onClick={() => decide(true)}>
            Approve
          </Button>
          <Button look="secondary" onClick={() => decide(false)}>
            Reject…
          </Button>
        </div>
      )}
      {(status === 'completed' || status === 'failed') && (
        <Button look="secondary" icon="file-text" onClick={() => post({ type: 'openDeliverable', taskId })}>
          Open Deliverable
        </Button>
      )}
    </div>
  );
}
