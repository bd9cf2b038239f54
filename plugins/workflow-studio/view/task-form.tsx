import { useState, type ReactElement } from 'react';
import { LANGUAGES, type Card, type Drawing, type Json } from '../model/drawing';
import { Button } from './controls';
import { Field } from './field';
import { Choice, Count, Flag, Form, Lines, Section, Text } from './form';
import { edit, post, useStudio } from './store';

interface Props {
  card: Card;
  drawing: Drawing;
}

function AgentFields({ card }: Props): ReactElement {
  const choices = useStudio(state => state.choices);
  const [example] = card.after;
  return (
    <>
      <Text name="agentRoleDescription" label="Role" look="prose" placeholder={card.subtitle} />
      <Text
        name="prompt"
        label="Prompt"
        look="long"
        placeholder="What should be done?"
        hint={
          example && `Earlier outputs are passed on. To place one, write {Previous task output: ${example}}.`
        }
      />
      <Section title="Quality control">
        <Text
          name="qcRole"
          label="Reviewer's role"
          look="prose"
          placeholder="None: the first result counts"
        />
        {card.reviewer && (
          <>
            <Lines name="verificationCriteria" label="Criteria" />
            <div className="pair">
              <Count name="maxRetries" label="Attempts" placeholder="2" />
              <Text
                name="reviewAgent"
                label="Reviewing agent"
                placeholder="The same"
                suggestions={choices?.agents}
              />
            </div>
          </>
        )}
      </Section>
    </>
  );
}

function ScriptFields({ card: { fields }, drawing: { lambdas } }: Props): ReactElement {
  const shared = fields.lambdaScript
    ? undefined
    : lambdas.find(({ id, script }) => id === fields.lambdaId && script);
  const [script, language] = shared ? ['script', 'language'] : ['lambdaScript', 'lambdaLanguage'];
  const hint = shared
    ? `Shared by every task that uses "${shared.id}".`
    : 'Gets { tasks, meta } and returns the output. Without a script, the inputs are joined.';
  const editors = (
    <>
      <Text name={script} label="Script" look="code" hint={hint} />
      <Choice name={language} label="Language" options={Object.entries(LANGUAGES)} />
    </>
  );
  if (!shared) return editors;
  const set = (values: Json): void => edit({ type: 'setLambda', id: shared.id, values });
  return <Form value={{ fields: shared, set }}>{editors}</Form>;
}

/** Choosing and adding are two steps, since the arrow keys change a closed list's value. */
function Dependencies({ card, drawing: { cards } }: Props): ReactElement {
  const [chosen, choose] = useState('');
  const others = cards.filter(({ key, id }) => key === id && key !== card.key && !card.after.includes(key));
  const from = others.find(({ key }) => key === chosen)?.key ?? '';
  return (
    <Section title="Depends on">
      <ul className="rows">
        {card.dependencies.map(id => (
          <li key={id}>
            <span>{cards.find(({ key }) => key === id)?.title ?? `${id} (unknown)`}</span>
            <Button
              icon="close"
              label={`Stop depending on ${id}`}
              onClick={() => edit({ type: 'remove', keys: [], links: [{ from: id, to: card.key }] })}
            />
          </li>
        ))}
        <li>
          <select
            aria-label="A task to depend on"
            value={from}
            onChange={({ target }) => choose(target.value)}
          >
            <option value="">Choose a task…</option>
            {others.map(({ key, title }) => (
              <option key={key} value={key}>
                {title} ({key})
              </option>
            ))}
          </select>
          <Button
            icon="add"
            label="Add the dependency"
            onClick={() => from && edit({ type: 'connect', links: [{ from, to: card.key }] })}
          />
        </li>
      </ul>
    </Section>
  );
}

function Files({ card: { key, files } }: Props): ReactElement {
  const detach = (path: string): void =>
    edit({ type: 'setTask', key, values: { files: files.filter(other => other !== path) } });
  return (
    <Section title="Files">
      <ul className="rows">
        {files.map((path, index) => (
          <li key={index}>
            <Button look="link" label={path} onClick={() => post({ type: 'openFile', path })}>
              {path}
            </Button>
            <Button icon="close" label={`Detach ${path}`} onClick={() => detach(path)} />
          </li>
        ))}
      </ul>
      <Button look="secondary" icon="attach" onClick={() => post({ type: 'pickFiles', key })}>
        Attach Files…
      </Button>
    </Section>
  );
}

function MoreFields({ card, drawing }: Props): ReactElement {
  const choices = useStudio(state => state.choices);
  const faultOf = (id: string): string | undefined => {
    if (!id.trim()) return 'A task needs an id.';
    return drawing.cards.some(other => other.id === id) ? 'Another task has this id.' : undefined;
  };
  return (
    <Section title="More" isOpen={false}>
      <Field
        label="Id"
        value={card.id}
        isWhole
        check={faultOf}
        onCommit={id => edit({ type: 'rename', key: card.key, id })}
      />
      <Flag name="approval" label="Wait for approval before it starts" />
      {card.isAgent ? (
        <>
          <Text name="agent" label="Agent" placeholder="The workflow's" suggestions={choices?.agents} />
          <Text name="promptId" label="Governed prompt" suggestions={choices?.prompts} />
          <Text name="trackerTask" label="Tracker task" suggestions={choices?.tasks} />
          <Choice
            name="worktree"
            label="Git worktree"
            options={[
              [null, 'As the workflow says'],
              [true, 'One of its own'],
              [false, 'None'],
            ]}
          />
          <Text name="recommendedModel" label="Recommended model" hint="Only a Mimir server reads this." />
          <div className="pair">
            <Text name="estimatedDuration" label="Estimated time" />
            <Count name="estimatedToolCalls" label="Estimated tool calls" least={0} />
          </div>
        </>
      ) : (
        <div className="pair">
          <Text
            name="lambdaId"
            label="Shared script"
            suggestions={drawing.lambdas.map(({ id }) => ({ value: id }))}
          />
          <Text name="lambdaName" label="Script name" />
        </div>
      )}
      <div className="pair">
        <Count name="timeout" label="Time limit, seconds" />
        <Count name="parallelGroup" label="Parallel group" least={0} />
      </div>
      <Text name="description" label="Description" look="prose" />
      {card.isAgent && (
        <>
          <Text name="context" label="Context" look="prose" />
          <Lines name="successCriteria" label="Success criteria" />
        </>
      )}
      <Choice
        name="taskType"
        label="Done by"
        options={[
          ['agent', 'An agent'],
          ['transformer', 'A script'],
        ]}
      />
    </Section>
  );
}

export function TaskForm(props: Props): ReactElement {
  const { key, id, fields, isAgent, kind } = props.card;
  return (
    <Form value={{ fields, set: values => edit({ type: 'setTask', key, values }) }}>
      <Text name="title" label="Title" placeholder={id} />
      {isAgent && <AgentFields {...props} />}
      {kind === 'script' && <ScriptFields {...props} />}
      <Dependencies {...props} />
      {isAgent && <Files {...props} />}
      <MoreFields {...props} />
    </Form>
  );
}
