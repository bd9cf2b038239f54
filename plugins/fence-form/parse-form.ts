import { didYouMean } from '../../src/api';

const KINDS = ['input', 'chat-input'] as const;
const FIELD = /^([A-Za-z][\w-]*)\s*=\s*([\w-]+)\s*\((.*)\)$/;
const QUOTED = /^"((?:[^"\\]|\\.)*)"$/;

export interface FormField {
  name: string;
  kind: (typeof KINDS)[number];
  label: string;
  /** The value of a read-only field. */
  fixed?: string;
}

/** A field, or what is wrong with the line. */
function parseLine(line: string): FormField | string {
  const [, name, word = '', rawArgument = ''] = FIELD.exec(line) ?? [];
  if (name === undefined) return 'This line is no field. Write it as: name = input("Label")';
  const kind = KINDS.find(known => known === word);
  if (!kind) return `A field is an input or a chat-input, not "${word}".${didYouMean(word, KINDS)}`;
  const argument = rawArgument.trim();
  const label = QUOTED.exec(argument)?.[1];
  if (label !== undefined) return { name, kind, label: label.replaceAll('\\"', '"') };
  if (argument.startsWith('"')) return 'The label does not end in a quote. Write a quote inside it as \\".';
  const words = name.replace(/[-_]+/g, ' ');
  return { name, kind, label: words.charAt(0).toUpperCase() + words.slice(1), fixed: argument };
}

/** A line that is no field costs only itself. Blank lines and `#` comments are passed over. */
export function parseForm(body: string, warn: (line: number, message: string) => void): FormField[] {
  return body.split('\n').flatMap((text, index) => {
    const line = text.trim();
    if (line === '' || line.startsWith('#')) return [];
    const field = parseLine(line);
    if (typeof field !== 'string') return [field];
    warn(index + 1, field);
    return [];
  });
}
