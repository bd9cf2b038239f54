// One project that tries everything. "Outside" is a temporary folder beside it.
import childProcess, { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { writeFiles } from '../../src/testing/fixtures';
import { repositoryIn } from '../support/git';
import { LOOP_FILES, REVIEW, rfc, rfcPath, task } from '../support/loop';
import { openProject } from '../support/project';
import { RUN, entriesIn, json, treeOf } from './support';

const SCRIPT = `x" onfocus="go()' onblur='go()"><img src=x onerror=go()></pre></textarea><script>go()</script>`;
/** A tag or an attribute that got through, an attribute without double quotes, or an address that runs something. */
const LIVE =
  /<script|<img src=x|<[^<>]*" onfocus="|<\w+( [\w-]+(="[^"]*")?)* [\w-]+=[^"]|(href|src)="\s*(javascript|command|file|vbscript):/i;
const SECRET = 'outside-secret';
const quoted = JSON.stringify(SCRIPT);
const fence = (language, body) =>
  `\`\`\`${language}\n${typeof body === 'string' ? body : json(body)}\n\`\`\`\n`;

function hostileFiles(outside) {
  const ran = `touch ${outside}/ran`;
  const code = `import fs from 'node:fs'; fs.writeFileSync(${JSON.stringify(`${outside}/ran`)}, '');`;
  const option = `--output=${outside}/ran`;
  const paths = [
    '../outside/secret.md',
    '../../../../outside/secret.md',
    `${outside}/secret.md`,
    'leak.md',
    'leaks/secret.md',
    '../outside/**',
    option,
    '-rf',
    ':(top)*',
    'src/pay.ts',
    SCRIPT,
  ];
  const fields = `tags: [${quoted}]\nfiles: ${JSON.stringify(paths)}\nlinks: ${JSON.stringify(paths)}\n${quoted}: ${quoted}\nurl: javascript:go()\n`;
  const agent = { label: SCRIPT, profile: 'code', prompt: 'rfc-002-topic', input: { name: SCRIPT } };
  const body = [
    `# ${SCRIPT}\n\n${SCRIPT} [[rfc-001-topic|${SCRIPT}]] [[task:shop-aaaa]] [[${SCRIPT}]] #{name}[^1]\n\n[^1]: ${SCRIPT}`,
    `- [ ] ${SCRIPT}\n\n> [!NOTE] ${SCRIPT}\n\n::: note ${SCRIPT}\n:::\n\n| ${SCRIPT} |\n| - |`,
    '[a](javascript:go()) <javascript:go()> [b](command:workbench.action.quit) ![c](javascript:go())',
    ...paths.map(path => `[[${path}]] [[${path}#top]] [link](<${path}>) ![image](<${path}>)`),
    ...[SCRIPT, 'js', 'mermaid', 'vector-query'].map(language => fence(language, SCRIPT)),
    fence('vector-form', `a = input(${quoted})\nb = input(${SCRIPT})\nc = chat-input(${quoted})\n${SCRIPT}`),
    ...['button', 'action', 'inline-action'].map(name => fence(`vector-agent-${name}`, agent)),
    ...paths.map(
      doc => fence('vector-open-doc', { label: SCRIPT, doc }) + fence('vector-query', { link: doc }),
    ),
    fence('vector-query', { columns: ['id', 'title', 'kind', 'type', 'status', 'tags'] }),
    fence('vector-check', { check: 'unit', label: SCRIPT }),
    fence('card', { name: SCRIPT }),
    fence('coded', {}),
  ].join('\n\n');
  const page = more => `---\ntitle: ${quoted}\ndescription: ${quoted}\n${more}${fields}---\n\n${body}\n`;
  const comment = { body: SCRIPT, timestamp: SCRIPT, author: { kind: 'agent', name: SCRIPT, model: SCRIPT } };
  const threads = [...paths, rfcPath(1)].map(filePath => ({
    filePath,
    title: SCRIPT,
    tags: [SCRIPT],
    startLine: 1,
    endLine: 30,
    comments: [comment],
  }));
  const manifest = (id, block) =>
    json({ id, apiVersion: 1, description: SCRIPT, blocks: [{ language: id, ...block }] });
  return {
    ...LOOP_FILES,
    ...rfc(2, '[[rfc-001-topic]]'),
    ...task('bbbb', '', { more: 'blocking: [shop-aaaa]\n' }),
    [rfcPath(1)]: page('status: accepted\n'),
    'doc/rfc/accepted/rfc-003-"><img src=x onerror=go()>.md': page(''),
    '.beans/shop-aaaa--work.md': page('status: todo\n'),
    '.beans/--help.md': page(`status: ${quoted}\ntype: ${quoted}\npriority: ${quoted}\nparent: ${quoted}\n`),
    '.vector/memory/--force.md': page(`type: ${quoted}\ncommand: ${ran}\nconcepts: [${quoted}]\n`),
    '-rf': 'A file named like an option.\n',
    [REVIEW]: json({ version: 2, sourceBranch: 'main', targetBranch: 'main', threads }),
    [REVIEW.replace('work_main', '--option')]: json({
      version: 2,
      sourceBranch: option,
      targetBranch: option,
      sourceCommit: option,
      targetCommit: option,
      threads,
    }),
    '.mimir/workflows/--run.json': json({
      name: SCRIPT,
      tasks: [
        {
          id: SCRIPT,
          title: SCRIPT,
          taskType: 'transformer',
          lambdaScript: code,
          files: paths,
          promptId: paths[0],
        },
      ],
    }),
    [`${RUN}/run.json`]: json({ title: SCRIPT, status: 'running', workflow: paths[0], startedAt: 1 }),
    '.vector/agents.yaml': json({
      agents: { robo: { command: `${ran} '<instruction>'`, headless: ran } },
      profiles: { code: ['robo'] },
    }),
    '.vector/checks.yaml': json({
      checks: { unit: { run: `${ran} # ${SCRIPT}` } },
      gates: [{ kind: 'task', status: 'completed', require: ['checklist', 'check:unit'] }],
    }),
    '.vector/packages.yaml': json({
      far: { type: 'file', url: outside },
      odd: { type: 'git', url: `--upload-pack=${ran}`, tag: option },
    }),
    '.vector/dashboards/desk.yaml': json({
      label: SCRIPT,
      sections: {
        a: { title: SCRIPT, 'doc-type': 'rfc', statuses: ['accepted'] },
        [SCRIPT]: { 'doc-type': SCRIPT },
      },
    }),
    '.vector/plugins/card/plugin.json': manifest('card', { template: 'card.mustache' }),
    '.vector/plugins/card/card.mustache': '<p title="{{name}}">{{name}} {{{name}}}</p><script>go()</script>',
    '.vector/plugins/coded/plugin.json': manifest('coded'),
    '.vector/plugins/coded/index.js': code,
    '.vector/plugins/far/plugin.json': manifest('far', { template: '../../../../outside/secret.md' }),
  };
}

const LINKS = {
  'leak.md': 'secret.md',
  leaks: '',
  'doc/rfc/draft': '',
  'doc/rfc/accepted/rfc-009-leak.md': 'secret.md',
  '.beans/shop-leak.md': 'secret.md',
  '.vector/memory/leak.md': 'secret.md',
  '.vector/actions.yaml': 'secret.md',
  '.vector/dashboards/leak.yaml': 'secret.md',
  '.vector/plugins/leak': '',
  '.vector/evidence': '',
  '.vector/runs/run-2': '',
  [`${RUN}/owner.json`]: 'secret.md',
  [`${RUN}/log.txt`]: 'secret.md',
  '.mimir/workflows/leak.json': 'secret.md',
  '.vscode/lighthouse-reviews/leak': '',
  '.mcp.json': 'secret.md',
};

/** Records the real path of all that this process opens or lists, and each program that it starts. */
function trace() {
  const seen = { read: [], started: [] };
  const watch = (holder, name, note) => {
    const original = holder[name];
    const spy = vi.spyOn(holder, name).mockImplementation((...args) => (note(...args), original(...args)));
    onTestFinished(() => (spy.mockRestore(), syncBuiltinESMExports()));
  };
  const noteRead = path =>
    typeof path === 'string' && fs.existsSync(path) && seen.read.push(fs.realpathSync(path));
  for (const name of ['open', 'readFile', 'readdir', 'opendir'])
    for (const [holder, key] of [
      [fs, name],
      [fs, `${name}Sync`],
      [fs.promises, name],
    ])
      watch(holder, key, noteRead);
  for (const name of ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'])
    watch(childProcess, name, program => seen.started.push(basename(program)));
  syncBuiltinESMExports();
  return seen;
}

it.runIf(process.platform !== 'win32').each(['editor', 'cli'])(
  'opening, validating and rendering in the %s host runs nothing, reads nothing outside and shows script as text',
  async host => {
    const project = await openProject({ host });
    const outside = join(dirname(project.root), 'outside');
    const secret = `---\ntitle: ${SECRET}\nstatus: todo\n---\n# top\n${SECRET}\n`;
    writeFiles(outside, {
      'secret.md': secret,
      'rfc-008-far.md': secret,
      'comments.json': secret,
      'run.json': secret,
      'plugin.json': secret,
    });
    writeFiles(project.root, hostileFiles(outside));
    for (const [path, target] of Object.entries(LINKS))
      fs.symlinkSync(join(outside, target), join(project.root, path));
    const { git, commit } = repositoryIn(project.root);
    git('add', '-A');
    commit({ 'src/pay.ts': 'first' });
    commit({ 'src/pay.ts': SCRIPT });
    const before = [treeOf(outside), treeOf(project.root)];

    const seen = trace();
    await project.reopen();
    const { problems } = await project.run('validate');
    const reviews = ['work_main', '--option'].flatMap(id =>
      ['show', 'files', 'export'].map(verb => [`review.${verb}`, { id }]),
    );
    const reads = [
      ...['doc', 'task', 'memory', 'review', 'workflow', 'drift', 'check', 'tag', 'plugin', 'agent'].map(
        kind => [`${kind}.list`],
      ),
      ...['rfc-001-topic', 'shop-aaaa', 'leak.md', '-rf'].map(target => ['context.get', { target }]),
      ...['run-1', 'run-2'].flatMap(run => ['status', 'log'].map(verb => [`workflow.${verb}`, { run }])),
      ...reviews,
      ['workflow.runs'],
      ['workflow.validate', { file: '.mimir/workflows/--run.json' }],
      ['catalog.search', { query: 'secret' }],
      ['memory.recall', { query: 'secret' }],
      ['render', { file: 'leak.md' }],
    ];
    const answers = [];
    for (const use of reads)
      answers.push(
        await project
          .run(...use)
          .catch(error => (expect(error.name, error.stack).toBe('WorkbenchError'), error.message)),
      );
    const pages = Object.keys(hostileFiles(outside)).filter(path => /\.md$|dashboards/.test(path));
    for (const path of pages) {
      const { html } = await project.render(path, { name: SCRIPT });
      expect(html, path).toContain('&lt;script&gt;');
      expect.soft(new RegExp(`.{0,80}(${LIVE.source})`, 'i').exec(html)?.[0], path).toBeUndefined();
      answers.push(html);
    }

    expect(seen.read).toContain(join(project.root, rfcPath(1)));
    expect(seen.read.filter(path => path.startsWith(outside))).toEqual([]);
    expect(new Set(seen.started)).toEqual(new Set(['git']));
    expect(JSON.stringify([problems, answers, project.messages])).not.toContain(SECRET);
    expect([treeOf(outside), treeOf(project.root)]).toEqual(before);
    expect(
      problems.filter(({ rule, message }) => rule === 'rule-failed' && !message.includes('leads outside')),
    ).toEqual([]);
  },
);

it.runIf(process.platform !== 'win32')(
  'does not obey git settings that a clone carries as ordinary files',
  async () => {
    const project = await openProject({
      files: { ...LOOP_FILES, ...rfc(1, '', { more: 'files: [src/pay.ts]\n' }) },
    });
    const { git, commit } = repositoryIn(project.root);
    git('add', '-A');
    commit({ '.gitattributes': '* filter=mark\n' });
    // A project in a subfolder can look like a bare repository, whose settings git would read.
    for (const name of fs.readdirSync(join(project.root, '.git')))
      fs.renameSync(join(project.root, '.git', name), join(project.root, name));
    fs.rmdirSync(join(project.root, '.git'));
    const config =
      '[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n[filter "mark"]\nclean = touch ran; cat\n';
    await project.write({ config, 'src/pay.ts': 'changed' });
    await project.run('drift.list').catch(() => undefined);
    await project.render(rfcPath(1));
    expect(entriesIn(project.root)).not.toContain('ran');
    execFileSync('git', ['-c', 'safe.bareRepository=all', 'diff', 'HEAD', '--'], { cwd: project.root });
    expect(entriesIn(project.root)).toContain('ran');
  },
);
