// Derives a subcommand's arguments and flags from an action's input schema.
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import type { ActionInfo } from '../../api';
import type { ProjectPaths } from '../../core/files/project-paths';

interface Property {
  type?: string | string[];
  description?: string;
  /** `path`: a project path, which may also be typed relative to the working directory. */
  format?: string;
  items?: Property;
}

type Input = Record<string, unknown>;

function has(property: Property, type: string): boolean {
  return [property.type].flat().includes(type);
}

/** Unlike an id, which may hold a dot or a slash. */
const LOOKS_LIKE_PATH = /^\.\.?[\\/]|\*|\.\w+$/;

/** A path counts from the working directory, unless it exists only from the root. An id stays as it was typed. */
function projectPath(text: string, paths: ProjectPaths): string {
  const fromHere = text === '' ? undefined : paths.relative(resolve(text));
  if (fromHere === undefined) return text;
  if (existsSync(text)) return paths.spelling(fromHere) || '.';
  if (existsSync(resolve(paths.root, text))) return paths.spelling(text);
  const anchorAt = text.lastIndexOf('#');
  if (anchorAt > 0) return projectPath(text.slice(0, anchorAt), paths) + text.slice(anchorAt);
  return isAbsolute(text) || LOOKS_LIKE_PATH.test(text) ? fromHere : text;
}

function scalar(text: string, property: Property, paths: ProjectPaths): unknown {
  if (property.format === 'path') return projectPath(text, paths);
  const isNumber = (has(property, 'integer') || has(property, 'number')) && /^-?\d+(\.\d+)?$/.test(text);
  // Where text will do, an id such as 007 stays as it was typed.
  return isNumber && !has(property, 'string') ? Number(text) : text;
}

/** A list collects repeats, and a map collects `KEY=VALUE` pairs. */
function parserFor(property: Property, paths: ProjectPaths): (text: string, previous: unknown) => unknown {
  if (has(property, 'array')) {
    return (text, previous = []) => [...(previous as unknown[]), scalar(text, property.items ?? {}, paths)];
  }
  if (!has(property, 'object')) return text => scalar(text, property, paths);
  return (text, previous) => {
    const at = text.indexOf('=');
    if (at < 1) throw new InvalidArgumentError('Write it as KEY=VALUE.');
    return { ...(previous as Input), [text.slice(0, at)]: text.slice(at + 1) };
  };
}

/** The flags of a property whose manifest gives none. */
export function defaultFlag(name: string): string {
  return `--${name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`).replaceAll('_', '-')}`;
}

function optionFor(
  name: string,
  spelling: string | undefined,
  property: Property,
  paths: ProjectPaths,
): Option {
  const flags = spelling ?? defaultFlag(name);
  const isSwitch = has(property, 'boolean');
  const value = isSwitch ? '' : has(property, 'object') ? ' <key=value>' : ' <value>';
  const repeatable = has(property, 'array') || has(property, 'object') ? ' (repeatable)' : '';
  const option = new Option(flags + value, (property.description ?? '') + repeatable);
  // `--no-x` is a flag of its own here, not the negation of `--x`.
  option.negate = false;
  return isSwitch ? option : option.argParser(parserFor(property, paths));
}

export function bindAction(
  command: Command,
  action: ActionInfo,
  paths: ProjectPaths,
  run: (input: Input) => Promise<void>,
): void {
  const { arguments: positional = [], flags = {}, aliases = [] } = action.cli ?? {};
  const properties = (action.input?.properties ?? {}) as Record<string, Property>;
  const required = (action.input?.required ?? []) as string[];
  command
    .summary(action.title)
    .description(action.description ?? action.title)
    .aliases(aliases);
  for (const name of positional) {
    const property = properties[name] ?? {};
    const label = has(property, 'array') ? `${name}...` : name;
    const argument = new Argument(
      required.includes(name) ? `<${label}>` : `[${label}]`,
      property.description,
    );
    command.addArgument(argument.argParser(parserFor(property, paths)));
  }
  const options = Object.entries(properties)
    .filter(([name]) => !positional.includes(name))
    .map(([name, property]) => [name, optionFor(name, flags[name], property, paths)] as const);
  for (const [name, option] of options)
    command.addOption(option.makeOptionMandatory(required.includes(name)));
  command.action(() =>
    run(
      Object.fromEntries([
        ...positional.map((name, index) => [name, command.processedArgs[index]]),
        ...options.map(([name, option]) => [name, command.getOptionValue(option.attributeName())]),
      ]) as Input,
    ),
  );
}
