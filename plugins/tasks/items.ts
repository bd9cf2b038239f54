import {
  codeOf,
  mayHaveLinks,
  problemFrom,
  textList,
  type ItemLink,
  type ItemParser,
  type LinkType,
} from '../../src/api';
import type { Task } from './contract';
import { KEYS, readTaskFile, type TaskFile } from './format/read';
import { slipsIn } from './format/slips';
import { phaseOfStatus, type Vocabulary } from './model/vocabulary';

/** Tentative, since the task checks report a dangling one in better words than the link check could. */
function relationLinks({ task, lineOf }: TaskFile): ItemLink[] {
  const link = (type: LinkType, id: string, line: number): ItemLink => ({
    target: `task:${id}`,
    line,
    tentative: true,
    type,
  });
  return [
    ...(task.parent ? [link('parent', task.parent, lineOf(KEYS.parent))] : []),
    ...task.blocking.map((id, index) => link('blocks', id, lineOf(KEYS.blocking, index))),
    ...task.blockedBy.map((id, index) => link('blocked-by', id, lineOf(KEYS.blockedBy, index))),
  ];
}

const parse: ItemParser<{ prefix: string; vocabulary: Vocabulary }, Task> = async ({
  path,
  text,
  options,
  outline,
}) => {
  let file: TaskFile;
  try {
    file = readTaskFile(path, text, options.prefix, options.vocabulary);
  } catch (error) {
    const severity = codeOf(error) === 'not-a-task' ? 'warning' : 'error';
    return { items: [], problems: [{ ...problemFrom(error, path), severity }] };
  }
  const { task, frontmatter } = file;
  // Parsing a body with no box and no link would double the time to index.
  const { links: written = [], checklist } =
    task.body.includes('[') || mayHaveLinks(task.body) ? await outline() : {};
  const links = written
    .filter(({ syntax }) => syntax !== 'frontmatter')
    .map(({ syntax: _syntax, ...link }) => link);
  const { id, title, status, tags, type, priority, updatedAt } = task;
  return {
    items: [
      {
        id,
        title: title || id,
        status,
        role: 'task',
        phase: phaseOfStatus(status),
        name: id.toLowerCase(),
        type,
        priority,
        checklist,
        updated: updatedAt || undefined,
        tags,
        files: textList(frontmatter.fields.files),
        links: [...relationLinks(file), ...links],
        data: task,
      },
    ],
    problems: slipsIn(text, file, options.vocabulary),
  };
};

export default parse;
