import { lineAt, type Fence, type Problem } from '../../src/api';
import type { FenceRule } from './contract';

/** Parsing every fence as YAML would double the time of a warm run, and names stand on one line. */
const ENTRY = /^([\w-]+):[ \t]*(.*?)(?:[ \t]+#.*)?[ \t\r]*$/gm;

const unquoted = (value: string): string => value.trim().replace(/^(["'])(.*)\1$/, '$2');

export async function fenceFaults(
  rules: Iterable<FenceRule>,
  path: string,
  { language, line, body }: Pick<Fence, 'language' | 'line' | 'body'>,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const rule of rules) {
    if (!rule.languages.test(language)) continue;
    const entries = [...body.matchAll(ENTRY)];
    const data = entries.map(([, key = '', value = '']) => {
      const list = /^\[([^[\]]*)\]$/.exec(value)?.[1];
      return [key, list === undefined ? unquoted(value) : list.split(',').map(unquoted)];
    });
    for (const { key, message } of await rule.check(Object.fromEntries(data)))
      problems.push({
        path,
        line: line + lineAt(body, entries.find(entry => entry[1] === key)?.index ?? 0),
        rule: 'fence',
        severity: 'warning',
        message: `${language}: ${message}`,
      });
  }
  return problems;
}
