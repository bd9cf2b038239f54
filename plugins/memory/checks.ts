// What every memory must satisfy, whichever store takes it.
import { isAbsolute, posix } from 'node:path';
import { WorkbenchError, type Files } from '../../src/api';
import { MAX_CONTENT_BYTES, type MemoryChanges, type NewMemory, type WriteOptions } from './contract';
import { tidy } from './format';
import { secretsIn } from './secrets';

const MAX_LIST = 100;
const MAX_FIELD = 1000;

/** The form in which a path is cited. The file need not exist. */
export function projectPath(files: Files, given: string): string {
  const relative = isAbsolute(given) ? files.relative(given) : given.replaceAll('\\', '/');
  const path = relative === undefined ? '..' : posix.normalize(relative).replace(/\/$/, '');
  if (path === '..' || path.startsWith('../'))
    throw new WorkbenchError(
      'outside-project',
      `"${given}" is outside the project, so no memory can cite it.`,
    );
  return path;
}

function checkContent(content: string): string {
  // One NUL, as in pasted output, would make git show the file as binary.
  const text = tidy(content.replaceAll('\0', ''));
  if (!/[^\s\p{C}]/u.test(text))
    throw new WorkbenchError('empty-memory', 'The memory is empty. Say what should be remembered.');
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_CONTENT_BYTES) {
    const sizes = `${Math.ceil(bytes / 1024)} KiB, and the limit is ${MAX_CONTENT_BYTES / 1024} KiB`;
    throw new WorkbenchError(
      'too-large',
      `The memory is ${sizes}. Keep the lesson, and cite the file for the rest.`,
    );
  }
  return text;
}

function checkList(name: string, list: readonly string[] | undefined): string[] | undefined {
  const values = list && [...new Set(list.map(value => value.trim()).filter(Boolean))];
  if (values && (values.length > MAX_LIST || values.some(value => value.length > MAX_FIELD))) {
    const limits = `${MAX_LIST} ${name} of up to ${MAX_FIELD} characters`;
    throw new WorkbenchError('too-large', `A memory can have at most ${limits}.`);
  }
  return values;
}

/** Returns the input in its stored form, or throws. */
export function checked<Input extends MemoryChanges & Pick<NewMemory, 'command' | 'episode'>>(
  files: Files,
  input: Input,
  { allowSecret }: WriteOptions = {},
): Input {
  const { type, salience, command, episode } = input;
  if (type !== undefined && !/^[\p{L}\p{N}_-]{1,40}$/u.test(type))
    throw new WorkbenchError(
      'invalid-input',
      'The type must be one word, such as decision, error or insight.',
    );
  if (salience !== undefined && !(salience >= 0 && salience <= 1))
    throw new WorkbenchError('invalid-input', 'Salience must be from 0 to 1.');
  for (const [name, text = ''] of Object.entries({ command, episode })) {
    if (text.length > MAX_FIELD)
      throw new WorkbenchError('too-large', `A memory's ${name} can have at most ${MAX_FIELD} characters.`);
  }
  const memory = {
    ...input,
    content: input.content === undefined ? undefined : checkContent(input.content),
    type: type?.toLowerCase(),
    files: checkList('files', input.files)?.map(file => projectPath(files, file)),
    concepts: checkList('concepts', input.concepts),
    symbols: checkList('symbols', input.symbols),
    links: checkList('links', input.links),
  };
  const secrets = allowSecret
    ? []
    : secretsIn(
        [memory.content, command, episode, memory.concepts, memory.symbols, memory.links].flat().join('\n'),
      );
  if (secrets.length > 0) {
    const advice =
      'Memories are shared, so take it out. If it is no secret, a person can pass --allow-secret.';
    throw new WorkbenchError('looks-secret', `This seems to hold ${secrets.join(' and ')}. ${advice}`);
  }
  return memory;
}
