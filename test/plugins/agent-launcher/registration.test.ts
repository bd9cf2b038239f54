import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml } from '../../support/agents';
import { BUILD, openLauncher, recordTerminals } from './support';

/** An empty script under a well-known name, and a terminal that runs nothing. */
async function openWithCli(options = {}) {
  const agents = agentsYaml({ mine: { command: "./bin/gemini -i '<instruction>'" } });
  const opened = await openLauncher({
    files: { '.vector/agents.yaml': agents, 'bin/gemini': '' },
    ...options,
  });
  chmodSync(join(opened.project.root, 'bin/gemini'), 0o755);
  return { ...opened, terminals: recordTerminals(opened) };
}

it('offers a registration before the launch, once', async () => {
  const pick = vi.fn(async (_title, choices) => choices[0].value);
  const { launcher, project, terminals } = await openWithCli({ ui: { pick } });
  await launcher.launch(BUILD);
  await launcher.launch(BUILD);
  expect([pick.mock.calls.length, terminals.length]).toEqual([1, 2]);
  expect(project.read('.gemini/settings.json')).toBe(
    `${JSON.stringify({ mcpServers: { vector: { command: 'mcp-vector', args: [] } } }, undefined, 2)}\n`,
  );
});

it('remembers a refusal without writing to the project', async () => {
  const pick = vi.fn(async (_title, choices) => choices[2].value);
  const { launcher, ctx } = await openWithCli({ ui: { pick } });
  await launcher.launch(BUILD);
  await launcher.launch(BUILD);
  expect(pick).toHaveBeenCalledTimes(1);
  expect(await ctx.files.kind('.gemini/settings.json')).toBeUndefined();
});

it("warns where nobody can be asked, unless the user's own settings have the server", async () => {
  const { launcher, project, home } = await openWithCli();
  await launcher.launch(BUILD);
  expect(project.messages.splice(0)).toEqual([expect.stringContaining('vwb agent register gemini')]);
  const mcpServers = { docs: { command: 'vwb', args: ['mcp'] } };
  vi.stubEnv('GEMINI_CLI_HOME', join(home, 'elsewhere'));
  writeFiles(home, { 'elsewhere/.gemini/settings.json': JSON.stringify({ mcpServers }) });
  await launcher.launch(BUILD);
  expect(project.messages).toEqual([]);
  expect(await project.run('agent.register')).toEqual([
    { cli: 'gemini', path: '.gemini/settings.json', added: true },
  ]);
});

it('names broken settings at a launch, and offers no registration that would fail', async () => {
  const { launcher, project, terminals } = await openWithCli({ ui: { pick: expect.unreachable } });
  await project.write({ '.gemini/settings.json': '{\n"mcpServers": {' });
  await launcher.launch(BUILD);
  expect(project.messages).toEqual([expect.stringContaining('settings.json:2: Invalid JSON')]);
  expect(terminals).toHaveLength(1);
});

it.each([
  ['claude', '.mcp.json', '\uFEFF{\r\n\t"mcpServers": {\r\n\t\t"db": { "command": "db" }\r\n\t}\r\n}'],
  ['copilot', '.github/mcp.json', '{"mcpServers":{}}'],
  ['gemini', '.gemini/settings.json', '// Ours\n{\n    "theme": "dark", // always\n}\n'],
  ['opencode', 'opencode.jsonc', '// Nothing yet'],
  ['codex', '.codex/config.toml', 'model = "x" # ours\n[mcp_servers.db]\ncommand = "db"'],
])('only inserts text into the settings of %s', async (cli, path, before) => {
  const { project } = await openLauncher({ files: { [path]: before } });
  expect(await project.run('agent.register', { clis: [cli] })).toEqual([{ cli, path, added: true }]);
  const after = project.read(path);
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  expect(after.endsWith(before.slice(same))).toBe(true);
  expect(/(?<!\r)\n/.test(after)).toBe(!before.includes('\r'));
  expect(await project.run('agent.register', { clis: [cli] })).toEqual([{ cli, path, added: false }]);
});

it.each([
  ['claude', '.mcp.json', '{\n"mcpServers": {', /\.mcp\.json:2: Invalid JSON/],
  ['claude', '.mcp.json', '{ "mcpServers": [] }', /by hand/],
  ['codex', '.codex/config.toml', 'mcp_servers = { db = { command = "db" } }', /by hand/],
])('leaves settings of %s alone that it cannot extend', async (cli, path, text, reason) => {
  const { project } = await openLauncher({ files: { [path]: text } });
  await expect(project.run('agent.register', { clis: [cli] })).rejects.toThrow(reason);
  expect(project.read(path)).toBe(text);
});
