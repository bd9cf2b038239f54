import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { presetOf } from '../../../plugins/agent-launcher/presets';
import { fillFromFile } from '../../../plugins/agent-launcher/shell/quoting';
import { argumentsToRun, shellAt } from '../../../plugins/agent-launcher/shell/shells';
import { withArguments } from '../../../plugins/agent-launcher/shell/words';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml, standInAgent } from '../../support/agents';
import { repositoryIn } from '../../support/git';
import { inlinePlugin, openProject } from '../../support/project';
import { vwb } from '../../support/programs';
import { openLauncher, shells } from './support';

const ACP = `"${process.execPath}" "${join(import.meta.dirname, 'acp-agent.mjs')}"`;

async function openAgent(entry: object = { acp: ACP }, options = {}) {
  const files = {
    '.vector/agents.yaml': agentsYaml({ robo: { ...standInAgent(), ...entry } }),
    '.vector/checks.yaml': 'checks: { unit: { run: npm test } }\n',
  };
  const opened = await openLauncher({ files, ...options });
  const agent = await opened.launcher.prepareAgent({});
  const turn = (steps, more = {}) =>
    opened.launcher.runTurn({ agent, prompt: JSON.stringify(steps), ...more });
  return { ...opened, turn };
}

it('allows our tools, the checks and edits inside the folder, and fails on anything else', async () => {
  const { turn, project, home } = await openAgent();
  symlinkSync(home, join(project.root, 'out'));
  const edit = path => ({ ask: { kind: 'edit', title: `Edit ${path}`, locations: [{ path }] } });
  const run = title => ({ ask: { kind: 'execute', title } });
  const allowed = [edit('new/a.txt'), run('npm test'), { ask: { title: 'mcp__vector__item_show' } }];
  expect(await turn([{ say: 'Narration' }, ...allowed])).toMatchObject({
    outcome: 'completed',
    answer: 'allow_once,allow_once,allow_once',
  });
  const refused = [edit('../a'), edit('out/a'), edit('.git/hooks/x'), run('npm test; id'), run('vector_x')];
  expect(await turn(refused)).toMatchObject({
    outcome: 'failed',
    reason: 'The agent was refused permission for: Edit ../a',
    answer: refused.map(() => 'reject_once').join(),
  });
  const decide = vi.fn(() => 'deny');
  expect(await turn([run('rm x')], { decide })).toMatchObject({ outcome: 'completed' });
  expect(decide).toHaveBeenCalledWith(expect.objectContaining({ kind: 'execute', command: 'rm x' }), 'deny');
});

it.each([
  ['invalid JSON', [{ print: '{"jsonrpc": oops\n' }], /ACP.*invalid JSON/],
  ['endless text', [{ print: 'hello\n', times: 1000 }], /ACP.*printed "hello"/],
  ['an endless line', [{ print: 'x', times: 9 * 2 ** 20 }], /ACP.*over 8 MiB/],
  ['a crash', [{ exit: 3 }], /exit code 3: Error: out of luck/],
  ["the model's refusal", [{ say: 'No.' }, { stop: 'refusal' }], /model refused/],
  ['no answer', [], /without an answer/],
])('names %s from an ACP agent', async (_name, steps, reason) => {
  expect(await (await openAgent()).turn(steps)).toMatchObject({
    outcome: 'failed',
    reason: expect.stringMatching(reason),
  });
});

it('says so when an "acp" command only prints', async () => {
  expect((await (await openAgent({ acp: 'echo Usage: robo' })).turn([])).reason).toMatch(/ACP.*Usage: robo/);
});

it('passes on the plan, keeps the end of a long answer without colours, and can be stopped', async () => {
  const { turn } = await openAgent();
  const entries = [{ content: 'Read', status: 'in_progress', priority: 'high' }];
  const events = [];
  const steps = [
    { update: { sessionUpdate: 'plan', entries } },
    { say: `${'x'.repeat(500)}\u001b[31m概要\u001b[0m` },
  ];
  const result = await turn(steps, { maxOutputBytes: 100, onEvent: event => events.push(event) });
  expect(result).toMatchObject({ truncated: true, answer: expect.stringMatching(/^x{80,94}概要$/) });
  expect(events[0]).toEqual({ type: 'plan', entries: [{ text: 'Read', status: 'in_progress' }] });
  const stop = new AbortController();
  const stopped = await turn([{ say: 'Hi' }, { hang: true }], {
    signal: stop.signal,
    onEvent: () => stop.abort(),
  });
  expect(stopped.outcome).toBe('cancelled');
});

it('fails a plain command that prints nothing', async () => {
  expect(await (await openAgent({ headless: 'true' })).turn([])).toMatchObject({
    outcome: 'failed',
    exitCode: 0,
  });
});

