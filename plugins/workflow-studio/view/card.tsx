import { Handle, Position, type NodeProps } from '@xyflow/react';
import { memo, type ReactElement } from 'react';
import type { Card } from '../model/drawing';
import { STATUSES, describeTask } from '../model/statuses';
import { Icon, Status, classes } from './controls';
import { KINDS } from './pieces';
import { useStudio, type CardNode } from './store';

export const elementIdOf = (key: string): string => `card-${key.replace(/\s/g, encodeURIComponent)}`;

const Face = memo(function Face({ card }: { card: Card }): ReactElement {
  const task = useStudio(({ run }) => run?.tasks.find(({ id }) => id === card.key));
  const mark = useStudio(({ cursor, dropTarget, linkingFrom }) =>
    classes(
      cursor === card.key && 'cursor',
      (dropTarget === card.key || linkingFrom?.includes(card.key)) && 'target',
    ),
  );
  const [problem] = card.problems;
  const kind = KINDS[card.kind];
  return (
    <div
      id={elementIdOf(card.key)}
      role="group"
      aria-label={[card.title, kind.name, task && describeTask(task), problem?.message]
        .filter(Boolean)
        .join(', ')}
      className={classes(
        'card',
        `kind-${card.kind}`,
        task && STATUSES[task.status].tone,
        mark,
        problem && `has-${problem.severity}`,
      )}
    >
      <div className="card-head">
        <span className="badge">
          <Icon name={kind.icon} />
        </span>
        <div>
          <strong className="card-title">{card.title}</strong>
          <span className="muted">{card.subtitle || kind.name}</span>
        </div>
      </div>
      <div className="card-foot">
        {problem && (!task || problem.severity === 'error') ? (
          <span className={`note ${problem.severity}`} title={problem.message}>
            <Icon name={problem.severity} />
            <span>{problem.message}</span>
          </span>
        ) : task ? (
          <Status status={task.status} text={describeTask(task)} />
        ) : (
          <span className="note muted">
            <span>{card.id}</span>
          </span>
        )}
        {!task && card.files.length > 0 && (
          <span className="chip" title={card.files.join('\n')}>
            <Icon name="file" />
            {card.files.length}
          </span>
        )}
        {card.kind !== 'approval' && card.fields.approval === true && (
          <span className="chip kind-approval" title="Waits for approval">
            <Icon name={KINDS.approval.icon} />
          </span>
        )}
        {card.reviewer && (
          <span className="chip kind-qc" title={`Checked by: ${card.reviewer}`}>
            <Icon name={KINDS.qc.icon} />
            QC
          </span>
        )}
      </div>
      <Handle type="target" position={Position.Top} />
      <Handle type="source" position={Position.Bottom} />
    </div>
  );
});

/** A node is drawn again for each step of a drag, and its face is not. */
export function CardView({ data }: NodeProps<CardNode>): ReactElement {
  return <Face card={data.card} />;
}
