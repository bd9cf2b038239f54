import { expect, it } from 'vitest';
import { REGISTRATIONS } from '../../plugins/init/settings';
import { CLIS, CLI_NAMES } from './support/clis';
import { TASK, TASK_PATH, shop } from './support/project';
import { LONG_PROMPT, openRig } from './support/rig';

const PROMPT = `---\ntitle: Long\n---\n${LONG_PROMPT}`;
const RUN = ['agent', 'run', '--prompt', 'prompts-00001-long'];
const vault = prompt => ({
  ...shop,
  '.vector/document-types.yaml': 'document-types:\n  prompts: { layout: directory, code-width: 5 }\n',
  'doc/prompts/prompts-00001-long.md': prompt,
});
const registered = { '.gemini/settings.json': REGISTRATIONS['.gemini/settings.json'] };

it.each(CLI_NAMES)('%s has the whole prompt, our tools and our guidance in its first request', async cli => {
  const rig = await openRig([cli], { files: { ...vault(PROMPT), ...(cli === 'gemini' && registered) } });
  await rig.project.run('guidance.install');
  rig.model.script = [{ tool: 'item_status', input: { id: TASK, status: 'open' } }, { say: 'Reopened.' }];
  const { screen, press } = rig.terminal(RUN);
  await expect.poll(() => rig.model.requests.length).toBeGreaterThan(0);
  const [first] = rig.model.requests;
  expect(first.prompt.includes(PROMPT)).toBe(true);
  const ours = first.tools.filter(name => name?.startsWith(CLIS[cli].toolName('')));
  expect(ours).toContain(CLIS[cli].toolName('item_status'));
  expect(ours.length).toBeLessThanOrEqual(15);
  const everything = JSON.stringify(first.body);
  expect(everything.split('This project uses Vector Workbench.')).toHaveLength(2);

  if (cli === 'gemini') {
    await expect.poll(screen).toContain('Allow once');
    press('Enter');
  }
  await expect.poll(() => rig.read(TASK_PATH)).toContain('status: todo');
});

it.each(['codex', 'copilot', 'gemini'])('%s has the prompt on the launch that asks for trust', async cli => {
  const files = { ...vault('Pin left-pad@1.3.0.'), ...registered };
  const { model, terminal } = await openRig([cli], { files, trusted: false });
  const { screen, press } = terminal(RUN);
  await expect.poll(screen).toMatch(/\b1\. (Yes|Trust)/);
  expect(model.requests).toEqual([]);
  // A dialog ignores a key that comes just as it opens.
  const accept = () => (/\b1\. (Yes|Trust)/.test(screen()) && press('Enter'), model.requests.length);
  await expect.poll(accept, { interval: 1000 }).toBeGreaterThan(0);
  expect(model.requests[0].prompt).toContain('Pin left-pad@1.3.0.');
});

it('gives Codex a prompt that is too long for an argument in parts, none of them cut', async () => {
  const prompt = `${PROMPT}\n`.repeat(2);
  const { model, terminal } = await openRig(['codex'], { files: vault(prompt) });
  model.script = ({ prompt: message }) => {
    const [, id, parts] = /instruction (\S+) .* has (\d+) parts/.exec(message) ?? [];
    const fetch = (_, index) => ({ tool: 'get_instruction', input: { id, part: index + 1 } });
    return [...Array.from({ length: Number(parts) || 0 }, fetch), { say: 'Read it all.' }];
  };
  const { screen } = terminal(RUN);
  await expect.poll(screen).toContain('Read it all.');
  const { results } = model.requests.findLast(request => request.results.length > 0);
  expect(results.map(text => text.replace(/^Wall time.*\nOutput:\n/, '')).join('') === prompt).toBe(true);
});
