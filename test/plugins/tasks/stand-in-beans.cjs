#!/usr/bin/env node
// Stands in for the Beans program, from a description of its flags and JSON. It records each call in calls.jsonl,
// keeps its tasks in beans.json, and misbehaves as the file `mode` says. All three lie in the task folder.
const { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } =
  process.getBuiltinModule('node:fs');
const { parseArgs } = process.getBuiltinModule('node:util');

const lists = ['tag', 'blocking', 'blocked-by'].flatMap(name => [name, `remove-${name}`]);
const texts = [
  'beans-path',
  'config',
  'status',
  'type',
  'priority',
  'title',
  'body',
  'parent',
  'prefix',
  'if-match',
  'variables',
];
const options = Object.fromEntries([
  ...['json', 'full', 'force', 'remove-parent'].map(name => [name, { type: 'boolean' }]),
  ...texts.map(name => [name, { type: 'string' }]),
  ...lists.map(name => [name, { type: 'string', multiple: true }]),
]);
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
const [command, subject] = positionals;
const file = name => `${flags['beans-path']}/${name}`;
const read = name => (existsSync(file(name)) ? readFileSync(file(name), 'utf8') : '');
const beans = JSON.parse(read('beans.json') || '{}');

function save(bean) {
  const { status = bean.status, type = bean.type, title = bean.title, parent = bean.parent } = flags;
  const body = flags.body === '-' ? readFileSync(0, 'utf8') : bean.body;
  const tags = [...(bean.tags ?? []), ...(flags.tag ?? [])].filter(
    tag => !flags['remove-tag']?.includes(tag),
  );
  beans[bean.id] = { ...bean, status, type, title, parent, body, tags, etag: 'of the rewritten text' };
  writeFileSync(
    file(bean.path),
    `---\ntitle: ${JSON.stringify(title)}\nstatus: ${status}\n---\n${body ?? ''}`,
  );
  return { success: true, bean: beans[bean.id] };
}

const commands = {
  list: () => (Object.keys(beans).length > 0 ? Object.values(beans) : null),
  show: () => beans[subject],
  create() {
    const id = `shop-${Object.keys(beans).length}`;
    return save({ id, path: `${id}--x.md`, title: subject });
  },
  update: () => beans[subject] && save(beans[subject]),
  graphql() {
    const { id, input } = JSON.parse(flags.variables);
    beans[id].order = input.order;
    return { updateBean: { id } };
  },
  delete() {
    rmSync(file(beans[subject].path));
    return { success: delete beans[subject] };
  },
};

appendFileSync(file('calls.jsonl'), `${JSON.stringify(process.argv.slice(2))}\n`);
const mode = read('mode');
if (mode === 'hang') setTimeout(() => {}, 60_000);
else if (mode === 'garble') console.log('[{"id":');
else if (mode === 'crash') {
  console.error('Error: loading beans: parsing front matter\nUsage: beans list');
  process.exitCode = 1;
} else {
  const result = commands[command]();
  writeFileSync(file('beans.json'), JSON.stringify(beans));
  console.log(
    JSON.stringify(
      result === undefined ? { success: false, error: 'no such bean', code: 'NOT_FOUND' } : result,
    ),
  );
  process.exitCode = result === undefined ? 1 : 0;
}
