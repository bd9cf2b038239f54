// The pages that are no file of the project: the home page, a group's list and the board.
import { html, isOpenTask, type Html, type Item, type ItemGraph } from '../../src/api';
import { rootFrom } from './addresses';
import type { Entry, Group, Plan } from './plan';

const RECENT = 8;
/** A column folds its cards beyond these. */
const SHOWN_CARDS = 30;

function counted({ heading = 'items', count }: Group): string {
  return `${count} ${heading.toLowerCase().replace(/s$/, count === 1 ? '' : 's')}`;
}

function statusOf(item: Item | undefined): Html {
  return html`${item?.status && html`<span class="chip site-status" data-phase="${item.phase}">${item.status}</span>`}`;
}

function rowOf(root: string, { address, title, item, owner }: Entry, graph: ItemGraph): Html {
  const progress = item && graph.progressOf(item);
  const facts = [
    !owner && item && (item.name ?? item.id),
    progress && `${progress.done}/${progress.total} done`,
  ];
  return html`<li${owner && html` class="part"`}><span><a href="${root}${address}">${title}</a> <small class="muted">${facts.filter(fact => fact && fact !== title).join(' · ')}</small></span>${statusOf(item)}</li>`;
}

export function groupList(group: Group, graph: ItemGraph): Html {
  const { address, label, entries } = group;
  const root = rootFrom(address);
  return html`<h1>${label}</h1><p class="muted">${counted(group)}</p><ul class="site-list">${entries.map(entry => rowOf(root, entry, graph))}</ul>`;
}

/** It follows the README, if there is one. */
export function home({ groups, entries }: Plan, graph: ItemGraph): Html {
  if (entries.length === 0) return html`<p class="muted">This project has no documents or tasks yet.</p>`;
  const section = (title: string, some: Entry[]): Html | false =>
    some.length > 0 &&
    html`<h2>${title}</h2><ul class="site-list">${some.slice(0, RECENT).map(entry => rowOf('', entry, graph))}</ul>`;
  const timeOf = ({ item }: Entry): number => Date.parse(item?.updated ?? '') || 0;
  const latest = entries.map(entry => ({ entry, time: timeOf(entry) })).sort((a, b) => b.time - a.time);
  const active = latest.filter(({ entry }) => entry.item?.phase === 'active');
  const dated = latest.filter(({ entry, time }) => time > 0 && entry.item?.phase !== 'active');
  // Other tools' files often have no dates.
  const decisions =
    dated.length > 0
      ? []
      : entries.filter(({ item, owner }) => !owner && item?.role === 'decision' && item.phase !== 'active');
  const tiles = groups.map(
    group =>
      html`<li><a href="${group.address}"><strong>${group.label}</strong> <small>${counted(group)}</small></a></li>`,
  );
  return html`<h2>Browse</h2><ul class="site-tiles">${tiles}</ul>${section(
    'In progress',
    active.map(({ entry }) => entry),
  )}${section(
    'Recently updated',
    dated.map(({ entry }) => entry),
  )}${section('Decisions and specs', decisions.reverse())}`;
}

export function board(columns: Map<string, Item[]>, plan: Plan, graph: ItemGraph): Html {
  function card(item: Item): Html {
    const { id, name = id, title, priority = 'normal' } = item;
    const [parent] = graph.ancestorsOf(item);
    const isBlocked = isOpenTask(item) && graph.openBlockersOf(item).length > 0;
    const facts = [name, priority !== 'normal' && priority].filter(Boolean).join(' · ');
    return html`<li><a href="${plan.addressOf({ item, path: item.path })}">${title || id}<small>${facts}${isBlocked && html` · <b>blocked</b>`}</small>${parent && html`<small>in ${parent.title}</small>`}</a></li>`;
  }
  const column = ([status, items]: [string, Item[]]): Html => {
    const rest = items.slice(SHOWN_CARDS);
    const more =
      rest.length > 0 &&
      html`<details><summary>${rest.length} more</summary><ul>${rest.map(card)}</ul></details>`;
    return html`<section><h2>${status || 'no status'} <small class="muted">${items.length}</small></h2><ul>${items.slice(0, SHOWN_CARDS).map(card)}</ul>${more}</section>`;
  };
  return html`<h1>Board</h1><div class="site-board">${[...columns].map(column)}</div>`;
}
