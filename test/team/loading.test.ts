import { appendFileSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { BlockRegistry } from '../../src/core/pages/block-registry';
import { PageExtensions } from '../../src/core/pages/page-extensions';
import { FileWriter } from '../../src/core/files/file-writer';
import { connectMcp, vwb } from '../support/programs';
import { openProject } from '../support/project';

const hello = { id: 'mine.hello', title: 'Hello', effect: 'read', surfaces: ['cli', 'mcp'] };
const manifest = (extra = {}) =>
  JSON.stringify({ id: 'mine', apiVersion: 1, description: 'Mine.', ...extra }, undefined, 2);
const inFolder = (files, id = 'mine') =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`.vector/plugins/${id}/${name}`, text]));
const statusOf = async (project, id = 'mine') =>
  (await project.plugins()).findLast(plugin => plugin.id === id);

describe('approval', () => {
  const leavesMark = `import { writeFileSync } from 'node:fs';\nwriteFileSync(process.env.MARK, '');\n`;
  const files = {
    'a.md': '```mine\n```\n[[x]]',
    ...inFolder({
      'plugin.json': manifest({
        actions: [hello],
        blocks: [{ language: 'mine' }],
        itemKinds: ['mine'],
        activateOn: ['startup', 'pages', 'links', 'writes', 'validation'],
      }),
      'index.js': `${leavesMark}import { word } from './word.js';\nexport const activate = ctx => ctx.actions.handle('mine.hello', { run: () => word });`,
      'items.js': leavesMark,
      'word.js': "export const word = 'hi';",
    }),
  };

  async function expectNothingRuns(project, env) {
    const commands = [
      ['validate', '--fix'],
      ['render', 'a.md'],
      ['search', 'x'],
      ['plugin', 'list'],
      ['action', 'run', 'mine.hello'],
    ];
    const results = await Promise.all(commands.map(args => vwb(project, args, { env })));
    expect(results.at(-1).stderr).toContain('vwb plugin approve mine');
    const mcp = await connectMcp(project, ['--allow-run'], env);
    expect((await mcp.tools()).filter(name => /mine|approve|plugin/.test(name))).toEqual([]);
    await mcp.call('validate');
    expect(existsSync(env.MARK)).toBe(false);
  }

  it('is needed under every command, and lapses when any file changes', async () => {
    const project = await openProject({ only: true, files });
    const env = { MARK: `${project.root}/../mark` };
    await expectNothingRuns(project, env);
    expect(await vwb(project, ['plugin', 'approve', 'mine'], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--yes'),
    });

    await vwb(project, ['plugin', 'approve', 'mine', '--yes'], { env });
    const mcp = await connectMcp(project, [], env);
    expect([(await mcp.call('mine_hello')).text, existsSync(env.MARK)]).toEqual(['hi', true]);
    expect(readdirSync(`${project.root}/.vector`, { recursive: true })).toHaveLength(6);

    await project.write({ '../mark': null, ...inFolder({ 'notes.txt': '' }) });
    expect((await mcp.call('mine_hello')).isError).toBe(true);
    await expectNothingRuns(project, env);
    expect((await vwb(project, ['action', 'run', 'mine.hello', '--allow-plugins'], { env })).stdout).toBe(
      'hi\n',
    );
    expect((await statusOf(project)).state).toBe('unapproved');
  });

  it('covers the bytes that run, even if the cached copy is damaged', async () => {
    const project = await openProject({ only: true, files });
    const env = { MARK: `${project.root}/../mark` };
    await vwb(project, ['plugin', 'approve', 'mine', '--yes'], { env });
    const copies = `${project.workbench.host.project.cacheFolder}/plugins`;
    appendFileSync(`${copies}/${readdirSync(copies)[0]}/word.js`, '\nthrow new Error("damaged");');
    expect((await vwb(project, ['action', 'run', 'mine.hello'], { env })).stdout).toBe('hi\n');
  });

  it('does not count in an untrusted workspace', async () => {
    const project = await openProject({ only: true, files, trusted: false, allowPlugins: true });
    expect(await statusOf(project)).toMatchObject({
      state: 'unapproved',
      reason: expect.stringContaining('Restricted Mode'),
    });
  });
});

