// The Action's own steps, run as GitHub's documentation says that its runner does. No runner takes part.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { writeFiles } from '../../../src/testing/fixtures';
import { repositoryIn } from '../../support/git';
import { openLoop, rfc, task } from '../../support/loop';
import { openProject, repository } from '../../support/project';
import { findTool } from '../../support/tools';

const read = path => readFileSync(resolve(repository, path), 'utf8');
const action = load(read('action.yml'));
const [WORKFLOW, GITLAB] = [...read('docs/pull-requests.md').matchAll(/```yaml\n([^]*?)```/g)].map(
  match => match[1],
);

/** A checkout as CI makes it for a pull request: one detached merge commit, and no branch. */
async function openPullRequest(files) {
  const { project, git, commit } = await openLoop(task('a'));
  git('checkout', '-q', '-b', 'work');
  await commit(files);
  git('checkout', '-q', '--detach', 'main');
  git('merge', '-q', '--no-ff', '-m', 'Merge', 'work');
  git('update-ref', 'refs/pull/1/merge', 'HEAD');
  const temp = join(project.root, '..');
  const checkout = join(temp, 'checkout');
  git('init', '-q', checkout);
  git('-C', checkout, 'remote', 'add', 'origin', `file://${project.root}`);
  git('-C', checkout, 'fetch', '-q', '--depth=1', 'origin', '+refs/pull/1/merge:refs/remotes/pull/1/merge');
  git('-C', checkout, 'checkout', '-q', 'refs/remotes/pull/1/merge');
  const bash = (script, cwd, env) =>
    spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script], {
      cwd: resolve(checkout, cwd),
      encoding: 'utf8',
      env: { ...process.env, ...project.env, ...env },
    });
  return { temp, bash, launchers: (await project.workbench.host.project.launchers()).folder };
}

function runAction({ temp, bash }, inputs = {}) {
  const values = {
    'github.action_path': repository,
    'inputs.base': 'main',
    'inputs.root': '.',
    'inputs.strict': 'false',
    ...inputs,
  };
  const filled = text => text.replace(/\$\{\{ (.*?) \}\}/g, (_, name) => values[name]);
  const files = { GITHUB_OUTPUT: join(temp, 'output'), GITHUB_STEP_SUMMARY: join(temp, 'summary') };
  for (const file of Object.values(files)) writeFileSync(file, '');
  const forge = {
    GITHUB_SERVER_URL: 'https://forge.example',
    GITHUB_REPOSITORY: 'a/b',
    GITHUB_SHA: 'c0ffee',
  };
  const results = action.runs.steps.map(({ run, env = {}, 'working-directory': folder }) => {
    // An expression in a script would let a branch's name be run.
    expect(run).not.toContain('${{');
    const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, filled(value)]));
    return bash(run, filled(folder), {
      ...forge,
      ...files,
      ...own,
      GITHUB_ACTION_PATH: repository,
      RUNNER_TEMP: temp,
    });
  });
  expect(results.map(({ stderr }) => stderr).join('')).toBe('');
  const outputs = Object.fromEntries(
    read(files.GITHUB_OUTPUT)
      .trim()
      .split('\n')
      .map(line => line.split('=')),
  );
  return { codes: results.map(({ status }) => status), outputs, summary: read(files.GITHUB_STEP_SUMMARY) };
}

it('reports on a shallow checkout of a pull request, and keeps its outputs when it fails', async () => {
  const pull = await openPullRequest({ ...task('a', '', { status: 'completed' }), ...rfc(1, '[[nothing]]') });
  const { codes, outputs, summary } = runAction(pull);
  expect(codes).toEqual([0, 0, 0]);
  expect(Object.keys(outputs).sort()).toEqual(Object.keys(action.outputs));
  expect(summary.trim()).toBe(read(outputs.markdown).trim());
  expect(summary).toContain(
    '[`shop-a`](<https://forge.example/a/b/blob/c0ffee/.beans/shop-a--work.md>) Work a',
  );

  const strict = runAction(pull, { 'inputs.strict': 'true' });
  expect(strict.codes).toEqual([0, 0, 1]);
  expect(JSON.parse(read(strict.outputs.sarif)).runs[0].results).toMatchObject([{ ruleId: 'broken-link' }]);
});

it("runs the script of the manual's GitLab job", async () => {
  const { temp, bash, launchers } = await openPullRequest(task('a', '', { status: 'completed' }));
  const { script, artifacts } = load(GITLAB)['vector-report'];
  bash('git fetch -q --unshallow origin $(git rev-parse HEAD)', '.', {});
  const { status, stderr } = bash(script.join('\n'), '.', {
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main',
    PATH: `${launchers}:${process.env.PATH}`,
  });
  expect(status, stderr).toBe(0);
  expect(read(join(temp, 'checkout', artifacts.paths[0]))).toContain('Tasks completed (1)');
});

it.skipIf(!findTool('actionlint'))(
  "has workflows that pass actionlint, the manual's against the Action's inputs and outputs",
  async () => {
    const local = WORKFLOW.replace(/OWNER\/vector-workbench@\S+/, './');
    const { root } = await openProject({
      only: true,
      files: {
        'action.yml': read('action.yml'),
        '.github/workflows/ci.yml': read('.github/workflows/ci.yml'),
      },
    });
    repositoryIn(root);
    function lint(workflow) {
      writeFiles(root, { '.github/workflows/report.yml': workflow });
      const { status, stdout, stderr } = spawnSync(findTool('actionlint'), [], {
        cwd: root,
        encoding: 'utf8',
      });
      return [status, stdout + stderr];
    }
    expect(lint(local)).toEqual([0, '']);
    expect(lint(local.replaceAll('outputs.sarif', 'outputs.nothing'))).toEqual([
      1,
      expect.stringContaining('"nothing"'),
    ]);
  },
);
