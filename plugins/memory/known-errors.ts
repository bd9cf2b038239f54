// Recognises a failed command among the memories of errors.
import { stripVTControlCharacters } from 'node:util';
import type { Memory } from './contract';
import { keyTermsOf, sharedCount } from './ranking/terms';

const LOOKS_LIKE_ERROR =
  /error|\berr\b|fatal|fail|exception|panic|cannot|can't|could not|unable|not found|no such|denied|refused|invalid|missing/i;
const ERROR_CODE = /\bE[A-Z]{4,}\b/;
const MAX_LINES = 20;
/** A line is known if a memory has this share of its words, and it has enough of them to mean something. */
const MIN_COVERAGE = 0.7;
const MIN_WORDS = 3;
/** Words that all failures print. */
const BOILERPLATE = keyTermsOf(
  'error err fatal failed failure exit code status command npm test run process warning',
);

export interface Failure {
  command: string;
  exitCode: number;
  /** Plain text. Empty when the terminal missed it, as it does for a command that ends at once. */
  output: string;
}

export function plainOutput(raw: string): string {
  // eslint-disable-next-line no-control-regex -- Shell integration's own marks, which Node's function does not all know.
  const unmarked = raw.replace(/\u001b\][^\u0007\u001b]*(?:\u0007|\u001b\\)/g, '');
  return stripVTControlCharacters(unmarked)
    .replace(/\r+\n?/g, '\n')
    .trim();
}

export function errorLinesOf(text: string): string[] {
  return text
    .split('\n')
    .filter(line => LOOKS_LIKE_ERROR.test(line) || ERROR_CODE.test(line))
    .map(line => line.trim().slice(0, 300));
}

/** The lines that best tell this failure from another. */
export function tellingLinesOf(output: string): string[] {
  const errors = errorLinesOf(output);
  return errors.length > 0
    ? [...new Set(errors)].slice(0, MAX_LINES)
    : output.split('\n').filter(Boolean).slice(-3);
}

const words = new WeakMap<Memory, Set<string>>();

function coverage(lines: readonly Set<string>[], memory: Memory): number {
  const known = words.get(memory) ?? keyTermsOf(memory.content);
  words.set(memory, known);
  return Math.max(0, ...lines.map(line => sharedCount(line, known) / line.size));
}

const spaced = (command: string): string => command.trim().replace(/\s+/g, ' ');

/** The memory that best explains a failure. `memories` come newest first, and the newest wins a tie. */
export function knownError(memories: readonly Memory[], failure: Failure): Memory | undefined {
  const command = spaced(failure.command);
  const lines = tellingLinesOf(failure.output)
    .map(line => new Set([...keyTermsOf(line)].filter(term => !/^\d+$/.test(term) && !BOILERPLATE.has(term))))
    .filter(({ size }) => size >= MIN_WORDS);

  function fit(memory: Memory): number {
    const covered = lines.length > 0 ? coverage(lines, memory) : 0;
    const isSameCommand = memory.command
      ? spaced(memory.command) === command && (memory.exitCode ?? failure.exitCode) === failure.exitCode
      : memory.content.includes(`\`${command}\``);
    if (covered >= MIN_COVERAGE) return 1 + covered + Number(isSameCommand);
    // One command fails in many ways: quoted output that differs from today's is another error.
    const isContradicted = lines.length > 0 && memory.content.includes('```') && covered < MIN_COVERAGE / 2;
    return isSameCommand && !isContradicted ? 0.5 + covered / 2 : 0;
  }

  let best: { memory?: Memory; score: number } = { score: 0 };
  for (const memory of memories) {
    const score = memory.type === 'error' ? fit(memory) : 0;
    if (score > best.score) best = { memory, score };
  }
  return best.memory;
}
