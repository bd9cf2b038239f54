import { chmodSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml } from '../../support/agents';
import { repositoryIn } from '../../support/git';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';

/** The user's home is the project, so no settings of a real agent are read. */
const doctor = (project, flags = ['--json']) =>
  vwb(project, ['doctor', ...flags], {
    env: { HOME: project.root, CLAUDE_CONFIG_DIR: project.root, SHELL: '/bin/sh' },
  });

it('names each fault with its mend, and passes once they are made', async () => {
  const agents = {
    gemini: { command: "./bin/gemini '<instruction>'" },
    ghost: { command: "no-such-agent '<instruction>'" },
  };
  const project = await openProject({
    files: {
      '.vector/agents.yaml': agentsYaml(agents),
      '.vector/checks.yaml': 'checks:\n  unit: { runn: x }\n',
      'bin/gemini': '#!/bin/sh\ntouch ran\n',
    },
  });
  chmodSync(`${project.root}/bin/gemini`, 0o755);
  const first = await doctor(project);
  expect(first.code).toBe(1);
  expect(first.json.problems).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        area: 'config',
        severity: 'error',
        fix: 'Correct line 2 of .vector/checks.yaml.',
      }),
      expect.objectContaining({ area: 'git', fix: expect.stringContaining('git init') }),
      expect.objectContaining({
        area: 'agents',
        severity: 'warning',
        message: expect.stringContaining('"ghost"'),
      }),
      expect.objectContaining({ area: 'mcp', severity: 'error', fix: 'Run "vwb agent register gemini".' }),
      expect.objectContaining({ area: 'mcp', fix: expect.stringContaining('Start gemini') }),
    ]),
  );
  await project.write({
    '.vector/checks.yaml': null,
    '.gemini/trustedFolders.json': JSON.stringify({ [project.root]: 'TRUST_FOLDER' }),
    '.vector/agents.yaml': agentsYaml({ gemini: agents.gemini }),
  });
  repositoryIn(project.root);
  await vwb(project, ['agent', 'register', 'gemini']);
  const second = await doctor(project);
  expect([second.code, second.json.problems]).toEqual([0, []]);
  expect(() => project.read('ran')).toThrow('ENOENT');

  await project.write({
    '.gemini/settings.json': JSON.stringify({
      mcpServers: { vector: { command: `${project.root}/gone/mcp-vector` } },
    }),
  });
  expect((await doctor(project)).json.problems).toMatchObject([
    { area: 'mcp', severity: 'error', fix: 'In .gemini/settings.json, set its command to "mcp-vector".' },
  ]);
  await project.write({ '.gemini/settings.json': JSON.stringify({ mcpServers: { vector: { args: [] } } }) });
  expect((await doctor(project)).json.problems).toMatchObject([
    { message: expect.stringContaining('has no command') },
  ]);
});

it('needs no registration for a CLI that a launch gives our server, but doubts its own headless command', async () => {
  const command = "./bin/codex '<instruction>'";
  const agents = { stock: { command }, own: { command, headless: './bin/codex exec -' } };
  const project = await openProject({
    files: { '.vector/agents.yaml': agentsYaml(agents), 'bin/codex': '' },
  });
  chmodSync(`${project.root}/bin/codex`, 0o755);
  const { passed, problems } = (await doctor(project)).json;
  expect([...passed, ...problems].filter(({ area }) => area === 'mcp')).toMatchObject([
    { severity: 'ok', message: '"stock" gets our tools, in a terminal and unattended.' },
    { severity: 'warning', fix: expect.stringContaining('Remove "headless"') },
  ]);

  const [folder] = readdirSync(`${project.workbench.host.project.cacheFolder}/bin`);
  chmodSync(`${project.workbench.host.project.cacheFolder}/bin/${folder}/mcp-vector`, 0o644);
  const broken = await doctor(project);
  expect(broken.json.problems.at(-1).message).toMatch(/Our MCP server does not start.*Permission denied/);
  expect(broken.code).toBe(1);
});

