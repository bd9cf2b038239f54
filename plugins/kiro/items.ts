import { taskListItems, taskListProgress, type Heading, type ItemParser, type TaskLine } from '../../src/api';
import { frontmatterFaults } from '../validation/contract';
import { appliesAlways, steeringFaults } from './steering';

/** `_Requirements: 1.2, 3.1-3.4_` in any language, and `**Validates: Requirements 1.2**`. */
const REFERENCES = /(?:^|\s)(?:_[^_:：\n]{2,30}[:：]|\*\*Validates:)([^_*\n]*)/g;

/** The numbers of the requirements that a task cites. Its subtasks cite their own. */
function citedBy({ text }: TaskLine): Set<string> {
  const [own = ''] = text.split(/\n\s*[-*+] \[.?\]/);
  const ranges = [...own.matchAll(REFERENCES)].flatMap(([, list = '']) => [
    ...list.matchAll(/(?<![\w.])(\d{1,3})(?:\.\d+)*(?:\s*[-–]\s*(\d{1,3})(?:\.\d+)*)?/g),
  ]);
  return new Set(
    ranges.flatMap(([, from = '', to = from]) => [
      from,
      ...Array.from({ length: Number(to) - Number(from) }, (_, at) => `${Number(from) + at + 1}`),
    ]),
  );
}

const numberOf = ({ level, text }: Heading): string | undefined =>
  level > 2 ? /^\D{0,30}(\d+)(?![\d.]\d)/.exec(text)?.[1] : undefined;

const parse: ItemParser<string, null> = async input => {
  const { path, text, options: kind, siblings, describe, outline } = input;
  const [, area, name = '', file] = path.split('/');
  const folder = `/.kiro/specs/${name}`;
  if (kind === 'note') {
    const isRule = area === 'steering' && appliesAlways(text);
    const description = await describe();
    if (area === 'specs')
      description.links.push({ target: `kiro:${name}`, line: 1, type: 'parent', tentative: true });
    return {
      items: [{ ...description, id: path, role: 'note', type: isRule ? 'rules' : undefined, data: null }],
      problems: area === 'steering' ? steeringFaults(text) : [],
    };
  }
  const main = ['requirements.md', 'bugfix.md', 'tasks.md'].find(one => one in siblings) ?? file;
  if (kind === 'kiro') {
    if (file !== main) return { items: [] };
    const progress = await taskListProgress(input, siblings['tasks.md']);
    // Its heading is nearly always "Requirements Document".
    return {
      items: [{ ...(await describe()), ...progress, id: name, title: name, role: 'decision', data: null }],
      problems: frontmatterFaults(text),
    };
  }
  const { headings } = await outline(siblings[main ?? ''] ?? '');
  return taskListItems(input, {
    kind,
    owner: name,
    parent: `kiro:${name}`,
    activeMark: '-',
    linksOf(task) {
      const cited = citedBy(task);
      const sections = headings.filter(heading => cited.has(numberOf(heading) ?? ''));
      const targets = [
        ...sections.map(({ anchor }) => `${main}#${anchor}`),
        ...('design.md' in siblings ? ['design.md'] : []),
      ];
      return targets.map(target => ({ target: `${folder}/${target}` }));
    },
  });
};

export default parse;
