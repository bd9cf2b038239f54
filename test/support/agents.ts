// Configures the stand-in agent, and reads what it recorded. Its options are listed in stand-in-agent.mjs.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(new URL('stand-in-agent.mjs', import.meta.url));

/** The start of a shell command: `${standIn('--wait')} '<instruction>'`. */
export const standIn = (options = '') => `"${process.execPath}" "${script}" ${options}`.trim();

/** An agent's entry in agents.yaml. */
export const standInAgent = (options = '') => ({
  command: `${standIn(options)} '<instruction>'`,
  headless: standIn(`--headless ${options}`),
});

/** The text of an agents.yaml whose profiles `code` and `create-doc` hold all the agents. */
export function agentsYaml(agents: object = { robo: standInAgent() }, rest = {}) {
  const profiles = { code: Object.keys(agents), 'create-doc': Object.keys(agents) };
  const config = { 'instructions-dir': '${system-temp}/vector/instructions', agents, profiles, ...rest };
  return JSON.stringify(config, undefined, 2);
}

/** `{name, args, id, cwd, pid}` for each run so far, with `instruction`, `error` or `prompt`. */
export function standInRuns(root: string) {
  const file = join(root, '.stand-in/runs.jsonl');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map(line => JSON.parse(line));
}

/** A vault with the types `task` and `prompts`, and prompts to launch with. */
export const promptVault = {
  '.vector/document-types.yaml':
    'document-types:\n  task:\n    layout: status\n    code-width: 5\n    statuses: [todo, done]\n    initial-status: todo\n  prompts:\n    layout: directory\n    code-width: 5\n',
  'doc/prompts/prompts-00001-build.md': '---\ntitle: Build\n---\nBuild #{what}.\n',
  'doc/prompts/prompts-00002-discuss.md': 'Discuss #{what}: #{prompt-message}\n',
};
