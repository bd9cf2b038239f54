import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';
import { withDefaultHeadless } from '../../../plugins/agent-launcher/known-clis';
import { agentsYaml, standIn, standInAgent } from '../../support/agents';
import { repository } from '../../support/project';
import { openLauncher } from './support';

const withHeadless = (headless, files = {}) =>
  openLauncher({
    files: { '.vector/agents.yaml': agentsYaml({ robo: { ...standInAgent(), headless } }), ...files },
  });

/** A zombie has ended, though a container without an init never reaps it. */
function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

it('sends the prompt on standard input and returns the answer', async () => {
  const { launcher } = await openLauncher();
  const events = [];
  launcher.runs$.subscribe(({ type, run }) => events.push(`${run.mode} ${type}`));
  const prompt = `$(id) #{x} 概要\n`.repeat(20_000);
  const result = await launcher.runHeadless({ prompt, title: 'Test' });
  expect(result).toMatchObject({
    agent: 'robo',
    outcome: 'completed',
    stdout: `Answer: ${prompt}`,
    truncated: false,
  });
  expect(events).toEqual(['headless started', 'headless ended']);
});

it('reports a failure, with our programs on the PATH', async () => {
  const { launcher } = await withHeadless('sh -c "vwb --version; echo oops >&2; exit 4"');
  expect(await launcher.runHeadless({ prompt: 'x'.repeat(1e6), title: 'Test' })).toMatchObject({
    outcome: 'failed',
    exitCode: 4,
    stdout: expect.stringMatching(/^\d+\.\d+/),
    stderr: 'oops\n',
  });
});

it('keeps only the end of endless output, and times out', async () => {
  const { launcher } = await withHeadless('yes 概要');
  const result = await launcher.runHeadless({
    prompt: '',
    title: 'Test',
    timeoutMs: 500,
    maxOutputBytes: 100,
  });
  expect(result).toMatchObject({
    outcome: 'timed-out',
    truncated: true,
    stdout: expect.stringMatching(/^[概要\n]{35,50}/),
  });
  expect(Buffer.byteLength(result.stdout)).toBeLessThanOrEqual(103);
});

it('ends the whole tree on cancel, even a child in its own group that ignores SIGTERM', async () => {
  const stubborn = `process.on('SIGTERM', () => {}); console.log(process.pid); setInterval(() => {}, 1000)`;
  const script = `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(stubborn)}], { detached: true, stdio: 'inherit' })`;
  const { launcher } = await withHeadless('node agent.cjs', { 'agent.cjs': script });
  const stop = new AbortController();
  const result = await launcher.runHeadless({
    prompt: '',
    title: 'Test',
    signal: stop.signal,
    onOutput: () => stop.abort(),
  });
  expect([result.outcome, result.stdout]).toEqual(['cancelled', expect.stringMatching(/^\d+\n$/)]);
  await expect.poll(() => isAlive(Number(result.stdout))).toBe(false);
});

it('leaves no agent behind when its host is killed', async () => {
  const { project, runs } = await openLauncher();
  const outfile = join(project.root, 'host.cjs');
  const contents = `import { startChild } from './src/core/programs/child';
    startChild({ argv: process.argv[2] }).then(child => child.stdin.end());`;
  buildSync({
    stdin: { contents, resolveDir: repository },
    outfile,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
  });
  const host = spawn(process.execPath, [outfile, standIn('--headless --wait')], { cwd: project.root });
  await expect.poll(runs).toHaveLength(1);
  expect(isAlive(runs()[0].pid)).toBe(true);
  host.kill('SIGKILL');
  await expect.poll(() => isAlive(runs()[0].pid)).toBe(false);
  expect(existsSync(join(project.root, '.stand-in/release'))).toBe(false);
});

it('names the missing headless command', async () => {
  const { launcher } = await withHeadless(undefined);
  await expect(launcher.chooseHeadless({})).rejects.toThrow(/needs a "headless" command.*"robo"/);
});

it.each(['claude', 'codex', 'copilot', 'gemini', 'opencode'])(
  'has a default for %s that keeps permission checks',
  cli => {
    const { headless } = withDefaultHeadless({
      name: 'mine',
      command: `/opt/bin/${cli} --yolo '<instruction>'`,
    });
    expect(headless).toMatch(new RegExp(`^/opt/bin/${cli} \\S`));
    expect(headless).not.toMatch(/yolo|danger|bypass|allow-all|<instruction>/i);
  },
);
