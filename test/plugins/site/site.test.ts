import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agentsYaml, standInAgent } from '../../support/agents';
import { LOOP_FILES, openLoop, review, rfc, rfcPath, task } from '../../support/loop';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';
import { deadLinks, pagesOf, readSite } from './support';

const fence = (language, body) => `\`\`\`${language}\n${body}\n\`\`\`\n`;
const outOf = project => join(project.root, '../site');
const open = (files, options = {}) => openProject({ files: { ...LOOP_FILES, ...files }, ...options });
const mainOf = page => /<main[^]*<\/main>/.exec(page)[0];

async function publish(project, include = []) {
  const { pages } = await project.run('site.build', { out: outOf(project), include });
  const site = readSite(outOf(project));
  expect(pagesOf(site)).toHaveLength(pages);
  expect(deadLinks(site)).toEqual([]);
  return site;
}

it('publishes links, backlinks, queries, dashboards, the board and what blocks what', async () => {
  const project = await open({
    'README.md': '# Shop\n\nStart at [the rule](doc/rfc/accepted/rfc-001-topic.md#why-so).\n',
    ...rfc(
      1,
      `## Why so?\n\n${fence('vector-query', 'kind: task')}${fence('vector-open-doc', 'label: Next\ndoc: rfc-2#Topic 2')}`,
    ),
    ...rfc(2, 'It follows [[rfc-1#Why so?|the first]].', { status: 'draft' }),
    ...task('aaaa', 'First.'),
    ...task('bbbb', 'Second.', { more: 'blocked_by: [shop-aaaa]\n' }),
    '.vector/dashboards/desk.yaml': 'label: Desk\nsections:\n  open: { doc-type: rfc, statuses: [draft] }\n',
  });
  const site = await publish(project);
  expect(pagesOf(site)).toEqual([
    'board.html',
    'dashboard/desk.html',
    'dependencies.html',
    'document/rfc-1.html',
    'document/rfc-2.html',
    'document/rfc/index.html',
    'index.html',
    'note/index.html',
    'task/index.html',
    'task/shop-aaaa.html',
    'task/shop-bbbb.html',
  ]);
  const main = name => mainOf(site[`${name}.html`]);
  expect(main('index')).toContain('href="document/rfc-1.html#why-so"');
  expect(main('document/rfc-2')).toContain('href="../document/rfc-1.html#why-so"');
  expect(main('document/rfc-1')).toContain('href="../document/rfc-2.html#topic-2" class="open-doc"');
  expect(main('document/rfc-1')).toMatch(/<td><a href="..\/task\/shop-aaaa.html">Work aaaa/);
  expect(main('document/rfc-1')).toMatch(/Linked from 2 items[^]*It follows the first\./);
  expect(main('dashboard/desk')).toContain('href="../document/rfc-2.html">Topic 2');
  expect(main('board')).toMatch(/todo <small[^>]*>2<[^]*Work bbbb<small>shop-bbbb · <b>blocked/);
  expect(main('dependencies')).toMatch(/class="blocks"[^]*shop-aaaa.html[^]*shop-bbbb.html/);
  expect(main('task/shop-bbbb')).toMatch(
    /Blocked by shop-aaaa[^]*href="..\/task\/shop-aaaa.html" class="near-node blocker"/,
  );
  for (const page of pagesOf(site)) expect(site[page]).not.toMatch(/data-event|data-link/);
});

it("shows a README's title once, and follows its badges and its links to folders", async () => {
  const site = await publish(
    await open({
      'README.md':
        '[![CI](https://ci.example/badge.svg)](https://ci.example/)\n\n# Shop\n\nSee [more](more/).\n',
      'more/index.md': '# More\n',
    }),
  );
  const home = mainOf(site['index.html']);
  expect(home.match(/<h1/g)).toHaveLength(1);
  expect(home).toMatch(/<a href="https:\/\/ci.example\/"><span[^>]*>CI<\/span><\/a>/);
  expect(home).toContain('href="note/more/index.html"');
});

