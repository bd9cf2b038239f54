import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { AskServiceToken } from '../../../plugins/review/asking';
import { agentsYaml, standInAgent, standInRuns } from '../../support/agents';
import { programPath } from '../../support/programs';
import { FILE, ID, openReview } from './support';

const withAgent = agent => openReview({ files: { '.vector/agents.yaml': agentsYaml({ robo: agent }) } });
const script = headless => ({ command: "sh '<instruction>'", headless });

it('gives the agent the thread with its code, shows that it waits, and posts what it only prints', async () => {
  const { project, ctx, comment, threads } = await withAgent(standInAgent('--wait'));
  const thread = await comment('tax.js:2', 'Why #{rate} and $(this)?');
  const asking = project.run('review.ask', { id: ID, thread: '1' });
  await expect
    .poll(() => standInRuns(project.root))
    .toMatchObject([
      { prompt: expect.stringMatching(/const due = net \* rate;[^]*Why #\{rate\} and \$\(this\)\?/) },
    ]);
  expect(ctx.use(AskServiceToken).stateOf(ID, thread)).toMatchObject({ agent: 'robo' });
  await project.write({ '.stand-in/release': '' });
  await asking;
  expect((await threads())[0].comments[1]).toMatchObject({
    author: { kind: 'agent', name: 'robo' },
    body: expect.stringMatching(/^Answer: /),
  });
  expect(ctx.use(AskServiceToken).stateOf(ID, thread)).toBeUndefined();
});

it.each([
  [
    'the command line',
    `"${process.execPath}" "${programPath()}" review reply ${ID} 1 Fixed --agent Robo; echo chatter`,
  ],
  ['the file', `"${process.execPath}" edit.cjs; echo chatter`],
])('posts nothing more when the agent answers through %s', async (_name, headless) => {
  const { project, comment, threads } = await withAgent(script(headless));
  await project.write({
    'edit.cjs': `const review = require('./${FILE}');\nreview.threads[0].comments.push({ body: 'Fixed', author: { kind: 'agent' } });\nrequire('fs').writeFileSync('${FILE}', JSON.stringify(review));`,
  });
  await comment('tax.js:2', 'Why?');
  await project.run('review.ask', { id: ID });
  expect((await threads()).map(({ comments }) => comments.map(({ body }) => body))).toEqual([
    ['Why?', 'Fixed'],
  ]);
});

it.each([
  ['sh -c "echo no quota >&2; exit 3"', 'robo exited with 3. no quota'],
  ['sh -c "echo Not logged in; exit 1"', 'robo exited with 1. Not logged in'],
  ['sh -c true', 'robo ended without an answer.'],
])('shows that the agent failed: %s', async (headless, failure) => {
  const { project, ctx, comment } = await withAgent(script(headless));
  const thread = await comment('tax.js:2', 'Why?');
  await expect(project.run('review.ask', { id: ID, thread: '1' })).rejects.toThrow(failure);
  expect(ctx.use(AskServiceToken).stateOf(ID, thread)).toMatchObject({ failure });
});

it('posts a printed answer without its colours', async () => {
  const { project, comment, threads } = await withAgent(script('cat answer.txt'));
  await project.write({ 'answer.txt': '\x1b[1mYes\x1b[0m\n' });
  await comment('tax.js:2', 'Why?');
  await project.run('review.ask', { id: ID, thread: '1' });
  expect((await threads())[0].comments[1].body).toBe('Yes');
});

it('tells the agent when the working files are not the ones under review', async () => {
  const { project, git, threads } = await withAgent(script('cat'));
  git('checkout', '-q', 'main');
  await project.run('review.ask', { id: ID });
  expect((await threads())[0].comments[0].body).toContain('not checked out in this folder');
});

it("falls back to Copilot's path and arguments, and answers a whole review in a thread of its own", async () => {
  const { project, threads } = await openReview({
    files: {
      'my tools/stand-in': '#!/bin/sh\necho "Looks fine: $@"\n',
      '.vector/workbench.yaml':
        'plugins:\n  review: { copilot: { path: ./my tools/stand-in, args: -s --flag } }\n',
    },
  });
  chmodSync(`${project.root}/my tools/stand-in`, 0o755);
  await project.run('review.ask', { id: ID });
  expect(await threads()).toMatchObject([
    { comments: [{ body: 'Looks fine: -s --flag', author: { name: 'copilot' } }] },
  ]);
});
