import {
  normalStatus,
  phaseOf,
  readFrontmatter,
  textList,
  withoutBom,
  type Files,
  type Phase,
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

export async function readConfig(files: Files): Promise<Config | undefined> {
  for (const path of CONFIG_PATHS) {
    const text = await files.readIfExists(path).catch(() => '');
    if (text === undefined) continue;
    // Backlog.md reads its config line by line, so it need not be valid YAML. The frontmatter's reader allows that.
    const {
      statuses,
      task_prefix: prefix,
      backlog_directory: named,
    } = readFrontmatter(`---\n${withoutBom(text).replace(/^---.*/, '')}\n---`)?.fields ?? {};
    const beside =
      path === ROOT_CONFIG ? ((await files.kind('.backlog')) ? '.backlog' : 'backlog') : path.split('/')[0];
    return {
      folder: (path === ROOT_CONFIG && textList(named)[0]) || (beside ?? ''),
      prefix: (textList(prefix)[0] ?? 'task').toLowerCase(),
      statuses: textList(statuses).length > 0 ? textList(statuses) : ['To Do', 'In Progress', 'Done'],
    };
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
