import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fillCommand } from '../../../plugins/agent-launcher/shell/quoting';
import { argumentsToRun, programOf, shellAt } from '../../../plugins/agent-launcher/shell/shells';
import { SHELL_NAMES, shells } from './support';
import '../../support/seeded';

const AWKWARD = `it's "5" $HOME %PATH% ! \`id\` $(id) $& Zoë’s “app” <instruction> * ; & | ^ \\" C:\\`;
const units = [...`'"\\\`$%!^&|<>(){}[]*?~#;, a=-é’“`, '$HOME', '%PATH%'];
const messages = fc.string({ unit: fc.constantFrom(...units), maxLength: 12 }).map(text => `x${text}`);

/** Ways to write the placeholder, each with the argument that it should give. */
const FORMS = {
  '<instruction>': text => text,
  "'<instruction>'": text => text,
  '"<instruction>"': text => text,
  "'now: <instruction>, then <instruction>'": text => `now: ${text}, then ${text}`,
  '"it\'s <instruction>"': text => `it's ${text}`,
  '--ask=<instruction>': text => `--ask=${text}`,
  "--ask='<instruction>'": text => `--ask=${text}`,
  '<instruction>.': text => `${text}.`,
};
const allForms = Object.keys(FORMS).join(' ');
const expected = text => Object.values(FORMS).map(form => form(text));

it('has every shell in CI, and sh anywhere', () => {
  const required = process.env.VWB_ALL_SHELLS === 'true' ? SHELL_NAMES : ['sh'];
  expect(shells.map(path => basename(path))).toEqual(expect.arrayContaining(required));
});

it.each(shells)('gives the message as exactly one argument in %s', path => {
  const shell = shellAt(path);
  const texts = [AWKWARD, 'two\nlines', ...fc.sample(messages, 40)];
  const script = texts.map(text => fillCommand(`/usr/bin/printf '%s\\0' ${allForms}`, text, shell));
  const env = { ...process.env, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const printed = execFileSync(path, argumentsToRun(shell, script.join('\n')), { encoding: 'utf8', env });
  expect(printed.split('\0').slice(0, -1)).toEqual(texts.flatMap(expected));
});

it('starts quoting afresh inside a substitution', () => {
  const line = fillCommand(`printf %s "[$(printf %s '<instruction>')]"`, AWKWARD, { dialect: 'posix' });
  expect(execFileSync('sh', ['-c', line], { encoding: 'utf8' })).toBe(`[${AWKWARD}]`);
});

it.each(['robo `x <instruction>`', "robo $'<instruction>'", 'robo \\<instruction>', "robo '<instruction>"])(
  'refuses to guess at %s',
  command =>
    expect(() => fillCommand(command, 'go', { dialect: 'posix' })).toThrow(/cannot be passed safely/),
);

it('refuses what PowerShell would mangle on Windows, and passes the rest', () => {
  const fill = (text, target) => fillCommand('"C:\\a b\\robo" <instruction>', text, target);
  expect(() => fill('say "hi"', { dialect: 'windows-powershell' })).toThrow(/mangles/);
  expect(() => fill('a %PATH%', { dialect: 'pwsh', isBatchFile: true })).toThrow(/\.cmd file/);
  expect(fill("it's $5", { dialect: 'pwsh', isBatchFile: true })).toBe(`& "C:\\a b\\robo" 'it''s $5'`);
});

describe('against a model of cmd', () => {
  /** One reading by cmd: variables expand, a caret escapes outside quotes, and a bare operator ends the command. */
  function readByCmd(line, { expand }) {
    let [result, isQuoted] = ['', false];
    const characters = [...(expand ? line.replace(/%PATH%/gi, 'C:\\Windows') : line)];
    for (let character; (character = characters.shift()) !== undefined;) {
      if (character === '"') isQuoted = !isQuoted;
      if (!isQuoted && '&|<>'.includes(character)) break;
      result += !isQuoted && character === '^' ? (characters.shift() ?? '') : character;
    }
    return result;
  }

  /** How the C runtime splits a command line. */
  function splitArguments(line) {
    const args = [''];
    let isQuoted = false;
    for (const [text, slashes] of line.matchAll(/(\\*)"|[^]/g)) {
      if (slashes === undefined && text === ' ' && !isQuoted) args.push('');
      else if (slashes === undefined) args[args.length - 1] += text;
      else {
        args[args.length - 1] += '\\'.repeat(slashes.length >> 1) + (slashes.length % 2 ? '"' : '');
        if (slashes.length % 2 === 0) isQuoted = !isQuoted;
      }
    }
    return args;
  }

  it.each([false, true])('gives exactly one argument, through a .cmd shim: %s', isBatchFile => {
    const law = text => {
      const line = readByCmd(fillCommand(`robo ${allForms}`, text, { dialect: 'cmd', isBatchFile }), {
        expand: true,
      });
      const passed = isBatchFile ? readByCmd(line, { expand: false }) : line;
      expect(splitArguments(passed)).toEqual(['robo', ...expected(text)]);
    };
    fc.assert(fc.property(messages, law), { examples: [[AWKWARD]] });
  });

  it('refuses a line break', () => {
    expect(() => fillCommand('robo <instruction>', 'a\nb', { dialect: 'cmd' })).toThrow(/line break/);
  });
});

it.each([
  ["robo '<instruction>'", 'robo'],
  ['"/opt/my tools/robo" x', '/opt/my tools/robo'],
  ["MODEL='a b' DEBUG=1 robo x", 'robo'],
  ["& 'C:\\a b\\robo.exe' x", 'C:\\a b\\robo.exe'],
])('finds the program of %s', (command, program) => expect(programOf(command)).toBe(program));