it("names the cause where an agent's settings are broken, or switch the server off", async () => {
  const clis = ['claude', 'codex', 'gemini', 'opencode'];
  const agents = Object.fromEntries(clis.map(cli => [cli, { command: `./bin/${cli} '<instruction>'` }]));
  const project = await openProject({
    files: {
      ...Object.fromEntries(clis.map(cli => [`bin/${cli}`, ''])),
      '.vector/agents.yaml': agentsYaml(agents),
      '.mcp.json': '{\n<<<<<<< HEAD\n=======\n>>>>>>> work\n}\n',
      '.codex/config.toml': '[mcp_servers.vector]\ncommand = "mcp-vector"\nenabled = false\n',
      '.gemini/settings.json': Buffer.from('\uFEFF{}', 'utf16le'),
      'opencode.json': '{\n"mcp": {',
    },
  });
  for (const cli of clis) chmodSync(`${project.root}/bin/${cli}`, 0o755);
  writeFiles(project.workbench.host.project.userFolder, { 'config.yaml': 'mimir: [' });
  expect((await doctor(project)).json.problems.filter(({ area }) => area !== 'git')).toMatchObject([
    { area: 'config', message: expect.stringMatching(/config\.yaml.*Invalid YAML/) },
    { path: '.mcp.json', line: 2, fix: 'Resolve the conflict in .mcp.json.' },
    { fix: 'In .codex/config.toml, set its "enabled" to true.' },
    { fix: expect.stringContaining('Save .gemini/settings.json as UTF-8') },
    { message: expect.stringContaining('"gemini" does not trust') },
    { message: expect.stringContaining('Invalid JSON'), fix: 'Correct line 2 of opencode.json.' },
  ]);
});

it('says to restore a config file that has gone', async () => {
  const project = await openProject({ files: { '.vector/workbench.yaml': '', 'doc/rfc/rfc-001-a.md': '' } });
  expect((await doctor(project)).json.problems[0].fix).toContain('Restore .vector/document-types.yaml');
});

it.each([
  ['an unknown plugin', 'plugins: { calouts: false }', 'no plugin "calouts"'],
  ['invalid YAML', 'plugins: [', 'Invalid YAML'],
  ['invalid settings', 'plugins: { tags: { extra: 3 } }', '"extra" must be'],
])('names %s in workbench.yaml once, as validate does', async (_name, text, fault) => {
  const project = await openProject({ files: { '.vector/workbench.yaml': text } });
  for (const { stdout, stderr } of [await doctor(project, []), await vwb(project, ['validate'])]) {
    expect(stdout.split(fault)).toHaveLength(2);
    expect(stderr).toBe('');
  }
});

it('names a broken team manifest once, as validate does', async () => {
  const project = await openProject({ files: { '.vector/plugins/hello/plugin.json': '{ "id": ' } });
  for (const { stdout, stderr } of [await doctor(project, []), await vwb(project, ['validate'])])
    expect([stdout, stderr]).toEqual([expect.stringContaining('hello'), '']);
});

it('says how to begin in an empty folder, and how to migrate old agent commands', async () => {
  const project = await openProject();
  const { problems } = (await doctor(project)).json;
  expect(problems[0].fix).toContain('vwb init');
  const advice = problems.find(({ message }) => message === 'No agent is configured.').fix;
  await project.write({ '.vector/agents.yaml': /\{.*\}/.exec(advice)[0] });
  expect(await project.run('validate')).toEqual({ problems: [] });
  await project.write({ '.vector/agents.yaml': 'agents:\n  old:\n    command: old <file>\n' });
  expect((await doctor(project)).json.problems.map(({ fix }) => fix)).toContain('Run "vwb agent migrate".');
});

it.each([
  ['workflows: { runner: mimir }', /run on a server. No Mimir server is set/],
  ['workflows: { agent: robot }', /"robot".*Did you mean "robo"\?/],
  ['tasks: { store: beans-cli, cliPath: no-such-beans }', /task store.*no-such-beans/],
])('names what "%s", a workflow and a check need and lack', async (setting, message) => {
  const isLocal = !setting.includes('mimir');
  const project = await openProject({
    files: {
      '.vector/agents.yaml': agentsYaml(),
      '.vector/workbench.yaml': `plugins:\n  ${setting}\n`,
      '.vector/checks.yaml':
        'checks:\n  unit: { run: no-such-runner --all }\n  fine: { run: cd . && true }\n',
      'ship.mimir-workflow': JSON.stringify({
        name: 'Ship',
        tasks: [{ id: 'a', prompt: 'Go.', agent: 'ghost' }],
      }),
    },
  });
  const found = (await doctor(project)).json.problems.filter(({ area }) => area === 'config');
  const expected = [message, /check "unit".*no-such-runner/, ...(isLocal ? [/no agent "ghost"/] : [])];
  expect(found.map(problem => problem.message)).toEqual(
    expect.arrayContaining(expected.map(pattern => expect.stringMatching(pattern))),
  );
  expect(JSON.stringify(found)).not.toContain('fine');
});
