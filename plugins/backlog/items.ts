import { posix } from 'node:path';
import { textList, type ItemLink, type ItemParser, type LinkType, type Problem } from '../../src/api';
import { frontmatterFaults, type FieldShapes } from '../validation/contract';
import { phaseIn, type Config } from './config';

const textOf = (value: unknown): string | undefined =>
  (typeof value === 'string' && value.trim()) || undefined;

const SHAPES: FieldShapes = {
  ...{ id: 'text', title: 'text', status: 'text', priority: 'text', parent_task_id: 'text' },
  ...{ labels: 'list', dependencies: 'list' },
};

/** Backlog.md accepts `assignee: [@name]`, which YAML does not. */
const faultsIn = (text: string): Omit<Problem, 'path'>[] =>
  frontmatterFaults(
    text.replace(/^(?:assignee|reporter):.*/gm, line => line.replaceAll('@', '')),
    SHAPES,
  );

const parse: ItemParser<Config, null> = async ({ path, text, options: config, outline, describe }) => {
  const [{ frontmatter }, description] = [await outline(), await describe()];
  const fields = frontmatter?.fields ?? {};
  const place = posix.relative(config.folder, path).split('/')[0];
  /** Case and padding do not count, and a task may name another by a prefix that the project has since dropped. */
  const nameOf = (id: string): string =>
    id
      .toLowerCase()
      .replace(/(?<!\d)0+(?=\d)/g, '')
      .replace(/^(?!draft-)(?:[a-z]+-)?(?=\d)/, () => `${config.prefix}-`);
  const linksIn = (field: string, type?: LinkType): ItemLink[] =>
    textList(fields[field]).map((value, at) => ({
      target: type === 'parent' || type === 'blocked-by' ? `backlog-task:${nameOf(value)}` : `/${value}`,
      line: frontmatter?.lineOf([field, at]) ?? 1,
      tentative: true,
      type,
    }));
  const id = textOf(fields.id) ?? posix.basename(path, '.md').replace(/ - .*/, '');
  const status = description.status ?? (place === 'drafts' ? 'Draft' : (config.statuses[0] ?? ''));
  // Archiving frees the id, so an archived task's ties would pass for those of the task that has it now.
  const ties =
    place === 'archive'
      ? []
      : [...linksIn('parent_task_id', 'parent'), ...linksIn('dependencies', 'blocked-by')];
  const written = description.links.filter(({ line }) => line >= (frontmatter?.bodyLine ?? 1));
  const cited = ['references', 'documentation', 'modified_files'].flatMap(field => linksIn(field, 'cites'));
  return {
    items: [
      {
        ...description,
        id,
        name: nameOf(id),
        role: 'task',
        status: place === 'drafts' ? 'Draft' : status,
        phase:
          place === 'archive'
            ? 'dropped'
            : place === 'drafts'
              ? 'open'
              : place === 'completed'
                ? 'done'
                : phaseIn(config, status),
        type: textOf(fields.type),
        priority: textOf(fields.priority),
        updated: textOf(fields.updated_date) ?? textOf(fields.created_date),
        tags: textList(fields.labels),
        links: [...ties, ...written, ...cited],
        data: null,
      },
    ],
    problems: place === 'archive' ? [] : faultsIn(text),
  };
};

export default parse;
