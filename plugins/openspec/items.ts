import { taskListItems, type ItemDraft, type ItemParser } from '../../src/api';
import { frontmatterFaults } from '../validation/contract';
import { progressOf } from './progress';

const IN_CHANGE = /^(openspec\/changes\/(archive\/)?([^/]+))\/(.*)$/;

/** An archived change is true of its time, so its code spans cite nothing. */
function archived(item: ItemDraft<null>): ItemDraft<null> {
  return { ...item, links: item.links?.filter(({ type }) => type !== 'cites') };
}

const parse: ItemParser<string, null> = async input => {
  const { path, text, options: kind, siblings, describe } = input;
  const [, folder, isArchived, name = '', file = ''] = IN_CHANGE.exec(path) ?? [];
  const change = `openspec-change:${name}`;
  if (kind === 'openspec-task') {
    const linksOf = (): { target: string }[] =>
      'design.md' in siblings ? [{ target: `/${folder}/design.md` }] : [];
    const { items, problems } = await taskListItems(input, { kind, owner: name, parent: change, linksOf });
    if (!isArchived) return { items, problems };
    return {
      items: items.map(item => archived({ ...item, phase: item.phase === 'done' ? 'done' : 'dropped' })),
    };
  }
  const description = { ...(await describe()), data: null };
  if (kind === 'openspec') {
    const id = path.slice('openspec/specs/'.length, -'/spec.md'.length);
    const title = description.title.replace(/ Specification$/, '');
    return {
      items: [{ ...description, id, title, role: 'decision', status: 'current', phase: 'done' }],
      problems: frontmatterFaults(text),
    };
  }
  let item: ItemDraft<null>;
  if (kind === 'openspec-change') {
    if (file === 'tasks.md' && 'proposal.md' in siblings) return { items: [] };
    const progress = progressOf(siblings['tasks.md']);
    const title = /^(?:Change|Proposal):\s*(.+)/i.exec(description.title)?.[1] ?? name;
    item = { ...description, ...progress, id: name, title, role: 'decision' };
    if (isArchived) Object.assign(item, { status: 'archived', phase: 'done' });
  } else if (folder) {
    // A delta's path is its link to the capability, which may not exist yet.
    const capability = /^specs\/(.+)\/spec\.md$/.exec(file)?.[1];
    const links = [
      ...description.links,
      { target: change, type: 'parent' as const, line: 1, tentative: true },
    ];
    if (capability) links.push({ target: `openspec:${capability}`, line: 1, tentative: true });
    const title = capability ? `Changes to ${capability}` : description.title;
    item = { ...description, id: path, title, links, role: 'note' };
  } else item = { ...description, id: path, role: 'note', type: 'rules' };
  if (isArchived) return { items: [archived(item)] };
  return { items: [item], problems: item.role === 'note' ? [] : frontmatterFaults(text) };
};

export default parse;
