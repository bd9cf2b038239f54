// Builds the index and times queries in one long-lived process, as in the editor.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { createProject } = createRequire(__filename)('../../dist/testing.cjs');

const [root, plan] = process.argv.slice(2);
const { queries, indexOptions } = JSON.parse(readFileSync(plan, 'utf8'));

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function main() {
  const project = await createProject({ copyFrom: root });
  await project.run('item.list', { role: 'thread' });
  const result = { indexMs: await timed(() => project.run('index.update', indexOptions)), queryMs: [] };
  async function search(query) {
    if ((await project.run('catalog.search', { query })).length === 0)
      throw new Error(`"${query}" found nothing.`);
  }
  await search(queries[0]);
  for (const query of queries) result.queryMs.push(await timed(() => search(query)));
  await project.dispose();
  console.log(JSON.stringify(result));
}

void main();
