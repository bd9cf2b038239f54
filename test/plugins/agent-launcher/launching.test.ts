import { chmodSync, lutimesSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml, promptVault, standIn, standInAgent, standInRuns } from '../../support/agents';
import { connectMcp, vwb } from '../../support/programs';
import { inlinePlugin } from '../../support/project';
import { BUILD, openLauncher, recordTerminals, shells } from './support';

const AGENTS = '.vector/agents.yaml';
const quick = standInAgent('--no-fetch');
const missing = { command: "no-such-agent-cli '<instruction>'" };
const RUN = ['agent', 'run', '--profile', 'code', '--prompt', 'prompts-00001-build'];

describe('agent run', () => {
  it('starts an agent that fetches its instruction over MCP, in a temp folder that its client drops', async () => {
    const { project, runs, instructionFiles } = await openLauncher();
    const { code, json } = await vwb(project, [
      ...RUN,
      '--input',
      'what=Cap at $10, keep $& and $$',
      '--json',
    ]);
    expect({ code, json }).toEqual({ code: 0, json: { agent: 'robo', exitCode: 0 } });
    const [run] = runs();
    expect(run.args).toEqual([`process the instruction ${run.id} by using the vector mcp`]);
    expect(run.instruction).toBe('---\ntitle: Build\n---\nBuild Cap at $10, keep $& and $$.\n');
    expect(instructionFiles()).toEqual([]);
  });

  it.each(shells)('passes an awkward message from an awkward folder through %s', async SHELL => {
    const { project } = await openLauncher();
    const root = join(project.root, "Zoë's app");
    const prompt = `' " $HOME %PATH% ! \` $& <instruction-id>`;
    writeFiles(root, {
      ...promptVault,
      [AGENTS]: agentsYaml({ robo: standInAgent('--no-fetch --exit=3') }, { prompt }),
    });
    const env = { SHELL, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
    const { code, json, stderr } = await vwb(project, [...RUN, '--root', root, '--json'], { env });
    const [run] = standInRuns(root);
    expect(run).toMatchObject({ cwd: root, args: [prompt.replace('<instruction-id>', run.id)] });
    expect([code, json.exitCode]).toEqual([1, 3]);
    expect(stderr).toContain('no value for #{what}');
  });

  it('stops the agent and removes the instruction when it is cancelled', async () => {
    const files = { [AGENTS]: agentsYaml({ robo: standInAgent('--no-fetch --wait') }) };
    const { launcher, runs, instructionFiles, folder } = await openLauncher({ files });
    const stop = new AbortController();
    const { ended } = await launcher.launch({ ...BUILD, signal: stop.signal });
    await expect.poll(runs).toHaveLength(1);
    expect(instructionFiles()).toEqual([`vector-instruction-${runs()[0].id}.txt`]);
    expect(statSync(join(folder, instructionFiles()[0])).mode & 0o777).toBe(0o600);
    stop.abort();
    await ended;
    expect(instructionFiles()).toEqual([]);
  });
});

describe('choosing', () => {
  it('starts the only installed agent, and otherwise asks, with the missing ones last', async () => {
    const pick = vi.fn(async (_title, choices) => choices[1].value);
    const files = { [AGENTS]: agentsYaml({ gone: missing, a: quick }) };
    const opened = await openLauncher({ files, ui: { pick } });
    const terminals = recordTerminals(opened);
    await opened.launcher.launch(BUILD);
    expect(pick).not.toHaveBeenCalled();
    await opened.project.write({ [AGENTS]: agentsYaml({ gone: missing, a: quick, b: quick }) });
    await opened.launcher.launch(BUILD);
    expect(pick.mock.calls[0][1].map(({ label }) => label)).toEqual(['a', 'b', 'gone']);
    expect(terminals.map(({ name }) => name)).toEqual(['a: Test', 'b: Test']);
    pick.mockImplementation(async (_title, choices) => choices[2].value);
    await expect(opened.launch()).rejects.toThrow(/"gone" is not installed.*"no-such-agent-cli"/);
  });

  it.each([
    [{ profile: 'cod' }, /no "cod"\. Did you mean "code"/],
    [{ profile: 'empty' }, /lists no configured agent/],
    [{ profile: 'code', agent: 'c' }, /no agent "c" in the profile/],
    [{ profile: 'code' }, /Choose one with --agent/],
    [{ prompt: { id: 'prompts-00009-build' }, agent: 'a' }, /no prompt document/],
    [{ prompt: { id: AGENTS }, agent: 'a' }, /no prompt document/],
    [{ prompt: { text: 'é'.repeat(512 * 1024 + 1) }, agent: 'a' }, /over 1 MiB/],
  ])('refuses bad request %#', async (request, reason) => {
    const profiles = { code: ['a', 'b'], empty: ['ghost'] };
    const opened = await openLauncher({
      files: { [AGENTS]: agentsYaml({ a: quick, b: quick }, { profiles }) },
    });
    await expect(opened.launch(request)).rejects.toThrow(reason);
    expect(opened.instructionFiles()).toEqual([]);
  });

  it.each(shells)('finds a program that only the login shell %s has', async shell => {
    const agents = { gone: missing, robo: { command: "robo-cli '<instruction>'" } };
    const { home, launch, runs } = await openLauncher({ files: { [AGENTS]: agentsYaml(agents) } });
    const profile = 'echo Welcome; export PATH="$HOME/tools:$PATH"\n';
    writeFiles(home, {
      'tools/robo-cli': `#!/bin/sh\nexec ${standIn('--no-fetch')} "$@"\n`,
      '.profile': profile,
      '.zprofile': profile,
      '.zshrc': '',
      '.config/fish/config.fish': 'status is-login; and set -x PATH $HOME/tools $PATH\n',
      '.local/share/fish/generated_completions/.keep': '',
      '.cache/fish/generated_completions/.keep': '',
    });
    chmodSync(join(home, 'tools/robo-cli'), 0o755);
    vi.stubEnv('SHELL', shell);
    vi.stubEnv('XDG_CONFIG_HOME', join(home, '.config'));
    vi.stubEnv('XDG_CACHE_HOME', join(home, '.cache'));
    vi.stubEnv('POWERSHELL_TELEMETRY_OPTOUT', '1');
    expect(await launch(), basename(shell)).toBe(0);
    expect(runs()).toHaveLength(1);
  });

  it('advises a first agents.yaml that works as it is written', async () => {
    const { project, launch, runs } = await openLauncher();
    await project.write({ [AGENTS]: null });
    const [advised] = /\{.*\}/.exec(await launch().catch(({ message }) => message));
    const command = JSON.stringify(quick.command);
    await project.write({ [AGENTS]: advised.replace(`"claude '<instruction>'"`, () => command) });
    expect(project.read(AGENTS)).toContain(command);
    await launch();
    expect(runs()).toHaveLength(1);
  });

  it('uses the fallback only where no agent is configured', async () => {
    const { project, launch, runs } = await openLauncher();
    await project.write({ [AGENTS]: null });
    await expect(launch()).rejects.toThrow(/No agent is configured/);
    await launch({ prompt: { text: 'Reply to #{what}' }, fallback: { name: 'spare', ...standInAgent() } });
    expect(runs()[0].instruction).toBe('Reply to it');
  });
});

describe('agents.yaml', () => {
  const folder = value => agentsYaml(undefined, { 'instructions-dir': value });

  it.each([
    [folder(undefined), /"instructions-dir" is missing/],
    [folder('/var/x'), /must be \$\{system-temp\}/],
    [folder('${system-temp}-other'), /must be \$\{system-temp\}/],
    [folder('${system-temp}/${home}'), /no variable/],
    [folder('${system-temp}/a\\..\\b'), /must not hold "\.\."/],
    [agentsYaml(undefined, { prompt: null }), /"prompt" must be text/],
    [agentsYaml(undefined, { prompt: 'a\u001bb' }), /control character/],
    [agentsYaml(undefined, { prompt: '--yolo' }), /must not start with "-"/],
    [agentsYaml({ robo: { command: 'robo' } }), /:5: The command of "robo" lacks <instruction>/],
    [agentsYaml({ robo: { comand: 'robo' } }), /:5: .*Did you mean "command"/],
    ['agents:\n  a: b: c\n', /agents.yaml:2: Invalid YAML/],
  ])('refuses to launch on fault %#, lists it, and recovers', async (text, reason) => {
    const opened = await openLauncher();
    const { project, ctx, launcher } = opened;
    const terminals = recordTerminals(opened);
    await launcher.agents();
    await project.write({ [AGENTS]: text });
    await expect(launcher.launch(BUILD)).rejects.toThrow(reason);
    expect(await ctx.problems.current()).toContainEqual(
      expect.objectContaining({ path: AGENTS, severity: 'error' }),
    );
    await project.write({ [AGENTS]: folder('${system-temp}/vector/instructions') });
    await launcher.launch(BUILD);
    expect(terminals).toHaveLength(1);
  });

  it('is checked by validate', async () => {
    const { project } = await openLauncher({ files: { [AGENTS]: folder('/var/x') } });
    const { json } = await vwb(project, ['validate', '--json']);
    expect(json.problems).toContainEqual(
      expect.objectContaining({ path: AGENTS, line: 2, severity: 'error' }),
    );
  });

  it('offers to migrate the obsolete form, and changes nothing else', async () => {
    const text = `# Ours\r\nagents:\r\n  robo:\r\n    command: robo -i 'run the file <file>' --fast # quick\r\nprofiles: { code: [robo] }\r\n`;
    const { project, launch } = await openLauncher({ files: { [AGENTS]: text } });
    await expect(launch()).rejects.toMatchObject({
      details: { line: 4, remedy: { action: 'agent.migrate' } },
    });
    expect((await vwb(project, RUN)).stderr).toContain('vwb agent migrate');
    expect(await project.run('agent.migrate')).toEqual({ changed: true, agents: ['robo'] });
    expect(project.read(AGENTS)).toBe(
      `${text.replace('run the file <file>', '<instruction>')}instructions-dir: \${system-temp}/vector/instructions\r\n`,
    );
    expect(await project.run('agent.migrate')).toEqual({ changed: false, agents: [] });
  });
});

describe('in the editor', () => {
  it('asks before the first run and after a change to the command or the message', async () => {
    const confirm = vi.fn(async () => true);
    const opened = await openLauncher({ host: 'editor', ui: { confirm } });
    const terminals = recordTerminals(opened);
    await opened.launcher.launch(BUILD);
    await opened.launcher.launch(BUILD);
    expect(confirm).toHaveBeenCalledTimes(1);
    confirm.mockResolvedValue(false);
    for (const text of [
      agentsYaml({ robo: quick }),
      agentsYaml(undefined, { prompt: 'do <instruction-id>' }),
    ]) {
      await opened.project.write({ [AGENTS]: text });
      await expect(opened.launch()).rejects.toMatchObject({ code: 'cancelled' });
    }
    expect(terminals).toHaveLength(2);
    expect(opened.instructionFiles()).toHaveLength(2);
  });

  it('keeps the instruction until its terminal closes or the plugin stops', async () => {
    const opened = await openLauncher();
    const terminals = recordTerminals(opened);
    const events = [];
    opened.launcher.runs$.subscribe(({ type, exitCode }) => events.push([type, exitCode]));
    const { ended } = await opened.launcher.launch(BUILD);
    terminals[0].end(0);
    await ended;
    expect(events).toEqual([
      ['started', undefined],
      ['ended', 0],
    ]);
    await opened.launcher.launch(BUILD);
    expect(opened.instructionFiles()).toHaveLength(2);
    terminals[0].close();
    await expect.poll(opened.instructionFiles).toHaveLength(1);
    await opened.project.reopen();
    expect(opened.instructionFiles()).toEqual([]);
  });

  it('removes the instruction when the terminal fails', async () => {
    const { ctx, launch, instructionFiles } = await openLauncher();
    const open = () => Promise.reject(new Error('No terminal'));
    ctx.use('agent-launcher.terminals').fill({ shell: () => ({ path: 'sh', dialect: 'posix' }), open });
    await expect(launch()).rejects.toThrow('No terminal');
    expect(instructionFiles()).toEqual([]);
  });

  it('runs nothing in Restricted Mode, but shows prompts', async () => {
    const { launcher } = await openLauncher({ host: 'editor', trusted: false });
    for (const start of [
      () => launcher.launch(BUILD),
      () => launcher.runHeadless({ prompt: '' }),
      launcher.agents,
    ])
      await expect(start()).rejects.toMatchObject({ code: 'untrusted' });
    expect((await launcher.resolvePrompt(BUILD)).text).toContain('Build it.');
  });
});

describe('instruction files', () => {
  const fileName = (id = randomUUID()) => `vector-instruction-${id}.txt`;

  it('sweeps only regular files of the exact name that are over a day old', async () => {
    const { folder, launch, instructionFiles } = await openLauncher({
      files: { [AGENTS]: agentsYaml({ quick }) },
    });
    const [old, fresh, link, nested] = [fileName(), fileName(), fileName(), fileName()];
    writeFiles(folder, { [old]: '', [fresh]: '', 'notes.txt': '', [`${nested}/${old}`]: '' });
    symlinkSync('notes.txt', join(folder, link));
    for (const name of [old, link, nested, 'notes.txt']) lutimesSync(join(folder, name), 1, 1);
    await launch();
    expect(instructionFiles().sort()).toEqual([fresh, link, nested, 'notes.txt'].sort());
  });

  it('refuses a folder below a symlink, or one that another user owns', async () => {
    const { project, temp, home, launch } = await openLauncher();
    symlinkSync(home, join(temp, 'vector'));
    await expect(launch()).rejects.toThrow(/"vector" in the temp folder is a symlink/);
    await expect(project.run('agent.instruction', { id: randomUUID() })).rejects.toThrow(/symlink/);
    mkdirSync(join(temp, 'theirs'));
    await project.write({
      [AGENTS]: agentsYaml(undefined, { 'instructions-dir': '${system-temp}/theirs/x' }),
    });
    const someoneElse = vi.spyOn(process, 'getuid').mockReturnValue(process.getuid() + 1);
    await expect(launch().finally(() => someoneElse.mockRestore())).rejects.toThrow(
      /belongs to another user/,
    );
  });

  it('serves get_instruction repeatably, with a distinct error for each fault and never the path', async () => {
    const { project, folder, temp } = await openLauncher();
    const [good, full, huge, garbled, link] = Array.from({ length: 5 }, () => randomUUID());
    writeFiles(folder, {
      [fileName(good)]: '\uFEFFDo it.\r\n',
      [fileName(full)]: 'x'.repeat(1024 * 1024),
      [fileName(huge)]: 'x'.repeat(1024 * 1024 + 1),
    });
    writeFileSync(join(folder, fileName(garbled)), Buffer.from([0xff]));
    symlinkSync(fileName(good), join(folder, fileName(link)));
    const mcp = await connectMcp(project);
    const get = id => mcp.call('get_instruction', { id });
    const expectError = async (id, reason) => {
      const { text, isError } = await get(id);
      expect([isError, text]).toEqual([true, expect.stringMatching(reason)]);
      expect(text).not.toContain(temp);
    };
    expect([(await get(good)).text, (await get(good)).text]).toEqual([
      '\uFEFFDo it.\r\n',
      '\uFEFFDo it.\r\n',
    ]);
    expect((await get(full)).text).toHaveLength(1024 * 1024);
    await expectError('../notes', /lower-case UUID/);
    await expectError(randomUUID(), /expired/);
    await expectError(link, /not a regular file/);
    await expectError(huge, /over 1 MiB/);
    await expectError(garbled, /not valid UTF-8/);
    await project.write({ [AGENTS]: agentsYaml({ robo: { command: 'lacks the placeholder' } }) });
    expect((await get(good)).isError).toBe(false);
    await project.write({ [AGENTS]: 'instructions-dir: /var' });
    await expectError(good, /"instructions-dir" must be/);
    await project.write({ [AGENTS]: 'a: b: c' });
    await expectError(good, /agents.yaml:1: Invalid YAML/);
  });
});

it('asks other plugins for variables that the prompt uses and lacks', async () => {
  const resolve = vi.fn(({ subject }) => `about ${subject} #{what}`);
  const manifest = { id: 'lore', requires: ['agent-launcher'], activateOn: ['prompt-variables'] };
  const lore = inlinePlugin(
    manifest,
    ctx => void ctx.use('agent-launcher').addVariable({ name: 'lore', resolve }),
  );
  const { launcher } = await openLauncher({ plugins: [lore] });
  const prompt = { text: '#{lore}, #{other}, #{not_kebab}' };
  expect(await launcher.resolvePrompt({ prompt, subject: 'task:a' })).toEqual({
    text: 'about task:a #{what}, #{other}, #{not_kebab}',
    unresolved: ['other'],
  });
  expect((await launcher.resolvePrompt({ prompt, variables: { lore: 'given' } })).text).toMatch(/^given/);
  expect(resolve).toHaveBeenCalledTimes(1);
});

it('lists a quote that a command leaves open, with its line', async () => {
  const { project, ctx, launcher } = await openLauncher();
  await project.write({ [AGENTS]: agentsYaml({ robo: { command: "robo '<instruction>" } }) });
  await launcher.agents();
  expect(await ctx.problems.current()).toMatchObject([
    { path: AGENTS, line: 5, message: expect.stringContaining("never closes its '") },
  ]);
});
