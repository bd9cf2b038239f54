import { Fragment, type ReactElement } from 'react';
import type { Card, Drawing } from '../model/drawing';
import { Button, Icon } from './controls';
import { Field } from './field';
import { Count, Flag, Form, Section, Text } from './form';
import { duplicateSelection, focusCanvas, removeSelection, toggleGroup } from './gestures';
import { SHORTCUTS } from './keyboard';
import { KINDS } from './pieces';
import { TaskResult } from './run';
import { edit, useStudio } from './store';
import { TaskForm } from './task-form';

function WorkflowForm({ drawing: { fields, title } }: { drawing: Drawing }): ReactElement {
  const agents = useStudio(({ choices }) => choices?.agents);
  return (
    <Form value={{ fields, set: values => edit({ type: 'setWorkflow', values }) }}>
      <Text name="name" label="Name" placeholder={title} />
      <Text name="description" label="Description" look="prose" />
      <div className="pair">
        <Text name="agent" label="Agent" placeholder="Ask me" suggestions={agents} />
        <Count name="concurrency" label="Tasks at once" placeholder="Default" />
      </div>
      <Flag name="worktrees" label="Give each task a git worktree" />
      <Section title="Keys on the canvas" isOpen={false}>
        <dl className="keys">
          {SHORTCUTS.map(([keys, effect]) => (
            <Fragment key={keys}>
              <dt>
                {keys.split(' ').map(key => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{effect}</dd>
            </Fragment>
          ))}
        </dl>
      </Section>
    </Form>
  );
}

function GroupForm({ cards, drawing }: { cards: Card[]; drawing: Drawing }): ReactElement {
  const group = drawing.groups.find(({ id }) => cards.every(card => card.group === id));
  return (
    <>
      {group && (
        <Field
          key={group.id}
          label="Group name"
          value={group.name}
          isWhole
          onCommit={name => edit({ type: 'nameGroup', id: group.id, name })}
        />
      )}
      <p className="muted">Tasks run side by side unless one depends on another. A group names them.</p>
      <Button look="secondary" icon="group-by-ref-type" onClick={toggleGroup}>
        {group ? 'Ungroup' : 'Group as Parallel'}
      </Button>
    </>
  );
}

/** Edits whatever is selected: one task, several, or else the workflow. */
export function Inspector({ drawing }: { drawing: Drawing }): ReactElement {
  const selection = useStudio(state => state.selection);
  const cards = drawing.cards.filter(({ key }) => selection.includes(key));
  const card = cards.length === 1 ? cards[0] : undefined;
  return (
    <aside
      className="inspector"
      aria-label="Details"
      inert={drawing.isBroken}
      onKeyDown={({ key }) => key === 'Escape' && focusCanvas()}
    >
      <div className={`inspector-head kind-${card?.kind}`}>
        <span className="badge">
          <Icon name={card ? KINDS[card.kind].icon : 'type-hierarchy-sub'} />
        </span>
        <h2>{card ? KINDS[card.kind].name : cards.length > 0 ? `${cards.length} tasks` : 'Workflow'}</h2>
        {cards.length > 0 && (
          <>
            <Button icon="copy" label="Duplicate (D)" onClick={duplicateSelection} />
            <Button icon="trash" label="Delete" onClick={removeSelection} />
          </>
        )}
      </div>
      {card && <TaskResult taskId={card.key} />}
      {card && <TaskForm key={card.index} card={card} drawing={drawing} />}
      {cards.length > 1 && <GroupForm cards={cards} drawing={drawing} />}
      {cards.length === 0 && <WorkflowForm drawing={drawing} />}
    </aside>
  );
}
