import { posix } from 'node:path';
import { normalStatus, type ItemParser, type Phase, type Role } from '../../src/api';

/** An entry of the setting `folders`. */
export interface Folder {
  path: string;
  role: Role;
  statuses?: Record<string, Phase>;
}

const parse: ItemParser<Folder, null> = async ({ path, options: folder, describe }) => {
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
  };
};

export default parse;
