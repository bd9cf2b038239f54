import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLIS, CLI_NAMES } from './support/clis';
import { TASK, TASK_PATH, shop } from './support/project';
import { LONG_PROMPT, openRig } from './support/rig';

describe.each(CLI_NAMES)('%s', cli => {
  it.each(['a fresh checkout', 'a trusted checkout', 'a worktree'])('finishes a task in %s', async place => {
    // The person declines to trust the folder when first asked, and agrees the second time.
    const answers = [false, true];
    const ui = { confirm: async () => answers.shift() };
    const rig = await openRig([cli], { files: shop, trusted: place !== 'a fresh checkout', ui });
    const { model, launcher } = rig;
    const cwd = place === 'a worktree' ? rig.addWorktree() : rig.root;
    if (cli === 'gemini' && place === 'a fresh checkout')
      await expect(launcher.prepareAgent({})).rejects.toThrow(/does not trust this project. Start gemini/);
    model.script = [
      { say: 'I will read the task.', tool: 'item_show', input: { id: TASK } },
      { write: { path: join(cwd, 'greeting.txt'), content: 'hello\n' } },
      { tool: 'check_run', input: { name: 'greets' } },
      { say: 'Closing it.', tool: 'item_status', input: { id: TASK, status: 'done' } },
      { say: 'The greeting is written.' },
    ];
    const agent = JSON.parse(JSON.stringify(await launcher.prepareAgent({})));
    const events = [];
    const result = await launcher.runTurn({
      agent,
      cwd,
      prompt: LONG_PROMPT,
      onEvent: event => events.push(event),
    });

    expect(result.reason).toBeUndefined();
    expect(result).toMatchObject({ outcome: 'completed', answer: 'The greeting is written.' });
    const [first] = model.requests;
    expect(first.prompt).toContain(LONG_PROMPT);
    const ours = first.tools.filter(name => name?.startsWith(CLIS[cli].toolName('')));
    expect(ours).toContain(CLIS[cli].toolName('item_show'));
    expect(ours.length).toBeLessThanOrEqual(15);
    const [shown, , checked] = model.requests.at(-1).results;
    expect(shown).toContain('Write greeting.txt.');
    expect(checked).toContain('"passed":true');
    expect(rig.read('greeting.txt', cwd)).toBe('hello\n');
    expect(rig.read(TASK_PATH, cwd)).toContain('status: completed');
    expect(events).toContainEqual(
      expect.objectContaining({ kind: 'edit', status: 'completed', paths: [join(cwd, 'greeting.txt')] }),
    );
    if (place !== 'a worktree') return;
    expect(rig.git('status', '--porcelain')).toBe('');

    model.script = [{ say: 'It says hello.' }];
    const said = [];
    const { conversation } = result;
    const onEvent = event => event.type === 'message' && said.push(event.text);
    const next = await launcher.runTurn({ agent, cwd, conversation, prompt: 'What does it say?', onEvent });
    expect(next).toMatchObject({ outcome: 'completed', answer: 'It says hello.', conversation });
    expect(said.join('')).toBe('It says hello.');
    const history = model.requests
      .at(-1)
      .messages.map(({ text }) => text)
      .join('\n');
    expect(history).toContain(LONG_PROMPT);
    expect(history).toContain('The greeting is written.');
  });
});

it("keeps the person's provider and sandbox in Codex, which finds vwb and works outside git", async () => {
  const command = `codex -c 'model_providers.scripted.query_params={mine="yes"}' -m other --sandbox read-only '<instruction>'`;
  const { model, launcher, root } = await openRig(['codex'], { agents: { codex: { command } }, git: false });
  model.script = [
    { shell: 'vwb --version' },
    { write: { path: join(root, 'greeting.txt'), content: 'hello\n' } },
    { say: 'Written.' },
  ];
  const result = await launcher.runHeadless({ prompt: 'Greet.', title: 'Greet' });
  const last = model.requests.at(-1);
  expect(last).toMatchObject({ url: expect.stringContaining('mine=yes'), body: { model: 'other' } });
  expect(last.results[0]).toMatch(/Output:\n\d+\.\d+\.\d+/);
  expect(existsSync(join(root, 'greeting.txt'))).toBe(false);
  expect(result).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('sandbox') });
});
