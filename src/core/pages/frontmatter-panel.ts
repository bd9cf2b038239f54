import { html, isRecord, type Frontmatter, type Html } from '../../api';
import { frontmatterTarget, valuesOf } from '../markdown/structure';

/** The title already heads the page, and the id spells out the others. They wait behind "more". */
const SECONDARY = new Set(['title', 'slug', 'code', 'type']);

type Linker = (target: string, label: string | undefined, tentative: boolean) => Html | undefined;

function isEmpty(value: unknown): boolean {
  return value === '' || value === 'null' || (Array.isArray(value) && value.length === 0);
}

function asText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asText).join(', ')}]`;
  if (!isRecord(value)) return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${asText(item)}`)
    .join(', ');
}

function webLink(value: unknown): Html | undefined {
  const isAddress = typeof value === 'string' && /^https?:\/\/\S+$/.test(value);
  return isAddress ? html`<a href="${value}">${value}</a>` : undefined;
}

function field(key: string, value: unknown, link: Linker): Html {
  const values = valuesOf(key, value);
  const shown = (values.length > 0 ? values : [value]).map(item => {
    const found = frontmatterTarget(key, item);
    const linked = found ? link(found.target, found.label, found.tentative ?? false) : webLink(item);
    const isChip = item !== value && !linked;
    return html`<dd class="${isChip ? 'chip' : 'value'}">${linked ?? asText(item)}</dd>`;
  });
  return html`<div class="field" data-field="${key}"><dt>${key}</dt>${shown}</div>`;
}

export function frontmatterPanel({ fields, problem }: Frontmatter, link: Linker): Html {
  const description = typeof fields.description === 'string' ? fields.description : undefined;
  const entries = Object.entries(fields).filter(
    ([key]) => key !== 'description' || description === undefined,
  );
  const isMain = ([key, value]: [string, unknown]): boolean => !SECONDARY.has(key) && !isEmpty(value);
  const list = (some: [string, unknown][]): Html =>
    html`<dl>${some.map(([key, value]) => field(key, value, link))}</dl>`;
  const others = entries.filter(entry => !isMain(entry));
  const parts = [
    description && html`<p class="description">${description}</p>`,
    list(entries.filter(isMain)),
    others.length > 0 && html`<details><summary>${others.length} more</summary>${list(others)}</details>`,
    problem &&
      html`<p class="problem warning"><a href="#" data-source-line="${problem.line}">Line ${problem.line}</a>: ${problem.message}</p>`,
  ];
  return html`<section class="frontmatter" data-line="1" aria-label="Frontmatter">${parts}</section>`;
}
