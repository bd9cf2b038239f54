import {
  EVENT_ID,
  FAILSAFE_SCHEMA,
  NOT_RESOLVED,
  YAMLException,
  constructFromEvents,
  defineScalarTag,
  mergeTag,
  nullCoreTag,
  parseEvents,
  type Event,
} from 'js-yaml';
import { WorkbenchError } from '../errors';
import { LIMITS } from '../files';
import { refuseMergeConflict } from './conflict';
import { lineAt, withoutBom } from './lines';
import { buildTree, type YamlEntry, type YamlNode } from './yaml-tree';

/** Keys and list indexes from the root down. */
export type YamlPath = readonly (string | number)[];

export interface YamlOptions {
  /**
   * By default a scalar becomes a number or boolean only if that loses nothing, so `0042`, `1.10` and dates stay
   * text. With `text`, every scalar stays text, and an absent value is `""`.
   */
  scalars?: 'lossless' | 'text';
}

export interface YamlDocument {
  /** Undefined when the text holds no document. */
  value: unknown;
  /** The line, from 1, of the entry at `path`, or of the nearest one above it that exists. */
  lineOf(path: YamlPath): number;
}

/** So few are searched sooner than they are put in a table. */
const FEW_ENTRIES = 20;
const MAX_EXPANDED_NODES = 1_000_000;

function losslessTag<T>(name: string, read: (source: string) => T | undefined) {
  return defineScalarTag(`tag:yaml.org,2002:${name}`, {
    implicit: true,
    resolve: source => read(source) ?? NOT_RESOLVED,
    identify: () => false,
  });
}

const LOSSLESS_SCHEMA = FAILSAFE_SCHEMA.withTags(
  nullCoreTag,
  mergeTag,
  losslessTag('bool', source => (source === 'true' || source === 'false' ? source === 'true' : undefined)),
  losslessTag('float', source =>
    Number.isFinite(+source) && String(+source) === source ? +source : undefined,
  ),
);

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A few aliases can describe an endless or enormous value, which would hang whoever walks it. */
function refuseAliasBlowUp(value: unknown): void {
  const pending = [value];
  for (let seen = 0; pending.length > 0; seen++) {
    if (seen + pending.length > MAX_EXPANDED_NODES) {
      throw new WorkbenchError('too-large', 'The YAML aliases expand to over a million values. Use fewer.');
    }
    const next = pending.pop();
    if (typeof next === 'object' && next !== null)
      for (const child of Object.values(next)) pending.push(child);
  }
}

const NO_BREAK_SPACE = 'this line has a no-break space where a plain space belongs';

