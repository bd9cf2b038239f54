import { describe, expect, it, vi } from 'vitest';
import { openLauncher, recordTerminals } from './support';

const TASK = 'doc/task/todo/task-00001-login.md';
const ACTIONS = '.vector/actions.yaml';
const fence = (kind, rest = '', prompt = 'prompts-00002-discuss') =>
  `\`\`\`vector-agent-${kind}\nlabel: Go <b>\nprofile: code\nprompt: ${prompt}\n${rest}\n\`\`\`\n`;

async function openTask(body, { files = {}, ...options } = {}) {
  const opened = await openLauncher({
    files: { [TASK]: `# Login\n\n## Phase *A*\n\n${body}`, ...files },
    ...options,
  });
  const terminals = recordTerminals(opened);
  const send = (kind, name, extra?) => opened.project.send(TASK, `vector-agent-${kind}`, name, extra);
  const click = (kind, extra?) => send(kind, 'launch', extra).then(() => terminals.at(-1).instruction);
  return {
    ...opened,
    terminals,
    send,
    click,
    page: async (path = TASK) => (await opened.project.render(path)).html,
  };
}

it('makes a button of a fence in a list, but not of one shown inside another fence', async () => {
  const nested = `\`\`\`\`md\n${fence('action')}\`\`\`\`\n\n- item\n\n${fence('action').replace(/^/gm, '  ')}`;
  const html = await (await openTask(nested)).page();
  expect(html.match(/data-event="launch"/g)).toHaveLength(1);
  expect(html).toContain('Go &lt;b&gt;</button>');
});

it('keeps input values as written, and names what is unresolved', async () => {
  const files = { 'doc/prompts/prompts-00003-all.md': '#{a} #{b} #{c} #{d} [#{e}#{f}] #{lang}' };
  const input = 'input: { a: 00012, b: 2027-03-01, c: 1.10, d: true, e: [x], f: }';
  const { click, project, terminals } = await openTask(fence('button', input, 'prompts-00003-all'), {
    files,
  });
  expect(await click('button')).toBe('00012 2027-03-01 1.10 true [] #{lang}');
  expect(project.messages).toEqual([expect.stringContaining('no value for #{lang}.')]);
  expect(terminals[0].name).toBe('robo: task-00001 › Phase A');
});

it('lets the form beat the input, and the overlay beat the form', async () => {
  const form = '```vector-form\nwhat = input("What")\nprompt-message = input("Why")\n```\n';
  const { click } = await openTask(fence('inline-action', 'input: { what: block }') + form);
  const fields = { what: { text: 'form' }, 'prompt-message': { text: 'field' } };
  const typed = text => ({ form: fields, values: { message: { text } } });
  expect(await click('inline-action', typed(' typed #{what} '))).toBe('Discuss form: typed #{what}\n');
  expect(await click('inline-action', typed(' '))).toBe('Discuss form: field\n');
});

it('puts the message under prompt-field, and leaves no placeholder for a blank one', async () => {
  const { click } = await openTask(fence('inline-action', 'prompt-field: what', 'prompts-00001-build'));
  expect(await click('inline-action', { values: { message: { text: 'this' } } })).toContain('Build this.');
  expect(await click('inline-action')).toContain('Build .');
});

it('shows the prompt without launching', async () => {
  const showText = vi.fn();
  const { send, terminals } = await openTask(fence('action', 'input: { what: it }'), { ui: { showText } });
  await send('action', 'preview');
  expect(showText.mock.calls[0][1]).toBe('Discuss it: #{prompt-message}\n');
  expect(terminals).toEqual([]);
});

it('shows that its agent runs, also after the document moves', async () => {
  const { click, page, project, terminals } = await openTask(fence('action') + fence('button'));
  await click('action');
  const moved = TASK.replace('todo', 'done');
  await project.write({ [moved]: project.read(TASK), [TASK]: null });
  expect((await page(moved)).match(/robo is running/g)).toHaveLength(1);
  terminals[0].end(0);
  await expect.poll(() => page(moved)).not.toContain('is running');
});

it('says in place why a click would fail', async () => {
  const { page, project } = await openTask(fence('action', '', 'prompts-00009-nothing'));
  expect(await page()).toContain('There is no prompt document &quot;prompts-00009-nothing&quot;');
  await project.write({ '.vector/agents.yaml': 'agents:\n  a: b: c' });
  expect(await page()).toMatch(/\.vector\/agents\.yaml:2<\/a> Invalid YAML/);
});

it('opens the faulty line, and the terminal of a running agent', async () => {
  const openSource = vi.fn();
  const { click, send, project, launcher, terminals } = await openTask(fence('action'), {
    ui: { openSource },
  });
  await click('action');
  await send('action', 'reveal', { values: { value: { text: launcher.running()[0].id } } });
  expect(terminals[0].isRevealed).toBe(true);
  await project.write({ '.vector/agents.yaml': 'agents:\n  a: b: c' });
  await send('action', 'mend');
  expect(openSource).toHaveBeenCalledWith('.vector/agents.yaml', 2);
});