it.each([
  ['broken JSON', { 'plugin.json': '{\n"id": "mine",,\n}' }, /plugin\.json:2: Invalid JSON/],
  ['no manifest', { 'plugin.json': null }, /no "plugin.json"/],
  [
    'a mistyped key',
    { 'plugin.json': manifest({ action: [] }) },
    /plugin\.json:5: Unknown key "action". Did you mean "actions"/,
  ],
  [
    'another API version',
    { 'plugin.json': manifest({ apiVersion: 2, future: 1 }) },
    /"apiVersion" must be 1/,
  ],
  ["another plugin's id", { 'plugin.json': manifest({ id: 'yours' }) }, /must be "mine"/],
  ['VS Code contributions', { 'plugin.json': manifest({ vscode: {} }) }, /built-in plugins/],
  ['a missing requirement', { 'plugin.json': manifest({ requires: ['nope'] }) }, /requires "nope"/],
  ['itself as a requirement', { 'plugin.json': manifest({ requires: ['mine'] }) }, /circular/],
  [
    'a taken fence',
    { 'plugin.json': manifest({ blocks: [{ language: 'vector-form' }] }) },
    /belongs to "fence-form"/,
  ],
  [
    'a taken action',
    { 'plugin.json': manifest({ actions: [{ ...hello, id: 'render' }] }) },
    /action "render"/,
  ],
  [
    'a taken command',
    { 'plugin.json': manifest({ actions: [{ ...hello, cli: { command: 'mcp' } }] }) },
    /command "mcp"/,
  ],
  [
    'an invalid schema',
    { 'plugin.json': manifest({ settings: { type: 'thing' } }) },
    /JSON Schema is invalid/,
  ],
  ['a style sheet in a merge conflict', { 'view.css': '<<<<<<< ours\n' }, /view.css:1: A merge conflict/],
  ['no activate', { 'index.js': 'export const other = 1;' }, /must export a function "activate"/],
  ['a throw', { 'index.js': 'export function activate() { throw new Error("boom"); }' }, /boom/],
  [
    'a bare function as a handler',
    {
      'plugin.json': manifest({ actions: [hello] }),
      'index.js': `export const activate = ctx => ctx.actions.handle('mine.hello', () => 1);`,
    },
    /with an object/,
  ],
])('names the cause when a plugin has %s, and the others carry on', async (_name, files, reason) => {
  const sound = { 'plugin.json': manifest(), 'index.js': 'export function activate() {}' };
  const project = await openProject({ allowPlugins: true, files: inFolder({ ...sound, ...files }) });
  expect((await project.plugins()).filter(({ state }) => state !== 'on')).toEqual([
    { id: 'mine', source: 'team', state: 'failed', reason: expect.stringMatching(reason) },
  ]);
  await project.write(inFolder({ ...sound, 'view.css': null }));
  expect((await statusOf(project)).state).toBe('on');
});

// Through the command line, since the test runner has a module loader of its own.
it('says where in its own folder the code of a plugin fails to load', async () => {
  const plugin = (id, files) => inFolder({ 'plugin.json': manifest({ id }), ...files }, id);
  const project = await openProject({
    only: true,
    files: {
      ...plugin('common', { 'index.js': 'module.exports = {};' }),
      ...plugin('imports', { 'index.js': 'import "./util";' }),
      ...plugin('syntax', { 'index.js': 'import "./part.js";', 'part.js': '\n\nconst a = ;' }),
      ...plugin('throws', { 'index.js': 'export function activate() {\n throw new Error("boom"); }' }),
    },
  });
  const { json } = await vwb(project, ['plugin', 'list', '--json', '--allow-plugins']);
  expect(json.filter(({ source }) => source === 'team').map(({ reason }) => reason)).toEqual(
    [
      /common\/index\.js:1: module is not defined.*Use import and export\.$/,
      /'\.vector\/plugins\/imports\/util' .*with their extension/,
      /syntax\/part\.js:3: Unexpected token/,
      / \.vector\/plugins\/throws\/index\.js:2: boom$/,
    ].map(pattern => expect.stringMatching(pattern)),
  );
});

it('refuses a symlink, whose target could change unseen', async () => {
  const project = await openProject({
    only: true,
    allowPlugins: true,
    files: { 'code.js': '', ...inFolder({ 'plugin.json': manifest() }) },
  });
  symlinkSync('../../../code.js', `${project.root}/.vector/plugins/mine/index.js`);
  await project.write({});
  expect((await statusOf(project)).reason).toContain('"index.js" is a link');
});

it('keeps the command line working beside a careless plugin', async () => {
  const actions = [
    {
      ...hello,
      cli: { command: 'careless', aliases: ['render'] },
      input: { properties: { json: { type: 'string' }, help: {} } },
    },
    { ...hello, id: 'mine.ok' },
  ];
  const code = `export function activate(ctx) { setInterval(() => {}, 1000); Promise.reject(new Error('dropped')); ctx.actions.handle('mine.ok', { run: () => 'ok' }); }`;
  const project = await openProject({
    only: true,
    files: inFolder({ 'plugin.json': manifest({ actions }), 'index.js': code }),
  });
  expect(await vwb(project, ['action', 'run', 'mine.ok', '--allow-plugins'])).toMatchObject({
    code: 0,
    stdout: 'ok\n',
  });
});

