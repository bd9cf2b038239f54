// Fences made from a Mustache template. Nobody approves these, so they can show things and do nothing.
import type { TemplateSpans } from 'mustache';
import type { IOptions } from 'sanitize-html';
import {
  WorkbenchError,
  html,
  isRecord,
  messageOf,
  trustedHtml,
  type Manifest,
  type Plugin,
} from '../../api';
import type { Snapshot } from './snapshot';

const MAX_STEPS = 100_000;
const MAX_LENGTH = 2 ** 20;

const ALLOWED: IOptions = {
  allowedTags:
    `a abbr b blockquote br caption code dd del details div dl dt em figcaption figure h3 h4 h5 h6 hr i ins kbd li mark
    meter ol p pre progress section small span strong sub summary sup table tbody td tfoot th thead time tr ul`.split(
      /\s+/,
    ),
  allowedAttributes: {
    '*': ['class', 'title', 'aria-label', 'colspan', 'rowspan', 'scope', 'open', 'value', 'min', 'max'],
    a: ['href', 'data-link'],
  },
  allowedSchemes: ['http', 'https', 'mailto'],
  allowProtocolRelative: false,
};

/** Only the data's own keys, where Mustache's look-up would also reach and call methods. */
function lookUp(name: string, scopes: readonly unknown[]): unknown {
  if (name === '.') return scopes.at(-1);
  const own = (holder: unknown, key: string): unknown =>
    (isRecord(holder) || Array.isArray(holder)) && Object.hasOwn(holder, key)
      ? (holder as Record<string, unknown>)[key]
      : undefined;
  const keys = name.split('.');
  return keys.reduce(
    own,
    scopes.findLast(scope => own(scope, keys[0] ?? '') !== undefined),
  );
}

/** Escapes every value, in triple braces too. */
function fill(template: TemplateSpans, data: unknown): string {
  let [output, steps] = ['', 0];
  const walk = (spans: TemplateSpans, scopes: readonly unknown[]): void => {
    if (++steps > MAX_STEPS || output.length > MAX_LENGTH)
      throw new WorkbenchError('too-large', 'The template produces too much.');
    for (const [kind, name, , , inner] of spans) {
      const value = kind === 'text' ? undefined : lookUp(name, scopes);
      const items: unknown[] = Array.isArray(value) ? value : value ? [value] : [];
      if (kind === 'text') output += name;
      else if (kind === '#') for (const item of items) walk(inner as TemplateSpans, [...scopes, item]);
      else if (kind === '^' && items.length === 0) walk(inner as TemplateSpans, scopes);
      else if (kind === 'name' || kind === '&')
        output += html`${Array.isArray(value) ? value.join(', ') : String(value ?? '')}`.markup;
    }
  };
  walk(template, [data]);
  return output;
}

export function templatePlugin({ id, blocks = [] }: Manifest, snapshot: Snapshot): Plugin {
  return {
    async activate(ctx) {
      for (const { language, template } of blocks) {
        if (template === undefined) continue;
        const [{ default: mustache }, { default: sanitize }] = await Promise.all([
          import('mustache'),
          import('sanitize-html'),
        ]);
        const source = snapshot.text(template);
        let spans: TemplateSpans;
        try {
          spans = mustache.parse(source);
        } catch (error) {
          throw new WorkbenchError('invalid-plugin', messageOf(error), { path: template });
        } finally {
          mustache.clearCache();
        }
        ctx.blocks.register({
          language,
          render: data =>
            html`<div class="templated"><div data-template="${id}">${trustedHtml(sanitize(fill(spans, data), ALLOWED))}</div></div>`,
        });
      }
    },
  };
}
