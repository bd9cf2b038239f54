// Times the built memory plugin in a process of its own, so that its memory can be told from the benchmark's.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { createProject } = createRequire(__filename)('../../dist/testing.cjs');

const [root, plan] = process.argv.slice(2);
const { queries, paths, symbols } = JSON.parse(readFileSync(plan, 'utf8'));

async function timed(work) {
  const start = performance.now();
  if ((await work()).length === 0) throw new Error('A measured call found nothing.');
  return performance.now() - start;
}

async function main() {
  const actions = [{ id: 'probe.start', title: 'Start', effect: 'read', surfaces: ['cli'] }];
  const manifest = {
    id: 'probe',
    apiVersion: 1,
    description: 'Probe',
    requires: ['memory', 'codelens'],
    actions,
  };
  const files = {
    '.vector/plugins/probe/plugin.json': JSON.stringify(manifest),
    '.vector/plugins/probe/index.js':
      "export const activate = ctx => void ctx.actions.handle('probe.start', { run: () => ctx });",
  };
  const project = await createProject({ copyFrom: root, files });
  const ctx = await project.run('probe.start');
  const [memory, codelens] = [ctx.use('memory'), ctx.use('codelens')];
  const before = process.memoryUsage.rss();
  const result = { firstMs: await timed(() => memory.recall(queries[0])), recallMs: [], lensMs: [] };
  for (const query of queries) result.recallMs.push(await timed(() => memory.recall(query)));
  for (const path of paths)
    result.lensMs.push(
      await timed(() => codelens.lensesOf({ path, text: '', symbols: async () => symbols })),
    );
  result.afterWriteMs = await timed(() =>
    memory.remember({ content: 'zebra' }).then(() => memory.recall('zebra')),
  );
  result.addedMib = (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20;
  await project.dispose();
  console.log(JSON.stringify(result));
}

void main();