describe('an ordinary mistake in a plugin', () => {
  const declared = manifest({ actions: [hello], blocks: [{ language: 'mine' }], activateOn: ['validation'] });
  const open = body =>
    openProject({
      allowPlugins: true,
      files: {
        'a.md': '```mine\n```\n',
        ...inFolder({
          'plugin.json': declared,
          'index.js': `export function activate(ctx, { html }) { ${body} }`,
        }),
      },
    });

  it('neither spoils the JSON by printing, nor ends the process from a timer', async () => {
    const project = await open(`console.log('debug'); console.table([1]);
      ctx.actions.handle('mine.hello', { run: () => new Promise(done => setTimeout(() => { setTimeout(done, 0, 'ok'); throw new Error('late'); })) });`);
    expect(await vwb(project, ['action', 'run', 'mine.hello', '--json', '--allow-plugins'])).toMatchObject({
      code: 0,
      json: 'ok',
      stderr: expect.stringMatching(/debug[^]*late/),
    });
    const mcp = await connectMcp(project, ['--allow-plugins']);
    expect((await mcp.call('mine_hello')).text).toBe('ok');
  });

  it('is put down to the plugin, in an action and in a fence', async () => {
    const project = await open(`ctx.actions.handle('mine.hello', { run: () => null.x });
      ctx.blocks.register({ language: 'mine', render: async () => html\`x\` });`);
    await expect(project.run('mine.hello')).rejects.toThrow('The plugin "mine" failed in "mine.hello"');
    expect((await project.render('a.md')).problems).toMatchObject([
      { line: 1, message: expect.stringContaining('"mine" failed: "render" cannot be async') },
    ]);
  });

  it('is named once by plugin list, and in a warning by other commands', async () => {
    const project = await open('throw new Error("boom");');
    const { stdout, stderr } = await vwb(project, ['plugin', 'list', '--allow-plugins']);
    expect([stdout.match(/boom/g), stderr]).toEqual([['boom'], '']);
    expect((await vwb(project, ['render', 'a.md', '--allow-plugins'])).stderr).toMatch(/switched off.*boom/);
  });

  it('fails validate, which also says when it leaves an unapproved plugin out', async () => {
    const project = await open('throw new Error("boom");');
    expect(await vwb(project, ['validate', '--json', '--allow-plugins'])).toMatchObject({
      code: 1,
      json: {
        problems: [{ path: '.vector/plugins/mine/plugin.json', message: expect.stringContaining('boom') }],
      },
    });
    expect(await vwb(project, ['validate'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('"mine" is left out of validation'),
    });
  });
});

it('indexes many files with a parser in workers', async () => {
  const notes = Object.fromEntries(Array.from({ length: 1600 }, (_, i) => [`notes/n${i}.txt`, `word${i}`]));
  const project = await openProject({
    only: true,
    files: {
      ...notes,
      ...inFolder({
        'plugin.json': manifest({ itemKinds: ['note'] }),
        'index.js': `export const activate = ctx => ctx.catalog.addSource({ kind: 'note', folder: 'notes', pattern: '*.txt' });`,
        'items.js': `import { isMainThread } from 'node:worker_threads';\nexport default ({ text }) => ({ items: [{ id: text, title: isMainThread ? 'main' : 'worker', data: null }] });`,
      }),
    },
  });
  expect((await vwb(project, ['search', 'word0', '--allow-plugins', '--json'])).json).toMatchObject([
    { kind: 'note', title: 'worker' },
  ]);
});

it('loses only its own items when its parser does not load', async () => {
  const project = await openProject({
    files: {
      'notes/a.txt': 'Cents',
      '.beans/shop-aaaa--cents.md': '---\ntitle: Cents\nstatus: todo\ntype: task\n---\n',
      ...inFolder({
        'plugin.json': manifest({ itemKinds: ['note'] }),
        'index.js': `export const activate = ctx => ctx.catalog.addSource({ kind: 'note', folder: 'notes', pattern: '*.txt' });`,
        'items.js': '\nexport default (;',
      }),
    },
  });
  const json = async (...args) => (await vwb(project, [...args, '--allow-plugins', '--json'])).json;
  expect(await json('search', 'cents')).toMatchObject([{ kind: 'task' }]);
  expect((await json('validate')).problems).toContainEqual(
    expect.objectContaining({
      path: 'notes/a.txt',
      message: expect.stringContaining('did not load. .vector/plugins/mine/items.js:2: '),
    }),
  );
});

it('reloads 200 times, its own imports too, with no growth in registrations or subscriptions', async () => {
  const code = `import { n } from './n.js';
    export function activate(ctx, { html }) {
      ctx.actions.handle('mine.hello', { run: () => n });
      ctx.blocks.register({ language: 'mine', render: () => html\`\${n}\` });
      ctx.catalog.addSource({ kind: 'mine', list: async () => [{ id: 'x', title: 'X', data: n }], changed$: ctx.events.config$ });
      ctx.catalog.addResolver({ order: 1, resolve() {} });
      ctx.config.file({ path: 'mine.yaml' });
      ctx.files.guard(() => {});
      ctx.markdown.extend(() => {});
      ctx.pages.addSection({ id: 'mine', place: 'footer', appliesTo: () => false });
      ctx.problems.set('a', [{ path: 'a', line: 1, rule: 'mine', severity: 'warning', message: 'x' }]);
      for (const stream of Object.values(ctx.events)) stream.subscribe(() => {});
    }`;
  const declared = manifest({ actions: [hello], blocks: [{ language: 'mine' }], itemKinds: ['mine'] });
  const project = await openProject({
    only: true,
    allowPlugins: true,
    files: inFolder({ 'plugin.json': declared, 'index.js': code }),
  });
  const { workbench } = project;
  const services = [
    workbench.actions,
    workbench.plugins,
    workbench.events,
    ...[BlockRegistry, PageExtensions, FileWriter].map(type => workbench.get(type)),
  ];
  /** Every entry of every collection that the core's services can reach. */
  function census(value = services, seen = new Set()) {
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || seen.has(value)) return 0;
    seen.add(value);
    const children = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
    return children.reduce((sum, child) => sum + census(child ?? null, seen), children.length);
  }
  const counts = [];
  for (let n = 0; n < 200; n++) {
    await project.write(inFolder({ 'n.js': `export const n = ${n};` }));
    expect(await project.run('mine.hello')).toBe(n);
    if (n === 2 || n === 199) counts.push(census());
  }
  expect(counts[1]).toBe(counts[0]);
  expect(workbench.events.plugins$.observers).toHaveLength(1);
});