/** Slips in typing, and what comes along from a web page or a chat. The parser trips over it only further on. */
const SLIPS: [RegExp, string][] = [
  [/^[ -]*(\u00a0|[\w-]+:\u00a0)/, NO_BREAK_SPACE],
  [/^```/, 'this line is a Markdown code fence. Remove it'],
  [/^[\w-]+:[^\s/]/, 'the colon in this line needs a space after it'],
];

const CLOSERS: Record<string, string> = { '"': '"', "'": "'", '[': ']', '{': '}' };

/** A value that opens with a quote or a bracket and does not close. The parser notices only at a later line. */
function unclosedIn(lines: readonly string[]): { line: number; cause: string } | undefined {
  for (let at = lines.length - 1; at >= 0; at--) {
    const [, opener = '', value = ''] = /^[\s-]*(?:[^\s:]+: +|- +)(["'[{])(.*)/.exec(lines[at] ?? '') ?? [];
    const closer = CLOSERS[opener];
    if (!closer || value.replaceAll('\\"', '').includes(closer)) continue;
    // A value may go on in the lines below, up to the next key.
    const below = lines.slice(at + 1);
    const next = below.findIndex(line => /^[\s-]*[\w-]+:(\s|$)/.test(line));
    if (
      opener !== '{' &&
      below
        .slice(0, next === -1 ? undefined : next)
        .join()
        .includes(closer)
    )
      return undefined;
    if (opener === '{' && below.some(line => line.includes('}') && !line.includes('{'))) return undefined;
    return {
      line: at + 1,
      cause: `the ${opener} in this line is never closed. Add ${closer} at the end of the value`,
    };
  }
  return undefined;
}

function syntaxError(source: string, error: YAMLException): WorkbenchError {
  const limit = /maxDepth/.test(error.reason)
    ? `YAML may nest ${LIMITS.yamlDepth} levels deep at most. Flatten it.`
    : /maxAliases/.test(error.reason) && `YAML may use ${LIMITS.yamlAliases} aliases at most. Use fewer.`;
  if (limit) return new WorkbenchError('too-large', limit, { line: (error.mark?.line ?? 0) + 1 });
  const lines = source.trimEnd().split('\n');
  const line = Math.min((error.mark?.line ?? 0) + 1, lines.length);
  for (const [pattern, cause] of SLIPS) {
    const at = lines.slice(0, line).findIndex(text => pattern.test(text));
    if (at !== -1)
      return new WorkbenchError('yaml-syntax', `Invalid YAML: ${cause}.`, { line: at + 1, cause: error });
  }
  if (/duplicated mapping key/.test(error.reason)) {
    const reason = 'Invalid YAML: the key in this line is a duplicate. Keep one of the two.';
    return new WorkbenchError('yaml-syntax', reason, { line, cause: error });
  }
  const unclosed = unclosedIn(lines.slice(0, line));
  if (unclosed)
    return new WorkbenchError('yaml-syntax', `Invalid YAML: ${unclosed.cause}.`, {
      line: unclosed.line,
      cause: error,
    });
  const hint = /^[\s-]*[^\s:]+: +[^"'[{\s].*:(\s|$)/.test(lines[line - 1] ?? '')
    ? ' Put a value that holds ": " in quotes.'
    : '';
  return new WorkbenchError('yaml-syntax', `Invalid YAML: ${error.reason}.${hint}`, { line, cause: error });
}

function readStream(source: string, options: YamlOptions): { events: Event[]; documents: unknown[] } {
  refuseMergeConflict(source);
  let events: Event[];
  let documents: unknown[];
  try {
    events = parseEvents(source, { maxDepth: LIMITS.yamlDepth });
    const schema = options.scalars === 'text' ? FAILSAFE_SCHEMA : LOSSLESS_SCHEMA;
    documents = constructFromEvents(events, { source, schema, maxAliases: LIMITS.yamlAliases });
  } catch (error) {
    throw error instanceof YAMLException ? syntaxError(source, error) : error;
  }
  // Legal, but it makes a key of the indentation, or text of a key. In the first column it is never meant.
  const pasted = source.includes('\u00a0') ? source.search(/(?<![^\n])([\w-]+:)?\u00a0/) : -1;
  if (pasted !== -1)
    throw new WorkbenchError('yaml-syntax', `Invalid YAML: ${NO_BREAK_SPACE}.`, {
      line: lineAt(source, pasted),
    });
  if (source.includes('*') && events.some(event => event.type === EVENT_ID.ALIAS))
    refuseAliasBlowUp(documents);
  return { events, documents };
}

/** @internal */
export function parseYamlTree(
  source: string,
  options: YamlOptions = {},
): { value: unknown; tree(): YamlNode | undefined } {
  const { events, documents } = readStream(source, options);
  if (documents.slice(1).some(document => document !== null && document !== '')) {
    throw new WorkbenchError('yaml-syntax', 'Expected one YAML document. Remove the extra "---" line.');
  }
  let tree: YamlNode | undefined;
  return { value: documents[0], tree: () => (tree ??= buildTree(source, events)) };
}

/**
 * The values of several texts, read as one YAML stream, since starting the parser takes twice as long as reading a
 * short text. Undefined unless each is one valid document.
 * @internal
 */
export function parseYamlStream(texts: readonly string[]): unknown[] | undefined {
  // A directive would apply to the next text, and a last line without its break would run into it.
  if (texts.some(text => /^%/m.test(text) || !text.endsWith('\n'))) return undefined;
  try {
    const { documents } = readStream(texts.map(text => `---\n${text}`).join(''), {});
    return documents.length === texts.length ? documents : undefined;
  } catch {
    return undefined;
  }
}

/** Throws a WorkbenchError that has the line and the cause. */
export function parseYaml(text: string, options: YamlOptions = {}): YamlDocument {
  const source = withoutBom(text);
  const { value, tree } = parseYamlTree(source, options);
  const names = new Map<YamlNode, Map<string, YamlEntry>>();
  function entryOf(node: YamlNode, step: string | number): YamlEntry | undefined {
    if (node.entries.length <= FEW_ENTRIES)
      return node.entries.findLast(({ name }) => String(name) === String(step));
    if (!names.has(node)) names.set(node, new Map(node.entries.map(entry => [String(entry.name), entry])));
    return names.get(node)?.get(String(step));
  }
  return {
    value,
    lineOf(path) {
      let node = tree();
      let offset = node?.start ?? 0;
      for (const step of path) {
        const entry = node && entryOf(node, step);
        if (!entry) break;
        offset = (entry.key ?? entry.value).start;
        node = entry.value;
      }
      return lineAt(source, offset);
    },
  };
}
