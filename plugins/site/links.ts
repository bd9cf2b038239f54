// Turns the preview's markup, whose links and buttons the editor handles, into markup that needs no host.
import { posix } from 'node:path';
import { findAnchor, html, isExternalLink, type PluginContext, type ResolvedLink } from '../../src/api';
import { rootFrom } from './addresses';
import type { Assets } from './assets';
import { anchorOfLine, isMarkdown, type Entry, type Plan } from './plan';

/** Text and attribute values are escaped, so a `<` or `>` is always a tag's. */
const TAG = /<(a|button|table|pre)(\s[^>]*)?>/g;
const ATTRIBUTE = /([\w-]+)(?:=(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;
/** A link to a folder leads to the first of these that it holds. */
const FOLDER_PAGES = ['README.md', 'readme.md', 'index.md'];
const ENTITIES: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&#39;': "'",
};

/** The values are as in the markup, and so escaped. */
type Attributes = Map<string, string | undefined>;
type Place = Pick<Entry, 'address' | 'path'> & Partial<Pick<Entry, 'lines'>>;

const unescaped = (text: string): string =>
  text.includes('&') ? text.replace(/&#?\w+;/g, entity => ENTITIES[entity] ?? entity) : text;

function parse(text: string): Attributes {
  const attributes: Attributes = new Map();
  for (let match; (match = ATTRIBUTE.exec(text));)
    attributes.set(match[1] ?? '', match[2] ?? (match[3] ?? match[4] ?? '').replaceAll('"', '&quot;'));
  return attributes;
}

function take(attributes: Attributes, name: string): string | undefined {
  const value = attributes.get(name);
  attributes.delete(name);
  return value;
}

function tagOf(name: string, attributes: Attributes): string {
  let tag = `<${name}`;
  for (const [key, value] of attributes) if (value !== undefined) tag += ` ${key}="${value}"`;
  return `${tag}>`;
}

export class Linker {
  constructor(
    private readonly ctx: PluginContext<{ source?: string }>,
    private readonly plan: Plan,
    private readonly assets: Assets,
  ) {}

  async rewrite(markup: string, place: Place): Promise<string> {
    let [result, done] = ['', 0];
    for (const { 0: whole, 1: name = '', 2: rest = '', index } of markup.matchAll(TAG)) {
      let tag = whole;
      if (name === 'a') tag = tagOf(name, await this.anchor(parse(rest), place));
      else if (name === 'button') {
        if (rest.includes('data-event'))
          tag = tagOf(name, parse(rest).set('disabled', '').set('title', 'Works in the editor'));
      } else if (!rest.includes('tabindex')) tag = `<${name} tabindex="0"${rest}>`; // The keyboard must reach what scrolls.
      result += markup.slice(done, index) + tag;
      done = index + whole.length;
    }
    result += markup.slice(done);
    if (!place.lines?.length) return result;
    const ids = new Map(place.lines.map(item => [String(item.line), anchorOfLine(item)]));
    return result.replace(/<li(?= [^>]*data-line="(\d+)")/g, (start, line: string) =>
      ids.has(line) ? `<li id="${ids.get(line)}"` : start,
    );
  }

  /** Where a file of the project is on the web, if the project says. */
  sourceOf(path: string): string | undefined {
    const { source } = this.ctx.settings;
    return source && path
      ? `${source.replace(/\/$/, '')}/${path.split('/').map(encodeURIComponent).join('/')}`
      : undefined;
  }

  /** One that leads nowhere on the site loses its `href`, and reads as plain text. */
  private async anchor(attributes: Attributes, place: Place): Promise<Attributes> {
    const [href, link] = [attributes.get('href'), take(attributes, 'data-link')];
    const hover = take(attributes, 'data-hover');
    if (attributes.has('data-event') || attributes.has('data-source-line'))
      return attributes.set('href', undefined);
    if (hover) attributes.set('title', hover);
    if (link === undefined && (href === undefined || isExternalLink(href) || /^#./.test(href)))
      return attributes;
    const isBroken = attributes.get('class') === 'broken-link';
    if (isBroken) attributes.set('class', undefined).set('title', undefined);
    // The painter has already matched the anchor of a link in the text with its heading.
    const painted = link === undefined || href === '#' ? undefined : (href?.split('#')[1] ?? '');
    const address = await this.follow(
      unescaped(link ?? href ?? ''),
      place,
      isBroken ? '' : painted && unescaped(painted),
    );
    if (address === undefined) attributes.set('title', 'Not on this site');
    return attributes.set('href', address && html`${address}`.markup);
  }

  private async follow(
    target: string,
    { address, path }: Place,
    painted?: string,
  ): Promise<string | undefined> {
    const root = rootFrom(address);
    const ofKey = this.plan.addressOfKey(target);
    if (ofKey) return root + ofKey;
    const link =
      target === '' ? undefined : await this.ctx.catalog.resolve(target, path).catch(() => undefined);
    if (!link) return undefined;
    const page = this.plan.addressOf(link);
    if (page?.includes('#')) return root + page;
    if (page) {
      const anchor = painted ?? (await this.anchorIn(link));
      return root + page + (anchor && `#${anchor}`);
    }
    const [index] = FOLDER_PAGES.flatMap(
      name => this.plan.addressOf({ path: posix.join(link.path, name) }) ?? [],
    );
    const other = index ?? this.assets.image(await this.ctx.files.absolute(link.path));
    return other ? root + other : this.sourceOf(link.path);
  }

  private async anchorIn({ path, anchor }: ResolvedLink): Promise<string> {
    if (!anchor || !isMarkdown(path)) return '';
    const outline = await this.ctx.markdown.outline(await this.ctx.files.read(path));
    return encodeURIComponent(findAnchor(outline, anchor)?.anchor ?? '');
  }
}
