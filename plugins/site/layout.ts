// What surrounds each page: the header, the navigation and the table of contents.
import { html, trustedHtml, type Heading, type Html } from '../../src/api';
import { HOME, rootFrom } from './addresses';
import type { Entry, Group } from './plan';

/** A larger group lists only the pages around the current one, so that a page's size does not grow with the site's. */
const MOST_SIBLINGS = 14;
const LOOK_AROUND = 80;
const FEWEST_HEADINGS = 3;
/** Diagrams are drawn with inline styles. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src data:; base-uri 'none'; form-action 'none'";

export interface Destination {
  address: string;
  label: string;
}

export interface Frame {
  title: string;
  hasSearch: boolean;
  overviews: readonly Destination[];
  groups: readonly Group[];
}

export interface Sheet {
  address: string;
  title: string;
  markup: string;
  headings?: readonly Heading[];
  group?: Group;
  /** Its index among the group's entries. */
  at?: number;
  /** The web address of its file. */
  source?: string;
  isWide?: boolean;
}

function link(root: string, address: string, content: Html | string, here: string): Html {
  return html`<a href="${root}${address}"${address === here && html` aria-current="page"`}>${content}</a>`;
}

/** The parts of a feature are listed only while one of its pages is open. */
function siblings(root: string, { entries, address, count }: Group, at: number, here: string): Html {
  const open = entries[at]?.owner ?? entries[at];
  const isListed = ({ owner }: Entry): boolean => !owner || owner === open;
  const before = entries.slice(Math.max(0, at - LOOK_AROUND), at).filter(isListed);
  const near = [...before, ...entries.slice(at, at + LOOK_AROUND).filter(isListed)];
  const first = Math.max(0, Math.min(before.length - MOST_SIBLINGS / 2, near.length - MOST_SIBLINGS));
  const row = (entry: Entry): Html =>
    html`<li${entry.owner && html` class="part"`}>${link(root, entry.address, html`<span>${entry.title}</span>`, here)}</li>`;
  const all = near.length > MOST_SIBLINGS && html`<li><a href="${root}${address}">All ${count}…</a></li>`;
  return html`<ul>${near.slice(first, first + MOST_SIBLINGS).map(row)}${all}</ul>`;
}

function navigation(
  root: string,
  { overviews, groups }: Frame,
  { address: here, group: open, at }: Sheet,
): Html {
  const tops = [{ address: HOME, label: 'Home' }, ...overviews].map(
    ({ address, label }) => html`<li>${link(root, address, label, here)}</li>`,
  );
  const rows = groups.map((group, index) => {
    const { address, label, heading, count } = group;
    const isFirst = index === 0 || heading !== groups[index - 1]?.heading;
    const name = html`${label} <small>${count}</small>`;
    const below = group === open && at !== undefined && siblings(root, group, at, here);
    return html`${isFirst && html`</ul><p>${heading ?? (index === 0 ? 'Browse' : 'More')}</p><ul>`}<li>${link(root, address, name, here)}${below}</li>`;
  });
  return html`<nav id="site:menu" class="site-menu" aria-label="Site" popover><ul>${tops}${rows}</ul></nav>`;
}

function contents(headings: readonly Heading[] = []): Html | false {
  const entries = headings.filter(({ level, text }, index) => text && level <= 3 && (level > 1 || index > 0));
  const top = entries.reduce((least, { level }) => Math.min(least, level), 3);
  const links = entries.map(
    ({ level, text, anchor }) => html`<a class="depth-${level - top}" href="#${anchor}">${text}</a>`,
  );
  return (
    entries.length >= FEWEST_HEADINGS &&
    html`<nav class="site-contents" aria-label="On this page"><p>On this page</p>${links}</nav>`
  );
}

function trail(root: string, { group, at, source }: Sheet): Html | false {
  const entry = group?.entries[at ?? -1];
  if (!group || !entry) return false;
  const owner = entry.owner && html` / <a href="${root}${entry.owner.address}">${entry.owner.title}</a>`;
  const name = entry.item?.name && ` / ${entry.item.name}`;
  return html`<p class="site-trail"><span><a href="${root}${group.address}">${group.label}</a>${owner}${name}</span>${source && html`<a href="${source}">Source</a>`}</p>`;
}

export function documentOf(frame: Frame, sheet: Sheet): string {
  const root = rootFrom(sheet.address);
  const style = sheet.isWide ? 'site-wide' : sheet.address === HOME && 'site-home';
  const search =
    frame.hasSearch &&
    html`<div class="site-search" role="search"><input type="search" aria-label="Search" placeholder="Search" autocomplete="off" aria-keyshortcuts="/"><div class="site-results" hidden><p role="status"></p><ul></ul></div></div>`;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${trustedHtml(POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${sheet.title}${sheet.title !== frame.title && ` · ${frame.title}`}</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="${root}assets/site.css"><script defer src="${root}assets/site.js"></script></head>
<body><header class="site-header"><a class="site-skip" href="#site:content">Skip to the content</a><button class="secondary site-toggle" popovertarget="site:menu">Menu</button><a class="site-name" href="${root}${HOME}">${frame.title}</a>${search}</header>
<div class="site-body">${navigation(root, frame, sheet)}
<main id="site:content" tabindex="-1"${style && html` class="${style}"`}>${trail(root, sheet)}${trustedHtml(sheet.markup)}</main>
${contents(sheet.headings)}</div></body></html>
`.markup;
}
