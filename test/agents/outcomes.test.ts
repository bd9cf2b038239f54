import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI_NAMES } from './support/clis';
import { openRig } from './support/rig';

const WITH_MODEL = {
  codex: ["codex -m other '<instruction>'", 'other'],
  copilot: ["copilot --model other -i '<instruction>'", 'other'],
  gemini: ["gemini -m gemini-2.5-pro -i '<instruction>'", 'gemini-2.5-pro'],
  opencode: ["opencode -m scripted/other --prompt '<instruction>'", 'other'],
};

// As an earlier `vwb init` wrote it, without `$schema`.
const files = {
  'opencode.json': '{\n  "mcp": { "vector": { "type": "local", "command": ["mcp-vector"] } }\n}\n',
};
const ask = launcher => launcher.runHeadless({ prompt: 'Review it.', title: 'Review', job: 'review' });

describe.each(CLI_NAMES)('%s', cli => {
  it('fails when it is refused a command, and changes nothing', async () => {
    const { model, launcher, git } = await openRig([cli], { files });
    const cmd = 'touch made.txt';
    // Codex runs commands in its sandbox, so it must ask to leave that.
    const escalated = { cmd, sandbox_permissions: 'require_escalated', justification: 'To test' };
    model.script = [
      cli === 'codex' ? { call: { name: 'exec_command', input: escalated } } : { shell: cmd },
      { say: 'All done.' },
    ];
    const { outcome, reason } = await ask(launcher);
    expect(reason).toMatch(/refused permission for: .*touch made.txt/);
    expect(outcome).toBe('failed');
    expect(model.requests.at(-1).results).toHaveLength(1);
    expect(git('status', '--porcelain')).toBe('');
  });

  it("fails with the error of the person's own model", async () => {
    const [command, name] = WITH_MODEL[cli];
    const { model, launcher } = await openRig([cli], { agents: { [cli]: { command } } });
    model.script = [{ status: 400 }];
    expect(await ask(launcher)).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('The scripted model refuses.'),
      stdout: '',
    });
    const [{ body, url }] = model.requests;
    expect(body.model ?? url).toContain(name);
  });

  it('fails when it only narrates', async () => {
    const { model, launcher } = await openRig([cli]);
    model.script = [{ say: 'Let me look.', tool: 'catalog_search', input: { query: 'x' } }, { say: '' }];
    const result = await ask(launcher);
    expect(result).toMatchObject({ outcome: 'failed', stdout: '' });
    expect(result.reason).toMatch(/without an answer|empty response/);
  });

  it('fails when our server does not start', async () => {
    const { model, launcher, ctx } = await openRig([cli]);
    chmodSync(join((await ctx.project.launchers()).folder, 'mcp-vector'), 0o644);
    model.script = [{ hang: true }];
    expect(await ask(launcher)).toMatchObject({
      outcome: 'failed',
      reason: expect.stringMatching(/MCP server/),
    });
  });
});
