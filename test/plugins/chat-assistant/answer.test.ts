import { expect, it } from 'vitest';
import { answer } from '../../../plugins/chat-assistant/answer';
import { withFlags, withoutFlags } from '../../../plugins/chat-assistant/options';
import { promptVault } from '../../support/agents';
import { standInMimir } from '../../support/mimir';
import { inlinePlugin, openProject } from '../../support/project';
import { taskFiles } from '../tasks/support';

const SETTINGS = { preamble: '', model: '', search: true, limit: 10, similarity: 0.5, depth: 1, maxTools: 3 };
const files = {
  ...promptVault,
  'doc/prompts/prompts-00003-terse.md': '---\ntitle: Terse\n---\nBe terse.\n',
  '.env': 'SECRET=1',
  ...taskFiles({
    tax: { title: 'Apply a coupon before tax', body: 'See [[shop-api]].' },
    gift: { title: 'Gift coupon' },
    api: { title: 'Price service', body: 'Needs [[shop-db]].' },
    db: { title: 'Database' },
  }),
};

/** `rounds` are what the model sends each time that it is asked; the last repeats. */
async function openChat() {
  let ctx;
  const probe = inlinePlugin(
    { id: 'probe', requires: ['search'], optional: ['mimir'] },
    given => void (ctx = given),
  );
  const project = await openProject({ files, plugins: [probe] });
  await project.workbench.plugins.startWhere(({ id }) => id === 'probe');
  async function ask(prompt, { rounds = [['Done.']], settings = {}, ...rest } = {}) {
    const seen = { sent: [], shown: [], used: [] };
    const modelOf = id => ({
      id,
      maxInputTokens: 20_000,
      async *send(messages, tools) {
        seen.sent.push({ id, messages: [...messages], tools: tools.map(({ name }) => name) });
        yield* rounds[seen.sent.length - 1] ?? rounds.at(-1);
      },
    });
    const question = {
      prompt,
      history: [],
      attached: [],
      signal: new AbortController().signal,
      model: modelOf('picked'),
      findModel: async name => modelOf(name),
      ...rest,
    };
    await answer(ctx, { ...SETTINGS, ...settings }, question, {
      markdown: text => seen.shown.push(text),
      progress() {},
      reference: path => seen.used.push(/shop-(\w+)/.exec(path)?.[1] ?? path),
      cite: (_path, label) => seen.shown.push(`<${label}>`),
    });
    return seen;
  }
  return { project, ask };
}

it('reads flags anywhere, but not in code or without their number', () => {
  const prompt =
    '-u terse why does `git commit -m x` or ls -l fail -d 2 --model "GPT 5" --limit=7 -s .9 -t 1 here?';
  expect(withFlags(SETTINGS, prompt)).toEqual({
    preamble: 'terse',
    model: 'GPT 5',
    search: true,
    limit: 7,
    similarity: 0.9,
    depth: 2,
    maxTools: 1,
  });
  expect(withoutFlags(prompt)).toBe('why does `git commit -m x` or ls -l fail here?');
  expect(() => withFlags(SETTINGS, '-d 9 why')).toThrow('-d takes 0 to 3');
});

it('gives the model the matches, and what lies -d links away', async () => {
  const { ask } = await openChat();
  const used = async (...args) => (await ask(...args)).used;
  expect(await used('Why are coupons before tax? -d 0')).toEqual(['tax']);
  expect(await used('Why are coupons before tax?')).toEqual(['tax', 'api']);
  expect(await used('Why are coupons before tax? -d 2')).toEqual(['tax', 'api', 'db']);
  expect(await used('Why are coupons before tax? -d 0 -s 0')).toEqual(['tax', 'gift']);
  expect(await used('Why are coupons before tax? -d 0 -s 0 -l 1')).toEqual(['tax']);
  expect(await used('coupons', { settings: { search: false }, attached: ['.beans.yml'] })).toEqual([
    '.beans.yml',
  ]);
});

