// Runs the real programs, and turns what they answer into lines such as `vwb doc list: [].id is string`.
import { basename, dirname } from 'node:path';
import { connectMcp, vwb } from '../../support/programs';

/** Programs branch on the words in these fields, so those are pinned too. */
const WORDS = /\.(status|state|severity|kind|effect|source|rule|area|change|runner|side)$/;

function shapeOf(value, path = ''): string[] {
  const is = (what: string) => `${path || 'the result'} is ${what}`;
  if (value === null) return [is('null')];
  if (Array.isArray(value)) return [is('list'), ...value.flatMap(entry => shapeOf(entry, `${path}[]`))];
  if (/^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(typeof value === 'string' ? value : '')) return [is('time')];
  if (typeof value !== 'object') return [is(WORDS.test(path) ? JSON.stringify(value) : typeof value)];
  return [is('object'), ...Object.entries(value).flatMap(([key, field]) => shapeOf(field, `${path}.${key}`))];
}

export class Recorder {
  readonly facts = new Set<string>();
  /** The commands and tools that have given a result. */
  readonly answered = new Set<string>();
  /** Those that named a folder of this machine. */
  readonly absolute = new Set<string>();

  constructor(private readonly commands: string[]) {}

  /** A tag for templates, in which each `${value}` is one argument. Values are left out of the pinned line. */
  commandLine(project, options = {}) {
    return async (parts: TemplateStringsArray, ...values: string[]) => {
      const line = parts.join('…');
      const words = line.split(' ').map(word => (word === '…' ? values.shift() : word));
      const { code, json, stdout, stderr } = await vwb(project, [...words, '--json'], options);
      if (json === undefined) throw new Error(`vwb ${line} printed no JSON: ${stderr}`);
      this.facts.add(`vwb ${line} exits with ${code}${json?.error?.code ? ` as ${json.error.code}` : ''}`);
      const command = this.commands.find(name => `${line} `.startsWith(`${name} `));
      this.add(json?.error?.code ? 'a failure' : `vwb ${command}`, shapeOf(json), stdout, project);
      return json;
    };
  }

  async tools(project, env = {}) {
    const mcp = await connectMcp(project, ['--allow-run'], env);
    const answer = async (name: string, input, mustFail: boolean) => {
      const { text, isError } = await mcp.call(name, input);
      if (isError !== mustFail) throw new Error(`${name} answered: ${text}`);
      return text;
    };
    return {
      call: async (name: string, input = {}) => {
        const text = await answer(name, input, false);
        const json = /^[[{]/.test(text) ? JSON.parse(text) : undefined;
        // Some of Vector's tools open their text with `key: value` lines.
        const keys = /^([a-z-]+: .*\n)*/.exec(text)[0].match(/^[a-z-]+/gm) ?? [];
        const shape = json
          ? shapeOf(json)
          : ['the result is text', ...keys.map((key, index) => `line ${index + 1} gives the ${key}`)];
        this.add(`tool ${name}`, shape, text, project);
        return json ?? text;
      },
      refuse: async (name: string, input = {}) => {
        const text = await answer(name, input, true);
        this.facts.add(`tool ${name} refuses with "${text.split(':')[0]}"`);
      },
    };
  }

  private add(subject: string, shape: string[], text: string, { root }) {
    this.answered.add(subject);
    for (const fact of shape) this.facts.add(`${subject}: ${fact}`);
    // By name, since JSON escapes the separators of Windows.
    if (subject !== 'a failure' && text.includes(basename(dirname(root)))) this.absolute.add(subject);
  }
}
