// Takes a person's command apart and extends it, leaving each of their words as they quoted it.
import { PLACEHOLDER, quoteWord, type Target } from './quoting';
import { PROGRAM_PATTERN, systemShell } from './shells';

const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|<instruction>|\$\([^)]*\)|\\[^]|[^\s;&|<>])+|[;&|<>\n]/g;

/** The program with the variables set before it, and its arguments up to the first operator, such as `&&`. */
export function splitCommand(command: string): { program: string; args: string[] } {
  const program = PROGRAM_PATTERN.exec(command)?.[0] ?? '';
  const rest = command.slice(program.length).replace(/\\\r?\n/g, ' ');
  // The 2 of `2>file` belongs to the operator.
  const words: string[] = rest.replace(/\s\d(?=[<>])(?!<instruction>)/, ' ').match(WORD) ?? [];
  const end = words.findIndex(word => /^[;&|<>\n]$|^#/.test(word));
  return { program, args: end < 0 ? words : words.slice(0, end) };
}

/** The person's own arguments: all but the launch message, and the option among `promptOptions` that takes it. */
export function ownArguments(command: string, promptOptions: readonly string[] = []): string[] {
  const { args } = splitCommand(command);
  const takesMessage = (word: string, index: number): boolean =>
    ['--', ...promptOptions].includes(word) && Boolean(args[index + 1]?.includes(PLACEHOLDER));
  return args.filter((word, index) => !word.includes(PLACEHOLDER) && !takesMessage(word, index));
}

export function hasOption(args: readonly string[], ...names: string[]): boolean {
  return args.some(word => names.includes(word.split('=')[0] ?? ''));
}

/** Removes an option and its value from `args`, and gives the value without its quotes. */
export function takeOption(args: string[], ...names: string[]): string | undefined {
  const index = args.findIndex(word => hasOption([word], ...names));
  if (index < 0) return undefined;
  const [, joined] = /=(.*)/s.exec(args[index] ?? '') ?? [];
  const [, next] = args.splice(index, joined === undefined ? 2 : 1);
  return (joined ?? next)?.replace(/^(['"])(.*)\1$/s, '$2');
}

/** Puts arguments right after the program, so that the person's own come later and win. */
export function withArguments(
  command: string,
  args: readonly string[],
  target: Target = systemShell(),
): string {
  const { program } = splitCommand(command);
  return [program, ...args.map(word => quoteWord(word, target))].join(' ') + command.slice(program.length);
}
