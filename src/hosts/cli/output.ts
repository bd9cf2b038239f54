import { inspect } from 'node:util';
import { createColors } from 'picocolors';
import { WorkbenchError, messageOf, type ActionInfo, type Remedy, type TextStyle } from '../../api';
import { writeError } from '../process-host';
import { PLAIN_STYLE, printable } from '../text-style';
import { defaultFlag } from './action-command';

export function styleFor(stream: NodeJS.WriteStream): TextStyle {
  const { bold, dim, red, green, yellow } = createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR);
  return { ...PLAIN_STYLE, bold, dim, red, green, yellow };
}

export function print(text: string): void {
  if (text === '') return;
  process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  // Apart, since adding it would copy a long text.
  if (!text.endsWith('\n')) process.stdout.write('\n');
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value ?? null, undefined, process.stdout.isTTY ? 2 : 0));
}

/** One line on standard error that rewrites itself, on a terminal only. An empty message clears it. */
export function showProgress(message: string, fraction?: number): void {
  if (!process.stderr.isTTY) return;
  const percent = fraction === undefined ? '' : ` ${Math.round(fraction * 100)}%`;
  process.stderr.write(`\r\x1b[K${printable(message + percent).slice(0, process.stderr.columns - 1)}`);
}

function commandFor({ action, input = {} }: Remedy, actions: readonly ActionInfo[]): string {
  const cli = actions.find(({ id }) => id === action)?.cli;
  const isPlain = (value: unknown): boolean => typeof value === 'string' && /^[\w./][\w./-]*$/.test(value);
  const given = Object.keys(input).filter(name => input[name] !== undefined);
  if (cli && given.every(name => isPlain(input[name]))) {
    const { command, arguments: positional = [], flags = {} } = cli;
    const words = positional.filter(name => given.includes(name)).map(name => input[name]);
    const options = given
      .filter(name => !positional.includes(name))
      .flatMap(name => [flags[name]?.split(' ').at(-1) ?? defaultFlag(name), input[name]]);
    return ['vwb', command, ...words, ...options].join(' ');
  }
  return `vwb action run ${action} --input '${JSON.stringify(input).replaceAll("'", '\\u0027')}'`;
}

/** Returns the exit code. */
export function printFailure(error: unknown, asJson: boolean, actions: readonly ActionInfo[]): number {
  const known = error instanceof WorkbenchError ? error : undefined;
  const remedy = known?.details.remedy;
  const message = messageOf(error) + (remedy ? `\n${remedy.label}: ${commandFor(remedy, actions)}` : '');
  if (asJson) printJson({ error: { code: known?.code ?? 'internal', message } });
  else writeError(`${styleFor(process.stderr).red('error:')} ${printable(message)}`);
  if (process.env.VECTOR_WORKBENCH_DEBUG && error instanceof Error) writeError(inspect(error));
  return known?.code === 'invalid-input' ? 2 : 1;
}
