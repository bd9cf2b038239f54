import { execFile } from 'node:child_process';
import { readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { copyWritable } from '../../src/testing/fixtures';
import { memos } from '../support/memos';
import { connectMcp, vwb } from '../support/programs';
import { openProject, repository } from '../support/project';

const node = (project, ...args) =>
  promisify(execFile)(process.execPath, args, { cwd: project.root }).catch(error =>
    Promise.reject(new Error(error.stdout + error.stderr)),
  );

async function withExamples(files = {}) {
  const project = await openProject({ allowPlugins: true, files });
  copyWritable(`${repository}examples/plugins`, `${project.root}/.vector/plugins`);
  await project.write({});
  return project;
}

it('follows the tutorial', async () => {
  const tutorial = /## Tutorial[^]*?\n## /.exec(readFileSync(`${repository}docs/plugins.md`, 'utf8'))[0];
  const project = await openProject({ only: true });
  let checked = 0;
  for (const [, , language, path, body] of tutorial.matchAll(/^(`{3,})(\w+) ?(.*)\n([^]*?)^\1$/gm)) {
    if (language !== 'sh') await project.write({ [path]: body });
    for (const [, command, expected] of language === 'sh' ? body.matchAll(/^vwb (.*)\n(?:# (.*))?/gm) : []) {
      expect(await vwb(project, command.split(' '))).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(expected ?? ''),
      });
      if (expected) checked++;
    }
  }
  expect(checked).toBe(4);
  await project.write({ 'node_modules/.keep': '' });
  symlinkSync(repository, `${project.root}/node_modules/vector-workbench`);
  expect(
    (await node(project, '--test', '--test-reporter=tap', '.vector/plugins/estimate/plugin.test.mjs')).stdout,
  ).toContain('# pass 1');
  await vwb(project, ['plugin', 'approve', 'estimate', '--yes']);
  expect((await (await connectMcp(project)).call('estimate_total', { file: 'plan.md' })).text).toBe(
    '{"days":3}',
  );
});

it('scaffolds a plugin whose own test passes, and which type-checks as the examples do', async () => {
  const project = await withExamples({
    'node_modules/.keep': '',
    '.vector/plugins/typed.js': `/** @param {import('./my-notes/workbench').PluginContext} ctx */
      export const misuse = async ctx => [
        ${[
          "ctx.use('git').commitOf(1)",
          "ctx.use('tasks').create({})",
          "(await ctx.use('search').find(''))[0].rank",
          "ctx.use('citations').citing()",
          "ctx.useOptional('gates').checks()",
        ]
          .map(call => `// @ts-expect-error\n${call},`)
          .join('\n')}
      ];`,
  });
  symlinkSync(repository, `${project.root}/node_modules/vector-workbench`);
  await project.run('plugin.new', { id: 'my-notes' });
  await expect(project.run('plugin.new', { id: 'my-notes' })).rejects.toMatchObject({
    code: 'already-exists',
  });
  expect(
    (await node(project, '--test', '--test-reporter=tap', '.vector/plugins/my-notes/plugin.test.mjs')).stdout,
  ).toContain('# pass 1');

  const sources = readdirSync(`${project.root}/.vector/plugins`, { recursive: true }).filter(name =>
    /\.m?js$/.test(name),
  );
  const options =
    '--noEmit --allowJs --checkJs --strict --module preserve --target es2023 --types node --typeRoots'.split(
      ' ',
    );
  const tsc = `${repository}node_modules/typescript/bin/tsc`;
  expect(
    (
      await node(
        project,
        tsc,
        ...options,
        `${repository}node_modules/@types`,
        ...sources.map(name => `.vector/plugins/${name}`),
      )
    ).stdout,
  ).toBe('');
});

it('renders the endpoint and decision-matrix examples', async () => {
  const project = await withExamples({
    'a.md':
      '```endpoint\nmethod: GET\npath: /loans\nsummary: All\nresponses: [{ status: 404, when: none }]\n```\n```endpoint\nmethod: GOT\npath: /\nsummary: x\n```\n' +
      '```decision-matrix\nweights: { cost: 1, speed: 3 }\noptions: { A: { cost: 5, speed: 1 }, B: { cost: 1, speed: 3 } }\n```',
  });
  const { html, problems } = await project.render('a.md');
  expect(html).toMatch(
    /method GET[^]*<dt>404<\/dt>[^]*<output>8<[^]*class="best"><th scope="row">B[^]*<output>10</,
  );
  expect(problems).toMatchObject([{ line: 8, message: expect.stringContaining('Did you mean "GET"?') }]);
});

it('adds a rule and a tool in the review-by example, whose settings are checked', async () => {
  const project = await withExamples({
    ...memos(['Old', '', 'review-by: 2020-01-01\n'], ['Fresh', '', 'review-by: 2999-01-01\n']),
    '.vector/workbench.yaml': 'plugins:\n  review-by: { severity: error }\n',
  });
  const { problems } = await project.run('validate');
  expect(problems.filter(({ rule }) => rule === 'review-by')).toMatchObject([
    { path: 'doc/memo/memo-001-m.md', line: 3, severity: 'error' },
  ]);
  expect(
    JSON.parse((await (await connectMcp(project, ['--allow-plugins'])).call('review_by_due')).text),
  ).toMatchObject([{ id: 'memo-001-m' }]);
  await project.write({ '.vector/workbench.yaml': 'plugins:\n  review-by: { severity: loud }\n' });
  expect((await vwb(project, ['due', '--allow-plugins'])).stderr).toContain(
    '"severity" must be one of: warning, error',
  );
});
