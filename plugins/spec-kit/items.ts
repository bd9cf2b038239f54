import { taskListItems, taskListProgress, type ItemParser, type TaskLine } from '../../src/api';
import { frontmatterFaults } from '../validation/contract';

const phaseNumberOf = (heading: string): number =>
  Number(/^\W*Phase (\d+(?:\.\d+)?)/i.exec(heading)?.[1] ?? NaN);

/** The numbers in `(depends on T012, T014-T016)`. */
function dependenciesOf({ source }: TaskLine, all: readonly TaskLine[]): string[] {
  const list = /\bdepends? on:? ((?:T\d+[a-z]?|and|[\s,&–-])+)/i.exec(source)?.[1] ?? '';
  return [...list.matchAll(/(T\d+[a-z]?)(?:\s*[-–]\s*(T\d+))?/g)].flatMap(([, from = '', to]) =>
    to ? all.map(({ number }) => number).filter(number => from <= number && number <= to) : [from],
  );
}

const parse: ItemParser<string, null> = async input => {
  const { path, text, options: kind, siblings, describe, outline } = input;
  const [, name = '', file] = path.split('/');
  if (kind === 'note')
    return { items: [{ ...(await describe()), id: path, role: 'note', type: 'rules', data: null }] };
  if (kind === 'spec-kit') {
    if (file === 'tasks.md' && 'spec.md' in siblings) return { items: [] };
    const description = await describe();
    const title = description.title.replace(/^(Feature Specification|Tasks):\s*/i, '');
    // The written status stays "Draft" for good, so the boxes decide.
    const progress = await taskListProgress(input, siblings['tasks.md']);
    return {
      items: [{ ...description, ...progress, id: name, title, role: 'decision', data: null }],
      problems: frontmatterFaults(text),
    };
  }
  const spec = await outline(siblings['spec.md'] ?? '');
  const sectionOf = (label: string): string | undefined => {
    const story = new RegExp(`^User Story ${label.slice(2)}\\b`, 'i');
    if (label.startsWith('US')) return spec.headings.find(({ text }) => story.test(text))?.anchor;
    const stated = new RegExp(`^\\**${label}\\b`);
    const line = spec.prose.find(({ source }) => stated.test(source))?.line ?? 0;
    return spec.headings.findLast(heading => heading.line < line)?.anchor;
  };
  const phases = (await outline()).headings.filter(({ text }) => phaseNumberOf(text) >= 0);
  const phaseOf = ({ line }: TaskLine): number => phases.findLastIndex(heading => heading.line < line);
  let openByPhase: TaskLine[][] | undefined;
  return taskListItems(input, {
    kind,
    owner: name,
    parent: `spec-kit:${name}`,
    linksOf(task, all) {
      openByPhase ??= phases.map((_, at) =>
        all.filter(other => !other.done && other.number && phaseOf(other) === at),
      );
      // Phases run in order, and the last one with work left stands for those before it.
      const earlier = task.done
        ? []
        : (openByPhase.slice(0, Math.max(0, phaseOf(task))).findLast(({ length }) => length > 0) ?? []);
      const blockers = new Set([...dependenciesOf(task, all), ...earlier.map(({ number }) => number)]);
      const sections = (task.source.match(/\b(US\d+|(FR|SC)-\d+)\b/g) ?? []).flatMap(
        label => sectionOf(label) ?? [],
      );
      return [
        ...[...blockers].map(number => ({
          target: `${kind}:${name}/${number}`,
          type: 'blocked-by' as const,
        })),
        ...[...new Set(sections)].map(anchor => ({ target: `/specs/${name}/spec.md#${anchor}` })),
        ...('plan.md' in siblings ? [{ target: `/specs/${name}/plan.md` }] : []),
      ];
    },
  });
};

export default parse;
