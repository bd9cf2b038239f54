// Puts the launch message into a command so that it arrives unchanged, whatever quotes surround the placeholder.
import { WorkbenchError, messageOf } from '../../../src/api';
import type { Dialect } from './shells';

export const PLACEHOLDER = '<instruction>';

export interface Target {
  dialect: Dialect;
  /** The program is a `.cmd` or `.bat` file, as npm installs on Windows, so cmd reads the arguments again. */
  isBatchFile?: boolean;
}

type Quote = "'" | '"' | '';

interface Syntax {
  escape: string;
  escapesInSingleQuotes?: boolean;
  insert(text: string, within: Quote): string;
}

/** Double quotes cannot hold every character, so the text steps out of them. */
function unixSyntax(escapeText: (text: string) => string): Syntax {
  return {
    escape: '\\',
    insert: (text, within) => (within === "'" ? escapeText(text) : `${within}'${escapeText(text)}'${within}`),
  };
}

const POWERSHELL: Syntax = {
  escape: '`',
  insert(text, within) {
    if (within === '"') return text.replace(/[`$"\u201c-\u201e]/g, '`$&');
    const escaped = text.replace(/['\u2018-\u201b]/g, '$&$&');
    return within ? escaped : `'${escaped}'`;
  },
};

const SYNTAX: Record<Exclude<Dialect, 'cmd'>, Syntax> = {
  posix: unixSyntax(text => text.replaceAll("'", "'\\''")),
  fish: { ...unixSyntax(text => text.replace(/['\\]/g, '\\$&')), escapesInSingleQuotes: true },
  pwsh: POWERSHELL,
  'windows-powershell': POWERSHELL,
};

function refuse(reason: string): never {
  throw new WorkbenchError('cannot-quote', `The launch message cannot be passed safely: ${reason}`);
}

function fillByQuoteState(command: string, message: string, syntax: Syntax): string {
  // What is open at this point: quotes, and `(` for a substitution, inside which quoting starts afresh.
  const open: string[] = [];
  let result = '';
  for (let at = 0; at < command.length;) {
    const innermost = open.at(-1);
    const within: Quote = innermost === "'" || innermost === '"' ? innermost : '';
    if (command.startsWith(PLACEHOLDER, at)) {
      if (open.includes('`') || innermost === "$'" || (within !== "'" && command[at - 1] === '$'))
        refuse(`${PLACEHOLDER} is inside backticks or follows a "$". Make it an argument of its own.`);
      at += PLACEHOLDER.length;
      // PowerShell ends an argument at a closing quote, so the rest of the word moves inside.
      const rest =
        syntax === POWERSHELL && !within ? (/^[\w.:/!?=-]*/.exec(command.slice(at))?.[0] ?? '') : '';
      result += syntax.insert(message + rest, within);
      at += rest.length;
      continue;
    }
    let step = command.charAt(at);
    const pair = command.slice(at, at + 2);
    if (step === syntax.escape && (within !== "'" || syntax.escapesInSingleQuotes)) {
      if (command.startsWith(PLACEHOLDER, at + 1)) refuse(`remove the ${step} before ${PLACEHOLDER}.`);
      step = pair;
    } else if (step === (innermost === '(' ? ')' : innermost?.at(-1))) open.pop();
    else if (within !== "'" && innermost !== "$'") {
      if (pair === '$(' || (pair === "$'" && !within)) {
        step = pair;
        open.push(pair === '$(' ? '(' : pair);
      } else if ((step === '`' && syntax === SYNTAX.posix) || (!within && `'"(`.includes(step)))
        open.push(step);
    }
    result += step;
    at += step.length;
  }
  if (open.length > 0) refuse(`the command never closes its ${open.at(-1)}.`);
  return result;
}

/** One argument for a program's C runtime, with a caret before all that cmd would act on. */
function quoteForCmd(text: string, isBatchFile: boolean): string {
  const withCarets = (word: string): string => word.replace(/[()[\]%!^"`<>&|;,*? ]/g, '^$&');
  const quoted = `"${text.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, '$&$&')}"`;
  return withCarets(isBatchFile ? withCarets(quoted) : quoted);
}

/** cmd knows no single quotes, though the stock commands use them, so each word with the placeholder is rewritten. */
function fillForCmd(command: string, message: string, isBatchFile: boolean): string {
  if (message.includes('\n')) refuse('cmd cannot pass a line break. Keep "prompt" on one line.');
  return command.replace(/(?:'[^']*'|"[^"]*"|<instruction>|[^\s&|<>])+/g, word => {
    if (!word.includes(PLACEHOLDER)) return word;
    const unquoted = word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2');
    return quoteForCmd(
      unquoted.replaceAll(PLACEHOLDER, () => message),
      isBatchFile,
    );
  });
}

/** Windows PowerShell, and any PowerShell that starts a batch file, hands these on unescaped. */
function checkLegacyPassing(message: string, isBatchFile: boolean): void {
  const lost = (isBatchFile ? /["%!^&|<>\n]|\\$|^$/ : /"|\\$|^$/).exec(message);
  if (!lost) return;
  const route = isBatchFile ? 'PowerShell, through a .cmd file,' : 'Windows PowerShell';
  const what = lost[0] ? JSON.stringify(lost[0]) : 'an empty argument';
  refuse(`${route} mangles ${what}. Change "prompt", or use another shell.`);
}

export function fillCommand(
  command: string,
  message: string,
  { dialect, isBatchFile = false }: Target,
): string {
  if (dialect === 'cmd') return fillForCmd(command, message, isBatchFile);
  const syntax = SYNTAX[dialect];
  const filled = fillByQuoteState(command, message, syntax);
  if (syntax !== POWERSHELL) return filled;
  if (isBatchFile || dialect === 'windows-powershell') checkLegacyPassing(message, isBatchFile);
  return callable(filled);
}

/** Without the call operator, PowerShell takes a quoted program for a string. */
function callable(line: string): string {
  return /^['"]/.test(line) ? `& ${line}` : line;
}

/** One argument of ours. */
export function quoteWord(word: string, { dialect, isBatchFile = false }: Target): string {
  if (/^[\w-]+(=\w+)?$/.test(word)) return word;
  return dialect === 'cmd' ? quoteForCmd(word, isBatchFile) : SYNTAX[dialect].insert(word, '');
}

/**
 * Has the shell read the message from a file, since a long one cannot be typed into a terminal. Undefined where the
 * shell cannot pass any text unchanged, or the placeholder is not an argument of its own.
 */
export function fillFromFile(command: string, file: string, target: Target): string | undefined {
  const { dialect, isBatchFile } = target;
  if (isBatchFile || dialect === 'cmd' || dialect === 'windows-powershell') return undefined;
  const [, before, , after] = /^(.*\s)(['"]?)<instruction>\2(\s.*|)$/s.exec(command) ?? [];
  if (before === undefined || (before + after).includes(PLACEHOLDER) || quotingFault(before))
    return undefined;
  const path = SYNTAX[dialect].insert(file, '');
  if (dialect === 'pwsh') return callable(`${before}([IO.File]::ReadAllText(${path}))${after}`);
  const read = dialect === 'fish' ? `(command cat ${path} | string collect)` : `"$(command cat ${path})"`;
  return before + read + after;
}

/** Why neither a Unix shell nor PowerShell could be given `command`, such as a quote left open. */
export function quotingFault(command: string): string | undefined {
  const faults = [SYNTAX.posix, SYNTAX.fish, POWERSHELL].map(syntax => {
    try {
      fillByQuoteState(command, 'message', syntax);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  });
  return faults.every(Boolean) ? faults[0] : undefined;
}