it('sends the preamble and the history to the chosen model', async () => {
  const { ask } = await openChat();
  const history = [
    { role: 'user', text: '-d 2 Hi' },
    { role: 'assistant', text: 'Hello' },
  ];
  const [{ id, messages }] = (
    await ask('-m other Price service?', { history, settings: { preamble: 'terse', model: 'mine' } })
  ).sent;
  expect(id).toBe('other');
  expect(messages.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Be terse\.\n/),
    'Hi',
    'Hello',
    expect.stringMatching(/^## \[\[shop-api\]\] Price service \(task, todo\)[^]*Needs[^]*Price service\?$/),
  ]);
  await expect(ask('-u ters hi')).rejects.toThrow('Did you mean "terse"?');
});

it('streams, and links only real items outside code', async () => {
  const { ask } = await openChat();
  const { shown } = await ask('hi', {
    rounds: [['See [', '[shop-', 'tax]', '] not [[shop-nope]] `[[shop-db]]` [']],
  });
  expect(shown[0]).toBe('See ');
  expect(shown.join('')).toBe('See <shop-tax> not [[shop-nope]] `[[shop-db]]` [');
});

it('offers only tools that read, and no more calls than -t', async () => {
  const { ask, project } = await openChat();
  const call = (name, input) => ({ id: name, name, input });
  const first = [
    call('catalog_search', { query: 'gift' }),
    call('beans_delete', { beanId: 'shop-db', force: true }),
    call('read_item', { id: '/.env' }),
  ];
  const rounds = [first, [call('read_item', { id: 'shop-db' }), call('links', { id: 'shop-db' })], ['Done.']];
  const { sent, used } = await ask('-t 4 hi', { rounds });
  expect(sent[0].tools).toEqual(expect.arrayContaining(['catalog_search', 'beans_view', 'workflow_status']));
  expect(sent[0].tools).not.toContain('beans_delete');
  const results = sent[2].messages.flatMap(({ results = [] }) => results.map(({ text }) => text));
  const expected = [
    'shop-gift',
    'no such tool',
    'no item "/.env"',
    'title: Database',
    'No tool calls are left',
  ];
  expect(results).toEqual(expected.map(text => expect.stringContaining(text)));
  expect([sent[2].tools, used, (await project.run('task.list', {})).length]).toEqual([[], ['db'], 4]);
  await expect(ask('hi', { rounds: [first] })).rejects.toMatchObject({ code: 'tool-limit' });
  expect((await ask('--no-tools hi')).sent[0].tools).toEqual([]);
});

it('lets a Mimir server answer instead, with its preambles and every flag', async () => {
  const [{ ask, project }, mimir] = await Promise.all([openChat(), standInMimir()]);
  mimir.setFor(project.env);
  const { shown, sent } = await ask('-u debug -m big -d 2 -l 7 -s 0.9 -t 5 Why?', {
    history: [{ role: 'user', text: 'Hi' }],
  });
  expect([shown, sent]).toEqual([['Hello from ', 'the server.'], []]);
  expect(mimir.requests.at(-1).body).toEqual({
    messages: [
      { role: 'system', content: 'Preamble debug' },
      { role: 'user', content: 'Hi' },
      { role: 'user', content: 'Why?' },
    ],
    model: 'big',
    stream: true,
    enable_tools: true,
    max_tool_calls: 5,
    tool_parameters: { vector_search_nodes: { depth: 2, limit: 7, min_similarity: 0.9 } },
  });
  await expect(ask('-u nope Why?')).rejects.toThrow('It has: mimir-v2, debug');
  mimir.chat = ['Half', new Error('Model overloaded')];
  await expect(ask('--no-tools Why?')).rejects.toThrow('Model overloaded');
  expect(mimir.requests.at(-1).body).toMatchObject({
    model: 'picked',
    enable_tools: false,
    messages: [{ content: 'Preamble mimir-v2' }, {}],
  });
});
