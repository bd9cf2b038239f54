import { WorkbenchError } from '../../src/api';

export interface Options {
  preamble: string;
  model: string;
  search: boolean;
  limit: number;
  similarity: number;
  depth: number;
  /** 0 offers no tools. */
  maxTools: number;
}

const NUMBERS = [
  { key: 'depth', flags: ['-d', '--depth'], from: 0, to: 3 },
  { key: 'limit', flags: ['-l', '--limit'], from: 1, to: 50 },
  { key: 'similarity', flags: ['-s', '--similarity'], from: 0, to: 1 },
  { key: 'maxTools', flags: ['-t', '--max-tools'], from: 1, to: 10 },
] as const;

/** Code comes first, so that a flag inside it is passed over. */
const FLAG =
  /```[^]*?```|`[^`\n]*`|(?<!\S)(?:--no-tools|(-[um]|--use|--model)[ =]+("[^"\n]+"|[^\s`]+)|(-[dlst]|--depth|--limit|--similarity|--max-tools)[ =]+(\d*\.?\d+))(?!\S) ?/g;

export const withoutFlags = (prompt: string): string =>
  prompt.replace(FLAG, match => (match.startsWith('`') ? match : '')).trim();

/** Flags may stand anywhere. One that wants a number and has none, as in "ls -l here", is just text. */
export function withFlags(settings: Options, prompt: string): Options {
  const options = { ...settings };
  for (const [match, nameFlag, name = '', numberFlag, digits] of prompt.matchAll(FLAG)) {
    if (match.startsWith('--no-tools')) options.maxTools = 0;
    if (nameFlag) options[/^-+u/.test(nameFlag) ? 'preamble' : 'model'] = name.replace(/^"(.*)"$/, '$1');
    const range = NUMBERS.find(({ flags }) => flags.some(flag => flag === numberFlag));
    if (!range) continue;
    const { key, from, to } = range;
    const value = Number(digits);
    if (value < from || value > to || (key !== 'similarity' && !Number.isInteger(value)))
      throw new WorkbenchError(
        'invalid-input',
        `${numberFlag} takes ${from} to ${to}. If it is part of your question, put it in backticks.`,
      );
    options[key] = value;
  }
  return options;
}
