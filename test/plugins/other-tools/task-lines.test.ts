// The numbers and references of task lines, as people and agents vary them.
import { expect, it } from 'vitest';
import { openProject } from '../../support/project';

const REQUIREMENTS = '# R\n\n### Requirement 1\n\n### Requirement 2\n\n## Requirement 3\n';
const open = tasks =>
  openProject({ files: { '.kiro/specs/a/requirements.md': REQUIREMENTS, '.kiro/specs/a/tasks.md': tasks } });

it.each([
  ['Task 6: Work', '6'],
  ['**Task 6.1:** Work', '6.1'],
  ['8) Work', '8'],
  ['T007.1 Work', 'T007.1'],
  ['T-006 Work', 'T-006'],
  ['✅ T012 Work', 'T012'],
])('takes the id of %j from its number', async (line, number) => {
  const project = await open(`- [ ] ${line}\n`);
  expect(await project.run('item.list', { role: 'task' })).toMatchObject([
    { id: `a/${number}`, title: 'Work' },
  ]);
});

it.each([
  ['**Requirements**: 1.1, 2.2', ['1', '2']],
  ['**Requirements:** 2.1 · **Pillar**: 1', ['2']],
  ['*Requirements: 2.1*', ['2']],
  ['Requirements: 3.1', ['3']],
  ['**Validates**: Requirements 2.1', ['2']],
  ['_需求：2.1_', ['2']],
  ['_Estimate: 2 hours_', []],
  ['_Depends: 2.1_', []],
])('links %j to the requirements %j', async (detail, numbers) => {
  const project = await open(`- [ ] 1. Work\n  - ${detail}\n`);
  const links = JSON.stringify(await project.run('links', { id: 'a/1' }));
  expect(links.match(/(?<=#requirement-)\d/g) ?? []).toEqual(numbers);
});

it('holds back a task that depends on an open one', async () => {
  const details = [
    '**Depends**: —',
    '_Depends: 1_',
    '**Depends on**: Task 9, Task 1',
    '**Dependencies**: Vue 3',
    '**Depends**: 5, 9',
  ];
  const project = await open(
    `${details.map((detail, at) => `- [ ] ${at + 1}. Work\n  - ${detail}\n`).join('')}- [x] 9. Done\n`,
  );
  expect((await project.run('item.list', { ready: true })).map(({ id }) => id)).toEqual([
    'a/1',
    'a/4',
    'a/5',
  ]);
});

it.each(['**FR-002**: Pay', '**FR-002:** Pay', 'FR-002: Pay'])(
  'links a Spec Kit task to %j',
  async stated => {
    const project = await openProject({
      files: {
        'specs/001-a/spec.md': `# A\n\n## Other\n\n- **FR-0021**: Ship\n\n## Paying\n\n- ${stated}\n`,
        'specs/001-a/tasks.md': '- [ ] T001 Meet FR-002\n',
      },
    });
    expect(JSON.stringify(await project.run('links', { id: '001-a/T001' }))).toContain('spec.md#paying');
  },
);
