import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { LOG_ARGUMENTS, parseLog } from '../../plugins/citations/git-log';
import { forAgents } from '../../plugins/validation/output';
import { openLoop, task } from '../support/loop';

it('links the files of a commit that changes 100, and none of one that changes 101', async () => {
  const { run, commit } = await openLoop({ ...task('aaaa', ''), ...task('bbbb', '') });
  const files = (folder, length) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [`${folder}/${index}.ts`, `${folder}${index}`]));
  await commit(files('few', 100), 'For shop-aaaa');
  await commit(files('many', 101), 'For shop-bbbb');
  const behind = async target => (await run('context.get', { target })).items.map(({ id }) => id);
  expect([await behind('few/0.ts'), await behind('many/0.ts')]).toEqual([['shop-aaaa'], []]);
});

it('reads the latest 20,000 commits', async () => {
  const { project } = await openLoop({});
  const git = (args, input = '') =>
    execFileSync('git', args, { cwd: project.root, input, encoding: 'utf8', maxBuffer: 1e8 });
  const commitOf = (_, index) =>
    `commit refs/heads/long\ncommitter A <a@example.com> ${index + 1} +0000\ndata <<.\n${index}\n.\n`;
  git(['fast-import', '--quiet'], Array.from({ length: 20_001 }, commitOf).join(''));
  const log = await parseLog(git([...LOG_ARGUMENTS, 'long']));
  expect([log[0].commit.message, log.at(-1).commit.message]).toEqual(['1\n', '20000\n']);
});

it('gives agents 200 lines of problems, errors first, and counts the rest', () => {
  const problem = severity => ({ path: 'a.md', line: 1, rule: 'rule', message: 'Wrong.', severity });
  const problems = [...Array(200).fill(problem('warning')), problem('error')];
  const lines = forAgents({ problems }, '/').split('\n');
  expect([lines.length, lines[0], lines[200]]).toEqual([
    201,
    expect.stringMatching(/^ERROR/),
    expect.stringMatching(/^1 more line left out/),
  ]);
});