it('goes away with the launcher, as does get_instruction', async () => {
  const { page, project } = await openTask(fence('action'));
  await project.write({ '.vector/workbench.yaml': 'plugins:\n  agent-launcher: false\n' });
  expect(await page()).toContain('Shown as code');
  await expect(project.run('agent.instruction', { id: 'x' })).rejects.toMatchObject({ code: 'plugin-off' });
});

it('offers the sparkle on governed documents, once its prompt exists', async () => {
  const { page, project, terminals } = await openTask('', { files: { 'notes.md': '# Notes' } });
  expect(await page()).not.toContain('Update section');
  const prompt = '#{document-stem}|#{document-header}|#{prompt-message}';
  await project.write({ 'doc/prompts/prompts-00006-update-document.md': prompt });
  expect(await page('notes.md')).not.toContain('Update section');
  await project.send(TASK, 'heading-agent', 'launch', { nth: 1, values: { message: { text: 'Shorter' } } });
  expect(terminals[0].instruction).toBe('task-00001-login|Phase *A*|Shorter');
});

describe('actions.yaml', () => {
  const entry =
    'actions:\n  vector-action:\n    prompt: prompts-00003-run\n    input: { about: "#{file-name}!", what: low }\n';
  const files = {
    [ACTIONS]: entry,
    'doc/prompts/prompts-00003-run.md': '#{label} #{what} #{list} #{about} #{file-path}',
  };
  const input = 'list: [a, 1]\ninput: { what: high, file-path: forged }';

  it('replaces the prompt of actions, but not of buttons', async () => {
    const { click } = await openTask(fence('action', input) + fence('button', input), { files });
    expect(await click('action')).toBe(
      'Go <b> high ["a",1] task-00001-login.md! task/todo/task-00001-login.md',
    );
    expect(await click('button')).toMatch(/^Discuss high/);
  });

  it('makes an unresolved variable an error', async () => {
    const { click } = await openTask(fence('action'), { files });
    await expect(click('action')).rejects.toThrow(/no value for #\{list\}/);
  });

  it('loses only an invalid entry, and never falls back', async () => {
    const { click, project, launcher } = await openTask(fence('action', input), { files });
    await project.write({ [ACTIONS]: `${entry}  create-doc: { prompt: x, profil: code }\n` });
    expect(await click('action')).toMatch(/^Go/);
    await expect(launcher.configuredAction('create-doc', { title: 'New' })).rejects.toThrow(
      /:5: .*"profile"/,
    );
    for (const text of ['actions: [', 'action: {}', '', `${entry}extra: 1`]) {
      await project.write({ [ACTIONS]: text });
      await expect(click('action')).rejects.toMatchObject({ code: 'actions-config' });
    }
  });

  it('configures create-doc, which needs its own profile', async () => {
    const { project, launcher } = await openTask('');
    const find = () =>
      launcher.configuredAction('create-doc', { title: 'New', variables: { 'doc-type': 'rfc' } });
    expect(await find()).toBeUndefined();
    await project.write({ [ACTIONS]: 'actions:\n  create-doc: { prompt: p }' });
    await expect(find()).rejects.toThrow(/needs a "profile"/);
    await project.write({
      [ACTIONS]: 'actions:\n  create-doc: { prompt: p, profile: code, input: { kind: "#{doc-type}" } }',
    });
    expect(await find()).toMatchObject({ profile: 'code', prompt: { id: 'p' }, variables: { kind: 'rfc' } });
  });
});

it.each(['button', 'action', 'inline-action'])(
  'lists a mistyped prompt or profile of a %s as a problem',
  async kind => {
    const body = fence(kind, '', 'prompts-00020-discuss') + fence(kind).replace('code', 'cod') + fence(kind);
    const { project } = await openTask(body);
    expect((await project.render(TASK)).problems).toMatchObject([
      { line: 8, message: expect.stringContaining('Did you mean "prompts-00002-discuss"?') },
      { line: 13, message: expect.stringContaining('no "cod". Did you mean "code"?') },
    ]);
  },
);

it('fills in fields whose names are not in kebab case', async () => {
  const files = {
    'doc/prompts/prompts-00003-all.md': '#{my_name} #{my-name} #{ticketId} #{ticket-id} #{no_field}',
  };
  const form = '```vector-form\nmy_name = input("Name")\nticketId = input("Ticket")\n```\n';
  const { click } = await openTask(form + fence('button', '', 'prompts-00003-all'), { files });
  const typed = { my_name: { text: 'Zoë' }, ticketId: { text: '#{my_name}' } };
  expect(await click('button', { form: typed })).toBe('Zoë Zoë #{my_name} #{my_name} #{no_field}');
});

it('says in place, and before the launch, that the page was opened without a value', async () => {
  const { project, page, click } = await openTask(fence('button', 'input:\n  what: #{document-type}'));
  const warning = 'without a value for #{document-type}';
  expect(await page()).toContain(warning);
  expect((await project.render(TASK, { 'document-type': 'rfc' })).html).not.toContain(warning);
  await click('button');
  expect(project.messages[0]).toContain(warning);
});