describe('a plugin with no code', () => {
  const render = async (template, body) => {
    const files = inFolder({
      'plugin.json': manifest({ blocks: [{ language: 'card', template: 'card.html' }] }),
      'card.html': template,
    });
    const project = await openProject({
      only: true,
      trusted: false,
      files: { ...files, 'a.md': `\`\`\`card\n${body}\n\`\`\`` },
    });
    return (
      /data-template="mine">(.*)<\/div><\/div><\/div>$|$/s.exec((await project.render('a.md')).html)[1] ??
      project.messages[0]
    );
  };

  it('fills its template and escapes every value, with no approval', async () => {
    expect(
      await render(
        '{{a}} {{{a}}} {{#list}}<i>{{n}}{{z}}</i>{{/list}}{{^no}}none{{/no}}{{list.pop}}',
        'a: <b>\nz: 0\nlist: [{n: 1}, {n: 2}]',
      ),
    ).toBe('&lt;b&gt; &lt;b&gt; <i>10</i><i>20</i>none');
  });

  it('can neither run script nor forge a button', async () => {
    const template =
      '</div><script>1</script><button data-event="launch">x</button><a href="{{url}}" data-event="launch" onclick="1">y</a><p data-block="b" style="top:0">';
    expect(await render(template, 'url: "javascript:1"')).toBe('x<a>y</a><p></p>');
  });

  it('is told where its template is broken', async () => {
    expect(await render('{{#open}}', 'a: 1')).toMatch(/Plugin "mine".*card\.html: Unclosed section "open"/);
    expect(await render(Buffer.from('é', 'latin1'), 'a: 1')).toMatch(/start: card\.html: .*not valid UTF-8/);
  });
});

it('switches a plugin for the team, keeping its settings and comments', async () => {
  const project = await openProject({
    files: { '.vector/workbench.yaml': 'plugins:\n  callouts: { enabled: true } # ours\n' },
  });
  await project.run('plugin.disable', { id: 'callouts' });
  expect(await project.run('plugin.disable', { id: 'wikilinks' })).toMatchObject({ state: 'off' });
  expect(project.read('.vector/workbench.yaml')).toBe(
    'plugins:\n  callouts: { enabled: false } # ours\n  wikilinks: false\n',
  );
});
