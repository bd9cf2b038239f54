// A project with one file of each kind that the product reads, and ways to run it under faults and caps.
import { spawn } from 'node:child_process';
import { lstatSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LOOP_FILES, review, rfc, rfcPath, task, taskPath, REVIEW } from '../support/loop';
import { programPath } from '../support/programs';

/** `npm run fuzz` sets these. Without them, every run is the same short one. */
export const seed = Number(process.env.VWB_FUZZ_SEED ?? 1);
export const fuzzMs = Number(process.env.VWB_FUZZ_SECONDS ?? 0) * 1000;

export const DOCUMENT = rfcPath(1, 'draft');
export const TASK = taskPath('aaaa');
export const MEMORY = '.vector/memory/rounding.md';
export const WORKFLOW = '.mimir/workflows/ship.json';
export const GATE_RECORD = '.vector/evidence/gates/task-shop-bbbb.json';
export const REGISTRY = '.vscode/lighthouse-reviews/registry.json';
export const RUN = '.vector/runs/run-1';

export const json = value => `${JSON.stringify(value, undefined, 2)}\n`;
const step = (id, dependencies = []) => ({
  id,
  title: 'Café',
  taskType: 'transformer',
  lambdaScript: "module.exports = () => 'done';",
  dependencies,
});
const override = { reason: 'Café', missing: [] };

const TYPES = `doc-type:
  template: template-001-any
  prompt-template: template-001-any
  prompt: template-001-any
  create-document-type-form: template-001-any
${LOOP_FILES['.vector/document-types.yaml']}    create-document-form: template-001-any
  template: { layout: directory, code-width: 3, create-document-form: template-001-any }
`;

/** Every text holds a letter beyond ASCII, so that its encoding matters. */
export const SAMPLES: Record<string, string> = {
  'doc/template/template-001-any.md': '---\ntitle: Any\n---\n',
  ...rfc(1, 'A café.', { status: 'draft' }),
  ...rfc(2, 'See [[rfc-001-topic]].'),
  ...task('aaaa', 'A café, as in [[rfc-001-topic]].'),
  ...task('bbbb', 'Done.', { status: 'completed' }),
  [MEMORY]: '---\ntype: insight\ncreated: 2026-01-01\n---\n\nThe café rounds down.\n',
  [REVIEW]: json(JSON.parse(review('work', { body: 'A café?' })[REVIEW])),
  [REGISTRY]: json({ version: 1, activeReviewId: 'Café', reviews: [{ id: 'Café', folder: 'work_main' }] }),
  [WORKFLOW]: json({ name: 'Café', tasks: [step('a'), step('b', ['a'])] }),
  [GATE_RECORD]: json({ statuses: { completed: { at: '2026-01-01', by: 'Reviewer', met: [], override } } }),
  [`${RUN}/run.json`]: json({
    title: 'Café',
    workflow: WORKFLOW,
    status: 'failed',
    startedAt: 1,
    endedAt: 2,
  }),
  [`${RUN}/tasks.jsonl`]: '{"id":"a","title":"Café","status":"failed"}\n{"id":"b","status":"skipped"}\n',
  '.beans.yml': `# Café\n${LOOP_FILES['.beans.yml']}`,
  '.vector/evidence/confirmed/document-rfc-2.json': json({ by: 'Café', files: {} }),
  '.vector/document-types.yaml': `# Café\n${TYPES}`,
  '.vector/workbench.yaml': '# Café\nplugins:\n  chat: false\n',
  '.vector/agents.yaml':
    "instructions-dir: ${system-temp}/vector/instructions\nagents:\n  robo:\n    command: café '<instruction>'\nprofiles:\n  code: [robo]\n",
  '.vector/actions.yaml': '# Café\nactions: {}\n',
  '.vector/checks.yaml':
    'checks:\n  unit: { run: echo café }\ngates:\n  - { kind: task, status: completed, require: [checklist] }\n',
  '.vector/language-rules.yaml': '# Café\nrust:\n  quality-gate: none\n',
  '.vector/packages.yaml': '# Café\nshared:\n  type: file\n  url: shared\n',
  '.vector/dashboards/desk.yaml': 'label: Café\nsections:\n  open: { doc-type: rfc, statuses: [draft] }\n',
  '.vector/plugins/card/plugin.json': json({
    id: 'card',
    apiVersion: 1,
    description: 'Café',
    blocks: [{ language: 'card', template: 'card.mustache' }],
  }),
  '.vector/plugins/card/card.mustache': '<p>Café</p>\n<p>{{name}}</p>\n',
  'src/pay.ts': LOOP_FILES['src/pay.ts'],
};

/** Every entry below `root` but git's own, hidden ones too. */
export function entriesIn(root: string): string[] {
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map(path => path.replaceAll('\\', '/'))
    .filter(path => !/^\.git(\/|$)/.test(path))
    .sort();
}

/** Each file's bytes, one character for each. */
export function treeOf(root: string): Record<string, string> {
  const paths = entriesIn(root).filter(path => lstatSync(join(root, path)).isFile());
  return Object.fromEntries(paths.map(path => [path, readFileSync(join(root, path), 'latin1')]));
}

/** The command line, with options for Node and a command that wraps it. It is killed at `timeout`. */
export function vwbUnder(
  project,
  args: string[],
  { node = [], wrapper = [], env = {}, program = programPath(), timeout = 60_000 } = {},
) {
  const [command, ...rest] = [...wrapper, process.execPath, ...node, program, ...args];
  const child = spawn(command, rest, {
    cwd: project.root,
    env: { ...process.env, ...project.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout,
    killSignal: 'SIGKILL',
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', text => (output += text));
  return new Promise<{ code: number; output: string }>((resolve, reject) =>
    child.on('error', reject).on('close', code => resolve({ code, output })),
  );
}
