// Recognises a failed command among the memories of errors.
import { stripVTControlCharacters } from 'node:util';
import { keyTermsOf, sharedCount } from '../search-index/contract';
import type { Memory } from './contract';

const LOOKS_LIKE_ERROR =
  /error|\berr\b|fatal|fail|exception|panic|cannot|can't|could not|unable|not found|no such|denied|refused|invalid|missing/i;
const ERROR_CODE = /\bE[A-Z]{4,}\b/;
const MAX_LINES = 20;
/** A line is known if a memory has this share of its words, and it has enough of them to mean something. */
const MIN_COVERAGE = 0.7;
const MIN_WORDS = 3;
/** Words that all failures print, and those of every failed assertion. */
const BOILERPLATE = keyTermsOf(
  `error err fatal failed failure exit code status command npm test run process warning name type file suite
  AssertionError ERR_ASSERTION ERR_TEST_FAILURE failureType testCodeFailure subtestsFailed subtest assert
  expected expression evaluated falsy truthy actual received value object strictly loosely deeply equal true false`,
);
/** How node --test, TAP, Vitest, Jest, pytest, Go and Cargo name a test that failed. */
const FAILED_TEST =
  /^\s*(?:[✖×✕●]|not ok \d+ -|--- FAIL:|FAIL(?:ED)?|test(?= \S+ \.\.\. FAILED))\s+(?!failing tests:|\(failures=)(\S.{0,300})/gm;
const TEST_FILE = /^\s*(?:test at|location:) '?(?:.*[\\/])?([^\\/:\n]+):\d+/gm;
const DURATION_OR_CAUSE = /\s+\(?[\d.]+ ?m?s\)?$| - .*/;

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

/** Paths do not count, or every stack frame of a project in `failover/` would be an error. */
function isErrorLine(line: string): boolean {
  const said = line
    .split(/[\s:]/)
    .filter(word => !/[\\/]/.test(word))
    .join(' ');
  return LOOKS_LIKE_ERROR.test(said) || ERROR_CODE.test(said);
}

export function errorLinesOf(text: string): string[] {
  return text
    .split('\n')
    .filter(isErrorLine)
    .map(line => line.trim().slice(0, 300));
}

function failedTestsIn(text: string): string[] {
  return [...text.matchAll(FAILED_TEST)].map(([, name = '']) => name.trim().replace(DURATION_OR_CAUSE, ''));
}

function testFilesIn(text: string): string[] {
  return [...text.matchAll(TEST_FILE)].map(([, file = '']) => file);
}

/** The lines that best tell this failure from another. */
export function tellingLinesOf(output: string): string[] {
  const tests = [FAILED_TEST, TEST_FILE].flatMap(
    pattern => output.match(pattern)?.slice(0, MAX_LINES / 4) ?? [],
  );
  const lines = [...tests.map(line => line.trim()), ...errorLinesOf(output)];
  return lines.length > 0
    ? [...new Set(lines)].slice(0, MAX_LINES)
    : output.split('\n').filter(Boolean).slice(-3);
}

/** Undefined unless both name tests. A name such as "works" recurs, so files count too where both give them. */
function isSameTest(
  { content }: Memory,
  tests: readonly string[],
  files: readonly string[],
): boolean | undefined {
  const [knownTests, knownFiles] = [failedTestsIn(content), testFilesIn(content)];
  if (tests.length === 0 || knownTests.length === 0) return undefined;
  const isOtherFile =
    files.length > 0 && knownFiles.length > 0 && !files.some(file => knownFiles.includes(file));
  return !isOtherFile && tests.some(name => knownTests.includes(name));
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
  const [tests, files] = [failedTestsIn(failure.output), testFilesIn(failure.output)];
  const lines = tellingLinesOf(failure.output)
    .filter(line => line.search(FAILED_TEST) === -1 && line.search(TEST_FILE) === -1)
    .map(line => new Set([...keyTermsOf(line)].filter(term => !/^\d+$/.test(term) && !BOILERPLATE.has(term))))
    .filter(({ size }) => size >= MIN_WORDS);

  function fit(memory: Memory): number {
    const covered = lines.length > 0 ? coverage(lines, memory) : 0;
    const isSameCommand = memory.command
      ? spaced(memory.command) === command && (memory.exitCode ?? failure.exitCode) === failure.exitCode
      : memory.content.includes(`\`${command}\``);
    const sameTest = isSameTest(memory, tests, files);
    if (sameTest) return 2 + covered + Number(isSameCommand);
    if (covered >= MIN_COVERAGE) return 1 + covered + Number(isSameCommand);
    // One command fails in many ways: quoted output that differs from today's is another error.
    const isContradicted =
      sameTest === false ||
      (lines.length + tests.length > 0 && memory.content.includes('```') && covered < MIN_COVERAGE / 2);
    return isSameCommand && !isContradicted ? 0.5 + covered / 2 : 0;
  }

  let best: { memory?: Memory; score: number } = { score: 0 };
  for (const memory of memories) {
    const score = memory.type === 'error' ? fit(memory) : 0;
    if (score > best.score) best = { memory, score };
  }
  return best.memory;
}
