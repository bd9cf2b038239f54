import { withoutIcons } from '../../src/api';
import type { CodeSymbol, Lens, LensFile } from '../codelens/contract';
import { MEMORY_KIND, type Memory } from './contract';
import { shortened } from './format';
import type { Service } from './service';
import type { Context } from './store';

const TITLE_LENGTH = 70;
const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** A word that is written as code: in camelCase or snake_case, in backticks, or called. */
const CODE_WORD = /`([\w$]+)`|\b([\w$]+)\(|\b(\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*)/g;

/** Language servers add receivers and parameters, as in `(*Cart).total()`. */
export function plainName(symbol: string): string {
  return (
    symbol
      .replace(/(?<=[\w>])[(<].*/, '')
      .match(NAME)
      ?.at(-1) ?? symbol
  );
}

/** Stands in for symbols where the language has no support, or that is still starting. */
function firstLinesOf(text: string, names: ReadonlySet<string>): Map<string, number> {
  const lines = new Map<string, number>();
  for (const [index, line] of text.split('\n').entries()) {
    if (/^\s*(\/\/|\/?\*|#|import\b|from\b)/.test(line)) continue;
    for (const name of line.match(NAME) ?? [])
      if (names.has(name) && !lines.has(name)) lines.set(name, index + 1);
  }
  return lines;
}

/** The symbols that a memory was given, else those that its prose names. */
function namesIn({ symbols, content }: Memory): string[] {
  if (symbols.length > 0) return symbols.map(plainName);
  const words = [...content.replace(/```[^]*?```/g, '').matchAll(CODE_WORD)];
  return words.map(match => match[1] ?? match[2] ?? match[3] ?? '');
}

function linesOf(symbols: readonly CodeSymbol[]): Map<string, number> {
  // Of namesakes the largest wins, which is the function and not a variable.
  const bySize = symbols.toSorted((a, b) => a.endLine - a.line - (b.endLine - b.line) || b.line - a.line);
  return new Map(bySize.map(({ name, line }) => [plainName(name), line]));
}

function toLens({ ui, catalog }: Context, line: number, memories: readonly Memory[]): Lens {
  const gist = withoutIcons(shortened(memories[0]?.summary ?? '', TITLE_LENGTH));
  return {
    line,
    title: `$(lightbulb) ${memories.length} ${memories.length === 1 ? 'memory' : 'memories'}: ${gist}`,
    tooltip: memories
      .slice(0, 10)
      .map(memory => `${memory.type}: ${memory.summary}`)
      .join('\n'),
    async run() {
      const choices = memories.map(({ id, type, summary: label }) => ({
        label,
        description: type,
        value: id,
      }));
      const id = memories.length === 1 ? memories[0]?.id : await ui.pick('Memories', choices);
      for (const item of id === undefined ? [] : await catalog.find(`${MEMORY_KIND}:${id}`))
        await catalog.open(item);
    },
  };
}

/** One query for the file. Each memory then goes to its symbols, or to the top. */
export async function memoryLenses(ctx: Context, service: Service, file: LensFile): Promise<Lens[]> {
  const hits = await service.forFile(file.path, { minSalience: service.hints.minSalience });
  if (hits.length === 0) return [];
  const named = hits.map(hit => ({ hit, names: namesIn(hit) }));
  const wanted = new Set(named.flatMap(({ names }) => names));
  const symbols = wanted.size > 0 ? await file.symbols() : [];
  const lineOf = symbols.length > 0 ? linesOf(symbols) : firstLinesOf(file.text, wanted);
  const byLine = new Map<number, Memory[]>();
  for (const { hit, names } of named) {
    const lines = new Set(names.flatMap(name => lineOf.get(name) ?? []));
    for (const line of lines.size > 0 ? lines : [1])
      if (!byLine.get(line)?.push(hit)) byLine.set(line, [hit]);
  }
  return [...byLine].sort(([a], [b]) => a - b).map(([line, memories]) => toLens(ctx, line, memories));
}
