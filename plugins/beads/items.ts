import {
  isRecord,
  messageOf,
  phaseOf,
  textList,
  withoutBom,
  type ItemDraft,
  type ItemLink,
  type ItemParser,
  type LinkType,
  type ParsedFile,
  type Phase,
} from '../../src/api';

const PRIORITIES = ['critical', 'high', 'normal', 'low', 'deferred'];
const SECTIONS = {
  description: '',
  design: 'Design',
  acceptance_criteria: 'Acceptance criteria',
  notes: 'Notes',
};
const TIES = new Map<unknown, LinkType>([
  ['parent-child', 'parent'],
  ['blocks', 'blocked-by'],
  ['conditional-blocks', 'blocked-by'],
  ['waits-for', 'blocked-by'],
]);
/** A hooked issue is with an agent, and a pinned one is never handed out. */
const PHASES = new Map<unknown, Phase>([
  ['hooked', 'active'],
  ['pinned', 'active'],
]);

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value) || undefined;

function itemOf(issue: Record<string, unknown>, id: string, line: number): ItemDraft<null> {
  const [title, status] = [textOf(issue.title) ?? id, textOf(issue.status) ?? 'open'];
  const sections = Object.entries(SECTIONS).flatMap(([field, heading]) =>
    textOf(issue[field]) ? [heading && `## ${heading}`, String(issue[field])] : [],
  );
  const links = [issue.dependencies]
    .flat()
    .filter(isRecord)
    .map(({ depends_on_id: other, type }): ItemLink => ({
      target: `beads-task:${String(other)}`,
      type: TIES.get(type),
      line,
      tentative: true,
    }));
  return {
    id,
    title,
    status,
    links,
    line,
    endLine: line,
    name: id.toLowerCase(),
    role: 'task',
    phase: PHASES.get(status) ?? phaseOf(status, 'task'),
    type: textOf(issue.issue_type),
    priority: PRIORITIES[Number(issue.priority ?? 2)],
    updated: textOf(issue.updated_at),
    tags: textList(issue.labels),
    text: [`# ${title}`, ...sections].filter(Boolean).join('\n\n'),
    data: null,
  };
}

const parse: ItemParser<unknown, null> = ({ text }) => {
  const parsed: Required<Pick<ParsedFile<null>, 'items' | 'problems'>> = { items: [], problems: [] };
  const lines = new Map<string, number>();
  for (const [index, json] of withoutBom(text).split('\n').entries()) {
    if (json.trim() === '') continue;
    try {
      const issue: unknown = JSON.parse(json);
      if (!isRecord(issue) || (issue._type ?? 'issue') !== 'issue' || issue.status === 'tombstone') continue;
      if (typeof issue.id !== 'string') throw new Error('it has no id');
      parsed.items.push(itemOf(issue, issue.id, index + 1));
      const first = lines.get(issue.id);
      if (first === undefined) lines.set(issue.id, index + 1);
      else {
        const message = `Line ${first} has the id ${issue.id} too. Export the file again with bd.`;
        parsed.problems.push({ line: index + 1, rule: 'duplicate-id', severity: 'warning', message });
      }
    } catch (error) {
      const message = `This line is no issue: ${messageOf(error)}. Export the file again with bd.`;
      parsed.problems.push({ line: index + 1, rule: 'bad-json', severity: 'warning', message });
    }
  }
  return parsed;
};

export default parse;
