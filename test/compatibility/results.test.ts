// Programs rely on these fields of `--json` results. A result may gain others.
import { expect, it } from 'vitest';
import { RUN, openSample } from './sample';

const DOCUMENT = { id: 0, type: 0, title: 0, status: 0, path: 0 };
const TASK = { id: 0, slug: 0, path: 0, title: 0, status: 0, type: 0, created_at: 0, updated_at: 0, etag: 0 };
const REVIEW = { id: 0, sourceBranch: 0, targetBranch: 0 };
const THREAD = {
  id: 0,
  filePath: 0,
  startLine: 0,
  endLine: 0,
  state: 0,
  comments: [{ id: 0, body: 0, author: 0 }],
};
const MEMORY = { id: 0, content: 0, type: 0 };
const LINK = { id: 0, path: 0, line: 0 };
const RUN_STATE = { id: 0, status: 0, tasks: [{ id: 0, status: 0, attempts: 0 }] };

/** `value` cut down to the fields of `shape`, with 0 for whatever they hold. A list stands for its first entry. */
function shapeOf(value, shape) {
  if (shape === 0 || value === undefined) return value === undefined ? 'missing' : 0;
  if (Array.isArray(shape)) return Array.isArray(value) ? [shapeOf(value[0], shape[0])] : 'no list';
  return Object.fromEntries(Object.keys(shape).map(name => [name, shapeOf(value[name], shape[name])]));
}

it.each([
  {
    area: 'the project',
    results: {
      'doc show nothing': { error: { code: 0, message: 0 } },
      validate: { problems: [{ path: 0, line: 0, rule: 0, severity: 0, message: 0 }] },
      'search cents': [{ id: 0, kind: 0, title: 0, path: 0, snippet: 0 }],
      'links rfc-1': { outgoing: [LINK], incoming: [LINK] },
      'plugin list': [{ id: 0, source: 0, state: 0 }],
      'action list': [{ id: 0, effect: 0, plugin: 0 }],
      'context rfc-1': { items: [{ id: 0, kind: 0, why: 0 }], text: 0 },
      drift: [{ id: 0, because: [{ path: 0, commit: 0 }] }],
      'check run unit': { check: 0, status: 0, exitCode: 0, command: 0, code: 0, at: 0 },
    },
  },
  {
    area: 'documents and tasks',
    results: {
      'doc list --type rfc': [DOCUMENT],
      'doc show rfc-1': { ...DOCUMENT, content: 0 },
      'doc create rfc Refunds': DOCUMENT,
      'doc status rfc-2 accepted': DOCUMENT,
      'doc rename rfc-2 returns': DOCUMENT,
      'task list': [TASK],
      'task show shop-oacr': { ...TASK, body: 0 },
      'task create Refund': { success: 0, bean: TASK },
      'task claim': { success: 0, bean: TASK },
      'task update shop-oacr --title Cents': { success: 0, bean: TASK },
    },
  },
  {
    area: 'reviews, memory and workflows',
    results: {
      'review list': [REVIEW],
      'review show cents_main': { version: 0, sourceBranch: 0, targetBranch: 0, threads: [THREAD] },
      'review comment cents_main src/pay.txt:2 Why?': THREAD,
      'review reply cents_main t-my35d97j-b685bc Done.': THREAD,
      'review resolve cents_main t-my35d97j-b685bc': THREAD,
      'review create main cents': REVIEW,
      'memory add Rounding': MEMORY,
      'memory recall gateway': [MEMORY],
      'memory for-file src/pay.txt': [MEMORY],
      'workflow validate ship.mimir-workflow': { problems: 0 },
      'workflow run ship.mimir-workflow': RUN_STATE,
      [`workflow status ${RUN}`]: RUN_STATE,
    },
  },
])('keeps the fields of results about $area', async ({ results }) => {
  const { json } = await openSample();
  for (const [line, shape] of Object.entries(results))
    expect.soft(shapeOf(await json(line), shape), line).toEqual(shape);
});
