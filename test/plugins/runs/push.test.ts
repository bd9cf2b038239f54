import { once } from 'node:events';
import { createServer } from 'node:http';
import { dirname, join, relative } from 'node:path';
import { json as bodyOf } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { findTool } from '../../support/tools';
import { TASK, openRuns, taskFile } from './support';
import { openWork } from './work-support';

async function openWithRemote(opening = openRuns()) {
  const runs = await opening;
  const remote = join(runs.root, '../remote.git');
  runs.git('init', '-q', '--bare', remote);
  runs.git('remote', 'add', 'origin', relative(runs.root, remote));
  runs.git('push', '-q', 'origin', 'main');
  return { ...runs, remote, there: (...args) => runs.git('-C', remote, ...args) };
}

/** Answers the GraphQL of `gh pr create`. gh speaks plain HTTP to `github.localhost`, and here through this as its proxy. */
async function standInGitHub(home: string) {
  const pulls = [];
  const server = createServer(async (request, response) => {
    const { query = '', variables } = await bodyOf(request).catch(() => ({}));
    const repository = {
      id: 'R1',
      name: 'shop',
      owner: { login: 'acme' },
      defaultBranchRef: { name: 'main' },
      viewerPermission: 'WRITE',
    };
    let data: object = {
      repository: { ...repository, pullRequests: { nodes: pulls } },
      repo_000: repository,
      viewer: { login: 'me' },
    };
    if (query.includes('createPullRequest')) {
      pulls.push({
        ...variables.input,
        id: 'P1',
        number: 1,
        state: 'OPEN',
        url: 'http://github.localhost/acme/shop/pull/1',
      });
      data = { createPullRequest: { pullRequest: { id: 'P1', url: pulls[0].url } } };
    } else if (query.includes('pullRequests('))
      data = {
        repository: {
          defaultBranchRef: { name: 'main' },
          pullRequests: {
            nodes: pulls.map(({ id, number, state, url, baseRefName, headRefName }) => ({
              id,
              number,
              state,
              url,
              baseRefName,
              headRefName,
            })),
          },
        },
      };
    else if (!query.includes('repo_000')) data = { repository };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const proxy = `http://127.0.0.1:${server.address().port}`;
  const env = {
    ...{
      HTTP_PROXY: proxy,
      HTTPS_PROXY: proxy,
      http_proxy: proxy,
      https_proxy: proxy,
      NO_PROXY: '',
      no_proxy: '',
    },
    ...{
      GH_HOST: 'github.localhost',
      GH_TOKEN: 'dummy',
      GH_ENTERPRISE_TOKEN: 'dummy',
      GH_CONFIG_DIR: join(home, 'gh'),
    },
    ...{ GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: '0', XDG_STATE_HOME: join(home, 'state') },
    PATH: `${dirname(findTool('gh'))}:${process.env.PATH}`,
  };
  return { pulls, env };
}

it("pushes a run's work under the person's name, without their uncommitted files, and never by force", async () => {
  const { work, send, ok, refusal, write, there, checkout, git } = await openWithRemote();
  write({ '.vector/private.yaml': 'not: shared\n' });
  const { id, branch } = await work('echo new > made.txt');
  const before = checkout();
  expect(await ok('run', 'push', id)).toEqual({ branch, remote: 'origin' });
  expect(there('diff', '--name-only', 'main', branch)).toBe('made.txt');
  expect(there('log', '--format=%an %(trailers:key=Vector-Run,separator=)', `main..${branch}`)).toBe(
    `Reviewer Vector-Run: ${id}`,
  );
  expect(checkout()).toEqual(before);

  await send(id, 'do: echo more >> made.txt');
  await ok('run', 'push', id);
  expect(there('log', '--format=%an', `main..${branch}`)).toBe('Reviewer\nReviewer');
  expect(there('show', `${branch}:made.txt`)).toBe('new\nmore');

  const theirs = git('commit-tree', '-m', 'Theirs', '-p', there('rev-parse', branch), 'main^{tree}');
  git('push', '-q', 'origin', `${theirs}:refs/heads/${branch}`);
  expect((await refusal('run', 'push', id)).message).toContain('rejected');
  expect(there('rev-parse', branch)).toBe(theirs);
  await ok('run', 'merge', id);
  expect((await refusal('run', 'push', id)).code).toBe('wrong-status');
});

it.skipIf(!findTool('gh'))(
  "keeps the branch's own commits, and opens one pull request with the report",
  async () => {
    const { work, attempt, ok, there, git, root, remote, commit } = await openWithRemote();
    commit({
      'rate.txt': '1\n',
      '.vector/memory/rate.md': '---\nfiles: [rate.txt]\n---\n\nThe rate is 1.\n',
    });
    git('push', '-q', 'origin', 'main');
    git('remote', 'set-url', 'origin', 'http://github.localhost/acme/shop.git');
    git('remote', 'set-url', '--push', 'origin', remote);
    const { pulls, env } = await standInGitHub(dirname(root));
    const { id, branch, title } = await work(
      'vwb item status shop-a1 done && git commit -qam Complete && echo 2 > rate.txt',
    );
    await ok('review', 'comment', id, 'rate.txt:1', 'Why two?');
    const worktrees = git('worktree', 'list');
    for (let push = 0; push < 2; push++) {
      const { json, stderr } = await attempt(['run', 'push', id], { env });
      expect(json, stderr).toEqual({
        branch,
        remote: 'origin',
        url: 'http://github.localhost/acme/shop/pull/1',
      });
    }
    expect(there('log', '--format=%s', `main..${branch}`)).toBe(`${title}\nComplete`);
    expect(git('worktree', 'list')).toBe(worktrees);
    expect(pulls).toMatchObject([{ title, baseRefName: 'main', headRefName: branch }]);
    expect(pulls[0].body).toContain('### Tasks completed (1)\n\n- `shop-a1` Round the tax');
    expect(pulls[0].body).toContain('### Drifted (1)\n\n- `rate`');
    expect(pulls[0].body).toContain('### Open threads (1)\n\n- Why two?');
  },
);

it('pushes an integration branch with its commit for each task', async () => {
  const { ok, write, there } = await openWithRemote(openWork({ a: {}, b: { after: ['a'] } }));
  write({ '.vector/private.yaml': 'not: shared\n' });
  const { run, branch } = await ok('work', 'shop-epic');
  await ok('run', 'push', run);
  expect(there('log', '--format=%an %s', `main..${branch}`)).toBe('Reviewer Task b\nReviewer Task a');
  expect(there('diff', '--name-only', 'main', branch)).not.toContain('private');
});

it('merges a run whose task the base has edited too', async () => {
  const edited = (tag, minute) =>
    taskFile('Round the tax', '- [ ] Round it', `tags: [${tag}]\nupdated_at: 2026-01-01T00:0${minute}:00Z\n`);
  const { work, commit, ok, read } = await openRuns({ [TASK]: edited('old', 0) });
  const { id } = await work('vwb task update shop-a1 --tag agent');
  commit({ [TASK]: edited('person', 1) });
  await ok('run', 'merge', id);
  expect(read(TASK)).toContain('tags: [agent, person]\n');
});