it("shows a workflow's steps, and a file that holds none as code", async () => {
  const tasks = [
    { id: 'plan', title: 'Plan <b>', agentRoleDescription: 'Planner', prompt: '```\nLeft open' },
    { id: 'build', title: 'Build', dependencies: ['plan'], trackerTask: 'shop-aaaa' },
  ];
  const site = await publish(
    await open({
      ...task('aaaa'),
      '.mimir/workflows/ship.json': JSON.stringify({ name: 'Ship', tasks }),
      '.mimir/workflows/broken.json': '{ oops',
    }),
  );
  expect(mainOf(site['workflow/ship.html'])).toMatch(
    /Left open[^]*Role:<\/strong> Planner[^]*<h2[^>]*>Build[^]*After:<\/strong> Plan &lt;b&gt;[^]*task\/shop-aaaa.html/,
  );
  expect(site['workflow/broken.html']).toMatch(/<code[^>]*>\{ oops/);
});

it('warns of a plugin that it was built without', async () => {
  const project = await open({
    '.vector/plugins/ours/plugin.json': JSON.stringify({ id: 'ours', apiVersion: 1, description: 'Ours.' }),
    '.vector/plugins/ours/index.js': 'export function activate() {}',
  });
  const build = (...flags) => vwb(project, ['site', outOf(project), ...flags]);
  expect(await build()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('without the plugin "ours"'),
  });
  expect(await build('--allow-plugins')).toMatchObject({ code: 0, stderr: '' });
});

it('keeps each address when a status changes, a title changes or a change is archived', async () => {
  const change = (folder, keep = true) =>
    Object.fromEntries(
      Object.entries({ proposal: '# Why\n', design: '# How\n', tasks: '- [ ] 1.1 Do it\n' }).map(
        ([name, text]) => [`openspec/changes/${folder}/${name}.md`, keep ? text : null],
      ),
    );
  const project = await open({
    ...rfc(1, 'One.', { status: 'draft' }),
    ...task('aaaa'),
    ...change('add-cart'),
  });
  const before = await publish(project);
  expect(before['board.html']).toContain('href="openspec-change/add-cart/tasks.html#task:1-1"');
  await project.run('item.status', { id: 'rfc-1', status: 'accepted' });
  await project.run('item.status', { id: 'shop-aaaa', status: 'completed' });
  expect((await vwb(project, ['task', 'archive'])).code).toBe(0);
  expect((await vwb(project, ['doc', 'rename', 'rfc-1', 'other'])).code).toBe(0);
  await project.write({ ...change('add-cart', false), ...change('archive/2026-02-03-add-cart') });
  const after = await publish(project);
  expect(pagesOf(after)).toEqual(pagesOf(before));
  expect(after['document/rfc/index.html']).toContain('accepted');
});

it("puts a feature's plan and checklists below it, and the feature on a home page without dates", async () => {
  const site = await publish(
    await openProject({
      files: {
        'specs/001-cart/spec.md': '# Feature Specification: Cart\n',
        'specs/001-cart/plan.md': '# Plan\n',
        'specs/001-cart/checklists/requirements.md': '# Quality\n',
        'specs/001-cart/tasks.md': '- [x] T001 Draw it\n',
        'specs/about.md': '# About\n',
        '.specify/memory/constitution.md': '# Rules\n',
      },
    }),
  );
  expect(pagesOf(site)).toEqual(
    expect.arrayContaining([
      'spec-kit/001-cart/plan.html',
      'spec-kit/001-cart/checklists/requirements.html',
      'note/specs/about.html',
    ]),
  );
  expect(mainOf(site['index.html'])).toContain('<a href="spec-kit/001-cart.html">Cart</a>');
});

it('leaves out threads, memories, runs and check output until they are asked for', async () => {
  const { project, run } = await openLoop({
    ...rfc(
      1,
      `See [[lesson]].\n\n${fence('vector-query', 'limit: 50')}${fence('vector-query', 'text: gateway')}${fence('vector-check', 'check: unit')}` +
        fence('vector-agent-button', 'label: Go\nprofile: code\nprompt: lesson') +
        fence('vector-agent-button', 'label: Go\nprofile: code\nprompt: ask.md'),
    ),
    'ask.md': 'Use #{context}.\n',
    '.vector/memory/lesson.md': '---\ntype: lesson\n---\n\nzebramemory at the gateway, by [[rfc-1]].\n',
    ...review('work', { body: 'zebrathread on [[rfc-1]] at the gateway', filePath: rfcPath(1) }),
    '.vector/checks.yaml': "checks:\n  unit: { run: node -p \"'zebra' + 'output'\" }\n",
    '.vector/agents.yaml': agentsYaml(
      { zebrarun: standInAgent('--no-fetch') },
      { profiles: { code: ['zebrarun'] } },
    ),
  });
  await run('check.run', { name: 'unit' });
  const launch = await vwb(project, ['agent', 'run', '--profile', 'code', '--prompt', 'ask.md']);
  expect(launch.code, launch.stderr).toBe(0);
  await project.reopen();
  const secretsIn = site =>
    [
      ...new Set(
        Object.values(site)
          .join()
          .match(/zebra[a-z]+/g),
      ),
    ].sort();

  expect(secretsIn(await publish(project, ['thread', 'memory', 'agent-run', 'check']))).toEqual(
    expect.arrayContaining(['zebramemory', 'zebraoutput', 'zebrarun', 'zebrathread']),
  );
  expect(secretsIn(await publish(project, ['thread']))).toEqual(['zebrathread']);
  const site = await publish(project);
  expect(secretsIn(site)).toEqual([]);
  expect(site['document/rfc-1.html']).toContain('<a title="Not on this site">lesson</a>');
  expect(await run('item.list', { kind: 'memory' })).toHaveLength(1);
  await expect(publish(project, ['threads'])).rejects.toThrow('Did you mean "thread"?');
});

