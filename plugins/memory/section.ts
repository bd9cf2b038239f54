import { html, type PageSection } from '../../src/api';
import { MEMORY_KIND } from './contract';
import { readMemory } from './format';

/** Heads the preview of a memory's file as its own page is headed. The style sheet hides what this replaces. */
export const memorySection: PageSection<undefined> = {
  // Sorts before the other sections, since it holds the title.
  id: 'a-memory',
  place: 'header',
  appliesTo: ({ item }) => item?.kind === MEMORY_KIND,
  render({ page: { path, text } }) {
    const { type, content, created, salience } = readMemory(path, text).memory;
    const day = created && new Date(created).toLocaleDateString(undefined, { dateStyle: 'medium' });
    const hasHeading = content.startsWith('# ');
    const facts = [hasHeading && type, day, `importance ${Math.round(salience * 100)}%`].filter(Boolean);
    return html`${!hasHeading && html`<h1 class="memory-type">${type}</h1>`}<p class="memory-facts muted">${facts.join(' · ')}</p>`;
  },
};
