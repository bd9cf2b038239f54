import {
  normalStatus,
  phaseOf,
  readFrontmatter,
  textList,
  withoutBom,
  type Files,
  type Phase,
  type Problem,
} from '../../src/api';

export interface Config {
  folder: string;
  prefix: string;
  statuses: string[];
}

const ROOT_CONFIG = 'backlog.config.yml';
const FOLDERS = ['backlog', '.backlog'];
export const CONFIG_PATHS = [
  ...FOLDERS.flatMap(folder => [`${folder}/config.yml`, `${folder}/config.yaml`]),
  ROOT_CONFIG,
];

export async function readConfig(files: Files): Promise<{ config: Config; problems: Problem[] } | undefined> {
  for (const path of CONFIG_PATHS) {
    const text = await files.readIfExists(path).catch(() => '');
    if (text === undefined) continue;
    // Backlog.md reads its config line by line, so it need not be valid YAML. The frontmatter's reader allows that.
    const frontmatter = readFrontmatter(`---\n${withoutBom(text).replace(/^---.*/, '')}\n---`);
    const { statuses: written, task_prefix: prefix, backlog_directory: named } = frontmatter?.fields ?? {};
    // A list that does not parse is left as text. Its brackets and quotes must not be written into a task.
    const isBroken = typeof written === 'string' && written.startsWith('[');
    const statuses = textList(isBroken ? written.replace(/[[\]"]|(?<!\w)'|'(?!\w)/g, '') : written);
    const beside =
      path === ROOT_CONFIG ? ((await files.kind('.backlog')) ? '.backlog' : 'backlog') : path.split('/')[0];
    const config = {
      folder: (path === ROOT_CONFIG && textList(named)[0]) || (beside ?? ''),
      prefix: (textList(prefix)[0] ?? 'task').toLowerCase(),
      statuses: statuses.length > 0 ? statuses : ['To Do', 'In Progress', 'Done'],
    };
    if (!frontmatter || !isBroken) return { config, problems: [] };
    const message = `"statuses" is not a valid list, and is read as: ${config.statuses.join(', ')}. Check its brackets and quotes.`;
    const line = frontmatter.lineOf(['statuses']) - 1;
    return { config, problems: [{ path, line, rule: 'yaml-syntax', severity: 'warning', message }] };
  }
  return undefined;
}

/** The config's last status closes a task. */
export function phaseIn({ statuses }: Config, status: string): Phase {
  const at = statuses.findIndex(name => normalStatus(name) === normalStatus(status));
  const usual = phaseOf(status);
  if (usual === 'dropped') return usual;
  if (at === statuses.length - 1) return 'done';
  return usual ?? (at > 0 ? 'active' : 'open');
}