it("starts a plugin's driver and its listener for launches on demand", async () => {
  const heard = [];
  const manifest = { id: 'mine', requires: ['agent-launcher'], activateOn: ['agent-drivers', 'launches'] };
  const plugin = inlinePlugin(manifest, ctx => {
    const launcher = ctx.use('agent-launcher');
    launcher.runs$.subscribe(({ type, result }) => heard.push([type, result?.answer]));
    const run = async ({ prompt }) => ({ outcome: 'completed', answer: `Mine: ${prompt}` });
    launcher.addDriver({ id: 'mine', commandFor: () => 'true', run });
  });
  const { launcher } = await openLauncher({ plugins: [plugin] });
  await launcher.runHeadless({ prompt: 'Hi', title: 'Test' });
  expect(heard).toEqual([
    ['started', undefined],
    ['ended', 'Mine: Hi'],
  ]);
});

it.each([
  [
    "codex --oss '<instruction>' && say done",
    'codex --oss exec --json --skip-git-repo-check --sandbox workspace-write',
  ],
  [
    'A="b c" codex exec -s read-only <instruction> 2>log',
    'A="b c" codex exec -s read-only --json --skip-git-repo-check',
  ],
  ['gemini --sandbox -i "Do: <instruction>" -m pro', 'gemini --sandbox -m pro --acp'],
  ["opencode --prompt='<instruction>' -m 'a/b c'", "opencode acp -m 'a/b c'"],
  [
    "claude --permission-mode plan '<instruction>'",
    'claude --permission-mode plan -p --output-format stream-json --verbose',
  ],
])("keeps the person's flags of %s", (command, unattended) => {
  expect(presetOf(command).unattended(command)).toBe(unattended);
});

it.each(shells)('passes a whole prompt and our arguments through %s', async path => {
  const text = `a@b "c" 'd' $HOME $(id) \`e\` \\n * é\n\n  last`;
  const { root } = await openProject({
    files: {
      "it's.txt": text,
      show: '#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))',
    },
  });
  chmodSync(join(root, 'show'), 0o755);
  const shell = shellAt(path);
  const ours = ['-c', "a={b='c d',e=[]}", '@/x y', '--f=g'];
  const line = withArguments(
    fillFromFile("./show -i '<instruction>' last", join(root, "it's.txt"), shell),
    ours,
    shell,
  );
  const printed = execFileSync(path, argumentsToRun(shell, line), { cwd: root, encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual([...ours, '-i', text, 'last']);
});

it("reads Claude Code's documented events, from a script under its name", async () => {
  const message = content => ({ type: 'assistant', session_id: 's1', message: { content } });
  const events = [
    message([
      { type: 'text', text: 'Looking.' },
      { type: 'tool_use', id: 't', name: 'Bash', input: {} },
    ]),
    message([{ type: 'text', text: 'Done.' }]),
    {
      type: 'result',
      total_cost_usd: 0.5,
      permission_denials: [{ tool_name: 'Bash', tool_input: { command: 'ls' } }],
    },
  ];
  const { launcher, project } = await openLauncher({
    files: {
      '.vector/agents.yaml': agentsYaml({ mine: { command: "./bin/claude '<instruction>'" } }),
      'bin/claude': '#!/bin/sh\ncat events.jsonl\n',
      'events.jsonl': events.map(event => JSON.stringify(event)).join('\n'),
    },
  });
  chmodSync(join(project.root, 'bin/claude'), 0o755);
  expect(await launcher.runTurn({ agent: await launcher.prepareAgent({}), prompt: 'Hi' })).toMatchObject({
    reason: 'The agent was refused permission for: ls',
    answer: 'Done.',
    conversation: 's1',
    usage: { costUsd: 0.5 },
  });
});

it("passes on the trust that Gemini has in the main checkout, and never overrides the person's refusal", async () => {
  const files = {
    '.vector/agents.yaml': agentsYaml({ mine: { command: "./gemini -i '<instruction>'" } }),
    gemini: '',
  };
  const { launcher, project, home } = await openLauncher({ files, ui: { confirm: async () => true } });
  chmodSync(join(project.root, 'gemini'), 0o755);
  const rule = level =>
    writeFiles(home, { '.gemini/trustedFolders.json': JSON.stringify({ [project.root]: level }) });
  rule('DO_NOT_TRUST');
  await expect(launcher.prepareAgent({})).rejects.toMatchObject({ code: 'untrusted' });
  rule('TRUST_FOLDER');
  const { git, commit } = repositoryIn(project.root);
  commit(files);
  git('worktree', 'add', '-q', join(home, 'tree'));
  chmodSync(join(home, 'tree/gemini'), 0o755);
  const doctor = async () => (await vwb(project, ['doctor'], { cwd: join(home, 'tree') })).stdout;
  expect(await doctor()).not.toContain('does not trust');
  rule('DO_NOT_TRUST');
  expect(await doctor()).toContain('does not trust');
});
