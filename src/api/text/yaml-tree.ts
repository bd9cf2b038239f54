// Source positions of YAML nodes, for error lines and in-place edits.
import {
  COLLECTION_STYLE,
  EVENT_ID,
  SCALAR_STYLE,
  getScalarValue,
  type Event,
  type ScalarEvent,
} from 'js-yaml';

export interface YamlNode {
  kind: 'scalar' | 'alias' | 'list' | 'map';
  /** Offsets that include quotes and brackets. An absent value is an empty range just after its colon or dash. */
  start: number;
  end: number;
  /** In brackets or braces. */
  flow: boolean;
  entries: YamlEntry[];
}

export interface YamlEntry {
  name: string | number;
  /** Undefined in a list. */
  key: YamlNode | undefined;
  value: YamlNode;
}

const { ALIAS, DOCUMENT, MAPPING, POP, SCALAR, SEQUENCE } = EVENT_ID;
const { PLAIN, SINGLE_QUOTED, DOUBLE_QUOTED } = SCALAR_STYLE;

/** Spaces, line breaks and comments. */
const BLANK = /(?:\s|#[^\n]*)*/y;

export function skipBlank(source: string, offset: number): number {
  BLANK.lastIndex = offset;
  BLANK.test(source);
  return BLANK.lastIndex;
}

function leaf(kind: YamlNode['kind'], start: number, end: number): YamlNode {
  return { kind, start, end, flow: false, entries: [] };
}

function scalarNode(source: string, event: ScalarEvent, previousEnd: number): YamlNode {
  const { valueStart, valueEnd, style } = event;
  if (valueStart >= 0 && style === PLAIN) return leaf('scalar', valueStart, valueEnd);
  const next = skipBlank(source, previousEnd);
  const afterIndicator = source[next] === ':' || source[next] === '-' ? next + 1 : previousEnd;
  if (valueStart < 0) return leaf('scalar', afterIndicator, afterIndicator);
  if (style === SINGLE_QUOTED || style === DOUBLE_QUOTED) {
    return leaf('scalar', valueStart - 1, valueEnd + 1);
  }
  const header = skipBlank(source, afterIndicator);
  return leaf('scalar', header, header + source.slice(header, valueEnd).trimEnd().length);
}

/** The first document's root, or undefined if there is none. */
export function buildTree(source: string, events: readonly Event[]): YamlNode | undefined {
  let index = 1;
  let position = 0;

  function readCollection(kind: 'list' | 'map', start: number, flow: boolean): YamlNode {
    const entries: YamlEntry[] = [];
    position = flow ? start + 1 : start;
    for (let event = events[index]; event && event.type !== POP; event = events[index]) {
      const key = kind === 'map' ? readNode() : undefined;
      const name = key && event.type === SCALAR ? getScalarValue(source, event) : entries.length;
      const value = readNode();
      if (value) entries.push({ name, key, value });
    }
    index++;
    if (flow) {
      position = skipBlank(source, position);
      if (source[position] === ',') position = skipBlank(source, position + 1);
      position++;
    }
    return { kind, start, end: position, flow, entries };
  }

  function readNode(): YamlNode | undefined {
    const event = events[index++];
    if (!event || event.type === POP || event.type === DOCUMENT) return undefined;
    if (event.type === SEQUENCE || event.type === MAPPING) {
      const kind = event.type === MAPPING ? 'map' : 'list';
      return readCollection(kind, event.start, event.style === COLLECTION_STYLE.FLOW);
    }
    const node =
      event.type === ALIAS
        ? leaf('alias', event.anchorStart - 1, event.anchorEnd)
        : scalarNode(source, event, position);
    position = node.end;
    return node;
  }

  return readNode();
}
