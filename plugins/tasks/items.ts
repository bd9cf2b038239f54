import { codeOf, problemFrom, type ItemLink, type ItemParser } from '../../src/api';
import type { Task } from './contract';
import { KEYS, readTaskFile, type TaskFile } from './format/read';

/** Tentative, since the task checks report a dangling one in better words than the link check could. */
function relationLinks({ task, lineOf }: TaskFile): ItemLink[] {
  const link = (id: string, line: number): ItemLink => ({ target: `task:${id}`, line, tentative: true });
  return [
    ...(task.parent ? [link(task.parent, lineOf(KEYS.parent))] : []),
    ...task.blocking.map((id, index) => link(id, lineOf(KEYS.blocking, index))),
    ...task.blockedBy.map((id, index) => link(id, lineOf(KEYS.blockedBy, index))),
  ];
}

const parse: ItemParser<{ prefix: string }, Task> = async ({ path, text, options, outline }) => {
  let file: TaskFile;
  try {
    file = readTaskFile(path, text, options.prefix);
  } catch (error) {
    const severity = codeOf(error) === 'not-a-task' ? 'warning' : 'error';
    return { items: [], problems: [{ ...problemFrom(error, path), severity }] };
  }
  const { task, frontmatter } = file;
  // Most tasks link to nothing, and parsing their Markdown would double the time to index.
  const written = /\[\[|\][(:]/.test(task.body) ? (await outline()).links : [];
  const links = written
    .filter(({ syntax }) => syntax !== 'frontmatter')
    .map(({ syntax: _syntax, ...link }) => link);
  const files = [frontmatter.fields.files].flat().filter(name => typeof name === 'string' && name !== '');
  const { id, title, status, tags } = task;
  return {
    items: [
      {
        id,
        title: title || id,
        status,
        tags,
        files: files as string[],
        links: [...relationLinks(file), ...links],
        data: task,
      },
    ],
  };
};

export default parse;