it("shows an agent button's prompt, with its values and as text", async () => {
  const project = await open({
    'ask.md': '---\ntitle: Ask\n---\n\nDo <b>#{phase}</b> with #{context}.\n',
    ...rfc(
      1,
      fence(
        'vector-agent-inline-action',
        'label: Run it\nprofile: code\nprompt: ask.md\ninput: { phase: A }',
      ),
    ),
  });
  const page = (await publish(project))['document/rfc-1.html'];
  expect(page).toMatch(
    /Run it .*<\/summary><pre tabindex="0"><code>Do &lt;b&gt;A&lt;\/b&gt; with #\{context\}\.<\/code>/,
  );
  expect(page).not.toContain('data-plugin');
});

it('keeps odd names and titles as text, copies only images, and survives a file that cannot be read', async () => {
  const project = await open({
    'a b/Ünï "x".md':
      '---\ntitle: <script>alert(1)</script> & "so"\n---\n![p](../p.png) ![e](../.env) ![r](https://example.com/r.png) [code](../src/pay.ts) [[gone]] [[rfc-1#nowhere]] [bad](../bad.md)',
    'a-b/ünï-x.md': '\uFEFF# Twin\r\n\r\n[other](<../a b/Ünï "x".md>)\r\n',
    'bad.md': new Uint8Array([0xff, 0xfe, 0xfd]),
    'p.png': 'picture',
    '.env': 'TOKEN=hidden',
    '.beads/issues.jsonl': '{"id":"bd-1","title":"Bead","description":"From [[rfc-1]]."}\n',
    '.vector/workbench.yaml': 'plugins:\n  site: { title: A & B, source: "https://example.com/blob/main" }\n',
    ...rfc(1, 'One.'),
  });
  const site = await publish(project);
  const [first, second] = ['', '-2'].map(end => site[`note/a-b/ünï-x${end}.html`]);
  expect(first).toContain(
    '<title>&lt;script&gt;alert(1)&lt;/script&gt; &amp; &quot;so&quot; · A &amp; B</title>',
  );
  expect(first).toMatch(/<img src="..\/..\/assets\/images\/\w+.png"/);
  expect(first).toContain('href="https://example.com/blob/main/src/pay.ts"');
  expect(second).toContain('href="../../note/a-b/ünï-x.html"');
  expect(site['beads-task/bd-1.html']).toContain('From <a href="../document/rfc-1.html"');
  expect(Object.values(site).join()).not.toContain('TOKEN=hidden');
  for (const page of pagesOf(site)) expect(site[page]).not.toContain('<script>');
});

it('refuses a folder that it did not make, and in its own replaces only what it wrote', async () => {
  const project = await open({ 'old.md': '# Old\n', ...rfc(1, 'One.') });
  const site = out => vwb(project, ['site', out, '--json'], { cwd: join(project.root, 'src') });
  for (const out of ['.', '..', 'pay.ts'])
    expect(await site(out)).toMatchObject({ code: 1, json: { error: { code: 'already-exists' } } });
  expect(readdirSync(join(project.root, 'src'))).toEqual(['pay.ts']);

  const out = join(project.root, 'src/public');
  expect((await site('public')).json).toEqual({ pages: 5 });
  writeFileSync(join(out, 'CNAME'), 'mine');
  mkdirSync(join(out, '.vector-site-draft/left-by-a-kill'), { recursive: true });
  await project.write({ 'old.md': null });
  expect((await site('public')).json).toEqual({ pages: 3 });
  expect(readdirSync(out).sort()).toEqual(['.vector-site', 'CNAME', 'assets', 'document', 'index.html']);

  writeFileSync(join(out, 'board.html'), 'mine');
  await project.write(task('aaaa'));
  expect((await site('public')).json.error.message).toMatch(/board.html, which vwb site did not write/);
  expect(readFileSync(join(out, 'board.html'), 'utf8')).toBe('mine');
  expect(existsSync(join(out, 'document/rfc-1.html'))).toBe(true);
});

it('is refused in the editor, whose views would lose the hidden items', async () => {
  const project = await open({}, { host: 'editor' });
  await expect(publish(project)).rejects.toThrow('from the command line');
});
