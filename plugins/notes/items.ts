import { posix } from 'node:path';
import {
  frontmatterSlip,
  normalStatus,
  readFrontmatter,
  type ItemParser,
  type ParsedFile,
  type Phase,
  type Role,
} from '../../src/api';
import { fieldFaults, type FieldShapes } from '../validation/contract';

/** An entry of the setting `folders`. */
export interface Folder {
  path: string;
  role: Role;
  statuses?: Record<string, Phase>;
}

const SHAPES: FieldShapes = {
  ...{ title: 'text', status: 'text', tags: 'list', files: 'list' },
  ...{ parent: 'any', blocks: 'any', supersedes: 'any' },
};
const SYNONYMS = { depends_on: 'blocked_by', 'depends-on': 'blocked_by', blockedBy: 'blocked_by' };

function slipsIn(text: string): ParsedFile['problems'] {
  const frontmatter = readFrontmatter(text);
  if (frontmatter)
    return [frontmatter.problem ?? [], fieldFaults(text, frontmatter, SHAPES, SYNONYMS)].flat();
  const message = frontmatterSlip(text);
  return message ? [{ line: 1, rule: 'frontmatter', severity: 'warning', message }] : [];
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
    problems: folder.role !== 'note' || statuses.length > 0 ? slipsIn(text) : [],
  };
};

export default parse;
