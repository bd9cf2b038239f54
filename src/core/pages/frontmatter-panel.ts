import { html, isRecord, type Frontmatter, type Html } from '../../api';
import { frontmatterTarget, valuesOf } from '../markdown/structure';

/** The page's heading already says these. They wait behind "more". */
const SECONDARY = ['title', 'type'];
const MOST_ID_PARTS = 4;

type Linker = (target: string, label: string | undefined, tentative: boolean) => Html | undefined;

function isEmpty(value: unknown): boolean {
  return value === '' || value === 'null' || (Array.isArray(value) && value.length === 0);
}

/** The keys of the fields that only repeat the `id` field: joined by hyphens, their values spell it. */
function partsOfId({ id, ...others }: Frontmatter['fields']): string[] {
  const texts = Object.entries(others).filter(([, value]) => typeof value === 'string');
  const parts: string[] = [];
  let rest = `${asText(id)}-`;
  while (rest !== '' && parts.length < MOST_ID_PARTS) {
    const [key, value] =
      texts.find(([key, value]) => !parts.includes(key) && rest.startsWith(`${value}-`)) ?? [];
    if (key === undefined) break;
    parts.push(key);
    rest = rest.slice(`${value}-`.length);
  }
  return rest === '' ? parts : [];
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
  const description =
    typeof fields.description === 'string' && fields.description !== fields.title
      ? fields.description
      : undefined;
  const entries = Object.entries(fields).filter(
    ([key]) => key !== 'description' || description === undefined,
  );
  const secondary = new Set([...SECONDARY, ...partsOfId(fields)]);
  if (fields.description === fields.title) secondary.add('description');
  const isMain = ([key, value]: [string, unknown]): boolean => !secondary.has(key) && !isEmpty(value);
  const list = (some: [string, unknown][]): Html =>
    html`<dl>${some.map(([key, value]) => field(key, value, link))}</dl>`;
  const others = entries.filter(entry => !isMain(entry));
  const parts = [
    description && html`<p class="description">${description}</p>`,
    list(entries.filter(isMain)),
    others.length > 0 &&
      html`<details><summary>${others.length} more ${others.length === 1 ? 'field' : 'fields'}</summary>${list(others)}</details>`,
    problem &&
      html`<p class="problem warning"><a href="#" data-source-line="${problem.line}">Line ${problem.line}</a>: ${problem.message}</p>`,
  ];
  return html`<section class="frontmatter" data-line="1" aria-label="Frontmatter">${parts}</section>`;
}
