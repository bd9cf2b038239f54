// Other tools cite a requirement by its number, as in `_Requirements: 1.2_` or `[US1]`, which Markdown shows as text.
import { html, type Item, type PageSection } from '../../src/api';

/** The anchor's words up to its number, as in "Requirement 3". */
function labelOf(target: string): string {
  const words = target.slice(target.indexOf('#') + 1).replaceAll('-', ' ');
  const label = /^\D+\d+/.exec(words)?.[0] ?? words;
  return label.charAt(0).toUpperCase() + label.slice(1);
}

/** The sections that the item's source has worked out, and that no link in its text leads to. */
function citedSections(item: Item | undefined): string[] {
  const implied = item?.endLine ? item.links.filter(({ tentative, type }) => tentative && !type) : [];
  return implied.map(({ target }) => target).filter(target => target.includes('#'));
}

export const citedSectionLinks: PageSection = {
  id: 'cited-sections',
  place: 'header',
  inTaskLines: true,
  appliesTo: ({ item }) => citedSections(item).length > 0,
  render: ({ page }) =>
    html`<span class="cited-sections">${citedSections(page.item).map(
      target => html`<a href="#" data-link="${target}">${labelOf(target)}</a>`,
    )}</span>`,
};
