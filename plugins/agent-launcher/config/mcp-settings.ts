// Reads and extends an agent CLI's own settings file: JSON with comments, or TOML.
import type { ParseError } from 'jsonc-parser';
import {
  WorkbenchError,
  isRecord,
  lineAt,
  lineEndingOf,
  messageOf,
  refuseMergeConflict,
  withoutBom,
} from '../../../src/api';
import { SERVER_COMMAND, SERVER_NAME, type KnownCli } from '../known-clis';

type Settings = Record<string, unknown>;

const isToml = (path: string): boolean => path.endsWith('.toml');

export async function parseSettings(path: string, text: string): Promise<Settings> {
  const refuse = (cause: string, line?: number): never => {
    throw new WorkbenchError('mcp-settings', `${cause}. Fix it, then register the MCP server.`, {
      path,
      line,
    });
  };
  const source = withoutBom(text);
  refuseMergeConflict(source, path);
  if (isToml(path)) {
    const { parse } = await import('smol-toml');
    try {
      return parse(source);
    } catch (error) {
      return refuse(messageOf(error).split('\n')[0] ?? '', (error as { line?: number }).line);
    }
  }
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: ParseError[] = [];
  const value: unknown = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0])
    refuse(`Invalid JSON: ${printParseErrorCode(errors[0].error)}`, lineAt(source, errors[0].offset));
  return isRecord(value) ? value : refuse('The settings are not a JSON object');
}

/** A server counts by its name, or by running one of our programs under another name. */
export function ourServers(settings: unknown, { key }: KnownCli): unknown[] {
  const servers = isRecord(settings) && settings[key];
  const ours = /\bmcp-vector\b|\b(vwb|vector-workbench)\b.*\bmcp\b/;
  return Object.entries(isRecord(servers) ? servers : {})
    .filter(
      ([name, server]) =>
        name === SERVER_NAME ||
        (isRecord(server) && ours.test([server.command, server.args].flat().join(' '))),
    )
    .map(([, server]) => server);
}

const hasServer = (settings: unknown, cli: KnownCli): boolean => ourServers(settings, cli).length > 0;

/** Inserts right after an opening brace, which leaves comments, commas and layout as they are. */
async function addToJson(text: string, cli: KnownCli): Promise<string> {
  const { key, entry } = cli;
  const { parseTree, findNodeAtLocation } = await import('jsonc-parser');
  const root = parseTree(text.replace(/^\uFEFF/, ' '), [], { allowTrailingComma: true });
  const eol = lineEndingOf(text);
  if (!root) return addToJson(`${text}${/[^\n\uFEFF]$/.test(text) ? eol : ''}{}${eol}`, cli);
  const servers = findNodeAtLocation(root, [key]);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = eol + (servers ? step : '');
  const addition = servers ? { [SERVER_NAME]: entry } : { [key]: { [SERVER_NAME]: entry } };
  const lines = JSON.stringify(addition, undefined, step).slice(1, -2).replaceAll('\n', outer);
  const { offset, children = [] } = servers ?? root;
  return text.slice(0, offset + 1) + lines + (children.length > 0 ? ',' : outer) + text.slice(offset + 1);
}

function addToToml(text: string, { key }: KnownCli): string {
  const gap = text === '' ? [] : text.endsWith('\n') ? [''] : ['', ''];
  return (
    text + [...gap, `[${key}.${SERVER_NAME}]`, `command = "${SERVER_COMMAND}"`, ''].join(lineEndingOf(text))
  );
}

/** Only ever adds text. Returns it unchanged if the server is there already. */
export async function withServer(path: string, text: string, cli: KnownCli): Promise<string> {
  if (hasServer(await parseSettings(path, text), cli)) return text;
  const extended = isToml(path) ? addToToml(text, cli) : await addToJson(text, cli);
  if (hasServer(await parseSettings(path, extended).catch(() => undefined), cli)) return extended;
  const reason = `"${cli.key}" cannot be extended safely. Add a server "${SERVER_NAME}" with the command ${SERVER_COMMAND} by hand.`;
  throw new WorkbenchError('mcp-settings', reason, { path });
}
