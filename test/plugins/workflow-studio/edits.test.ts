import { describe, expect, it } from 'vitest';
import { drawingOf } from '../../../plugins/workflow-studio/model/drawing';
import { applyEdit } from '../../../plugins/workflow-studio/model/edits';
import { readWorkflow } from '../../../plugins/workflows/contract';

const HAND_WRITTEN = `{ "name": "Notes", "x-team": { "keep": 1.50 },
  "tasks": [
    { "id": "scan", "agentRoleDescription": "Engineer", "parallelGroup": 0, "pr": 12 },
    { "id": "write", "agentRoleDescription": "Writer", "dependencies": ["scan"],
      "prompt": "Use {Previous task output: scan}." } ],
  "parallelGroups": [ { "id": 0, "name": "First", "taskIds": ["scan"] } ] }
`;
const position = { x: 10.4, y: 20 };
const after = (edit, text = HAND_WRITTEN) => applyEdit(text, edit).text;
const parsed = (edit, text = HAND_WRITTEN) => JSON.parse(after(edit, text));
const withTasks = (...tasks) => JSON.stringify({ tasks: tasks.map(task => ({ agent: 'robo', ...task })) });

function draw(text) {
  const { workflow, problems } = readWorkflow(text);
  return drawingOf(text, workflow, problems, 'file');
}

describe('an edit', () => {
  it('moves a task and leaves every other byte', () => {
    expect(after({ type: 'move', places: [['scan', position]] })).toBe(
      HAND_WRITTEN.replace('"pr": 12', '"pr": 12, "position": { "x": 10, "y": 20 }'),
    );
  });

  it('renames a task wherever it is named', () => {
    expect(after({ type: 'rename', key: 'scan', id: '$&' })).toBe(HAND_WRITTEN.replaceAll('scan', '$$&'));
    expect(() => after({ type: 'rename', key: 'scan', id: 'write' })).toThrow('already in use');
  });

  it('removes a task from its dependents and its group', () => {
    const { tasks, parallelGroups } = parsed({ type: 'remove', keys: ['scan'], links: [] });
    expect([tasks.length, tasks[0].dependencies, parallelGroups[0].taskIds]).toEqual([1, [], []]);
  });

  it('connects once, and disconnects', () => {
    const links = [{ from: 'scan', to: 'write' }];
    expect(after({ type: 'connect', links })).toBe(HAND_WRITTEN);
    expect(after({ type: 'connect', links }, after({ type: 'remove', keys: [], links }))).toBe(HAND_WRITTEN);
  });

  it('groups under a new number, and names the group', () => {
    const grouped = after({ type: 'group', keys: ['scan', 'write'] });
    const named = after({ type: 'nameGroup', id: 1, name: 'Both' }, grouped);
    expect(draw(named).groups).toEqual([{ id: 1, name: 'Both' }]);
    expect(JSON.parse(named).parallelGroups[0].taskIds).toEqual([]);
    expect(draw(after({ type: 'ungroup', keys: ['scan', 'write'] }, named)).groups).toEqual([]);
  });

  it('duplicates tasks with the links between them', () => {
    const places = ['scan', 'write'].map(key => [key, position]);
    expect(parsed({ type: 'duplicate', places }).tasks.slice(2)).toMatchObject([
      { id: 'scan-1', pr: 12 },
      { id: 'write-1', dependencies: ['scan-1'], prompt: 'Use {Previous task output: scan-1}.' },
    ]);
  });

  it.each(['pm', 'worker', 'qc', 'script', 'approval'])('adds a valid %s to an empty file', kind => {
    const { text, outcome } = applyEdit('', { type: 'add', piece: { kind }, after: [], position });
    expect(draw(text)).toMatchObject({ problems: [], cards: [{ kind, key: outcome.added[0] }] });
  });

  it('takes a plan into an empty workflow, which keeps its name', () => {
    const plan = { name: 'Plan', description: 'Goal', tasks: [{ id: 'a', prompt: undefined }] };
    expect(parsed({ type: 'adopt', plan }, '{"name":"Mine"}')).toEqual({
      name: 'Mine',
      description: 'Goal',
      tasks: [{ id: 'a' }],
    });
  });

  it('tells two tasks with one id apart, and leaves the dependents with the one that stays', () => {
    const text = withTasks({ id: 'a' }, { id: 'a', title: 'Twin' }, { id: 'b', dependencies: ['a'] });
    const { key } = draw(text).cards[1];
    expect(after({ type: 'rename', key, id: 'c' }, text)).toBe(text.replace('"a","title"', '"c","title"'));
    expect(parsed({ type: 'remove', keys: ['a'], links: [] }, text).tasks).toMatchObject([
      { title: 'Twin' },
      { dependencies: ['a'] },
    ]);
  });

  it.each([
    ['broken JSON', '{"tasks": [', 'not valid JSON'],
    ['a task that is gone', withTasks({ id: 'a' }), 'no longer in the file'],
    ['a value of another type', withTasks({ id: 'a' }, { id: 'b', dependencies: 'a' }), 'must be a list'],
  ])('is refused for %s', (_name, text, message) => {
    expect(() => after({ type: 'connect', links: [{ from: 'a', to: 'b' }] }, text)).toThrow(message);
  });
});

describe('a drawing', () => {
  it('offers the agents of an early prototype, which survive the first task', () => {
    const text = '{"agents": [{"id": "qc-1", "name": "Tester", "role": "Tests it"}]}';
    const [piece] = draw(text).templates;
    expect(piece).toEqual({ kind: 'qc', name: 'Tester', role: 'Tests it' });
    expect(parsed({ type: 'add', piece, after: [], position }, text)).toMatchObject({
      ...JSON.parse(text),
      tasks: [{ title: 'Tester', agentRoleDescription: 'Tests it' }],
    });
  });

  it('marks the edges of a cycle, and draws none for an unknown dependency', () => {
    const { cards } = draw(
      withTasks({ id: 'a', dependencies: ['b', 'x'] }, { id: 'b', dependencies: ['a'] }),
    );
    expect(cards).toMatchObject([
      { after: ['b'], cycle: ['b'], problems: [{}, { message: expect.stringContaining('"x"') }] },
      { after: ['a'], cycle: ['a'] },
    ]);
  });

  it('names the line of broken JSON', () => {
    expect(draw('{\n"tasks": [}')).toMatchObject({ isBroken: true, problems: [{ line: 2 }] });
  });
});
