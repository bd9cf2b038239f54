import { posix } from 'node:path';
import { normalStatus, type ItemParser, type Phase, type Role } from '../../src/api';
import { frontmatterFaults } from '../validation/contract';

/** An entry of the setting `folders`. */
export interface Folder {
  path: string;
  role: Role;
  statuses?: Record<string, Phase>;
}

const parse: ItemParser<Folder, null> = async ({ path, text, options: folder, describe }) => {
  const statuses = Object.entries(folder.statuses ?? {});
  const { status = statuses[0]?.[0], ...description } = await describe();
  const phase = statuses.find(([name]) => normalStatus(name) === normalStatus(status ?? ''))?.[1];
  const type = path === 'AGENTS.md' ? 'rules' : posix.basename(folder.path) || undefined;
  const isOpenTask = folder.role === 'task' && status === undefined;
  return {
    items: [
      {
        ...description,
        id: path,
        role: folder.role,
        type,
        status,
        phase: isOpenTask ? 'open' : phase,
        data: null,
      },
    ],
    // The frontmatter of any other note may be meant for another tool.
    problems: folder.role !== 'note' || statuses.length > 0 ? frontmatterFaults(text) : [],
  };
};

export default parse;
