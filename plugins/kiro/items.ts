import { taskListItems, taskListProgress, type Heading, type ItemParser } from '../../src/api';
import { frontmatterFaults } from '../validation/contract';
import { citedBy, dependenciesOf } from './references';
import { appliesAlways, steeringFaults } from './steering';

const numberOf = ({ level, text }: Heading): string | undefined =>
  level > 2 || /^Requirement /i.test(text) ? /^\D{0,30}(\d+)(?![\d.]\d)/.exec(text)?.[1] : undefined;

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
      return [
        ...targets.map(target => ({ target: `${folder}/${target}` })),
        ...[...dependenciesOf(task)].map(number => ({
          target: `${kind}:${name}/${number}`,
          type: 'blocked-by' as const,
        })),
      ];
    },
  });
};

export default parse;
