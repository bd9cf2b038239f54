import schema from '../../../schemas/agents.schema.json';
import {
  WorkbenchError,
  didYouMean,
  isRecord,
  messageOf,
  parseYaml,
  setYamlValue,
  type ConfigFile,
  type ConfigState,
  type PluginContext,
  type Problem,
  type SchemaFault,
} from '../../../src/api';
import { AGENTS_PATH, DEFAULT_FOLDER, type AgentDefinition } from '../contract';
import { folderSteps } from '../instructions';
import { PLACEHOLDER, quotingFault } from '../shell/quoting';

export const ID_PLACEHOLDER = '<instruction-id>';
export const DEFAULT_MESSAGE = `process the instruction ${ID_PLACEHOLDER} by using the vector mcp`;
const OBSOLETE = /<file>|<instruction-id>/;

export interface AgentsConfig {
  folder: string;
  message: string;
  agents: AgentDefinition[];
  profiles: Map<string, string[]>;
  /** Whether {@link migrate} has something to fix. */
  isObsolete: boolean;
}

interface AgentsData {
  'instructions-dir'?: string;
  prompt?: string;
  agents?: Record<string, Omit<AgentDefinition, 'name'>>;
  profiles?: Record<string, string[]>;
}

type Report = (fault: SchemaFault, severity?: Problem['severity']) => void;

const WITHOUT_FILE: AgentsConfig = {
  folder: DEFAULT_FOLDER,
  message: DEFAULT_MESSAGE,
  agents: [],
  profiles: new Map(),
  isObsolete: false,
};

/** A terminal acts on these even inside quotes. */
function hasControlCharacter(text: string): boolean {
  return /[^\P{Cc}\n]/u.test(text);
}

function commandFault(command: string): string | undefined {
  const obsolete = OBSOLETE.exec(command)?.[0];
  if (obsolete)
    return `uses the obsolete ${obsolete} placeholder. Migrate the file to ${PLACEHOLDER}, as "vwb agent migrate" does.`;
  if (!command.includes(PLACEHOLDER)) return `lacks ${PLACEHOLDER}. Put it where the launch message goes.`;
  return hasControlCharacter(command) ? 'holds a tab or another control character. Remove it.' : undefined;
}

function checkFolder(data: AgentsData, report: Report): void {
  const folder = data['instructions-dir'];
  if (folder === undefined) {
    const message = `"instructions-dir" is missing. Add: instructions-dir: "${DEFAULT_FOLDER}"`;
    return report({ path: [], message });
  }
  try {
    folderSteps(folder);
  } catch (error) {
    report({ path: ['instructions-dir'], message: messageOf(error) });
  }
}

function checkMessage(message: string, report: Report): void {
  const path = ['prompt'];
  if (hasControlCharacter(message))
    report({ path, message: '"prompt" holds a tab or another control character. Remove it.' });
  else if (message.startsWith('-'))
    report({ path, message: '"prompt" must not start with "-", or the agent takes it for an option.' });
  else if (!message.includes(ID_PLACEHOLDER))
    report(
      { path, message: `"prompt" lacks ${ID_PLACEHOLDER}, so agents cannot find their instruction.` },
      'warning',
    );
}

/** Unknown keys are legal, so only one that looks like a typo is worth a word. */
function checkKeys(entry: object, known: object, path: string[], report: Report): void {
  const unused = Object.keys(known).filter(key => !(key in entry));
  for (const key of Object.keys(entry).filter(other => !(other in known))) {
    const hint = didYouMean(key, unused);
    if (hint) report({ path: [...path, key], message: `Unknown key "${key}".${hint}` }, 'warning');
  }
}

function interpret(data: AgentsData, report: Report): AgentsConfig {
  checkKeys(data, schema.properties, [], report);
  for (const [name, agent] of Object.entries(data.agents ?? {}))
    checkKeys(agent, schema.properties.agents.additionalProperties.properties, ['agents', name], report);
  const agents = Object.entries(data.agents ?? {}).map(([name, { command, headless, acp }]) => ({
    name,
    command: command.trim(),
    headless: headless?.trim(),
    acp: acp?.trim(),
  }));
  for (const { name, command } of agents) {
    const fault = commandFault(command);
    const path = ['agents', name, 'command'];
    if (fault) report({ path, message: `The command of "${name}" ${fault}` });
    // Only a warning, since cmd reads quotes differently and the other agents still work.
    const unquotable = fault ? undefined : quotingFault(command);
    if (unquotable) report({ path, message: unquotable }, 'warning');
  }
  checkFolder(data, report);
  // A YAML block scalar ends in a line break that nobody means to send.
  const message = data.prompt?.replace(/\n+$/, '') ?? WITHOUT_FILE.message;
  checkMessage(message, report);

  const names = agents.map(({ name }) => name);
  const profiles = new Map(Object.entries(data.profiles ?? {}));
  for (const [profile, members] of profiles) {
    for (const [index, name] of members.entries()) {
      if (names.includes(name)) continue;
      const message = `The profile "${profile}" names no agent "${name}".${didYouMean(name, names)}`;
      report({ path: ['profiles', profile, index], message }, 'warning');
    }
  }
  const folder = data['instructions-dir'];
  const isObsolete = folder === undefined || agents.some(({ command }) => OBSOLETE.test(command));
  return { folder: folder ?? DEFAULT_FOLDER, message, agents, profiles, isObsolete };
}

/** The sentence around an old placeholder spoke of a file, so the whole quoted text gives way. */
function migratedCommand(command: string): string {
  const parts = /'[^']*'|"(?:\\.|[^"\\])*"|<file>|<instruction-id>/g;
  return command.replace(parts, part => (OBSOLETE.test(part) ? `'${PLACEHOLDER}'` : part));
}

/** Rewrites obsolete commands and adds `instructions-dir`, leaving every other byte alone. */
export function migrate(text: string): { text: string; agents: string[] } {
  const { value } = parseYaml(text);
  const data = isRecord(value) ? value : {};
  const agents: string[] = [];
  for (const [name, agent] of Object.entries(isRecord(data.agents) ? data.agents : {})) {
    if (!isRecord(agent) || typeof agent.command !== 'string' || !OBSOLETE.test(agent.command)) continue;
    text = setYamlValue(text, ['agents', name, 'command'], migratedCommand(agent.command));
    agents.push(name);
  }
  if (!('instructions-dir' in data)) text = setYamlValue(text, ['instructions-dir'], DEFAULT_FOLDER);
  return { text, agents };
}

export class AgentsFile {
  readonly file: ConfigFile<AgentsConfig>;

  constructor(private readonly ctx: PluginContext) {
    this.file = ctx.config.file({
      path: AGENTS_PATH,
      schema,
      interpret: (data, report) => interpret(data as AgentsData, report),
    });
  }

  /** Never the last good value: a command that the file no longer holds must not run. */
  async read(): Promise<AgentsConfig> {
    const state = await this.file.read();
    refuseErrors(state);
    return state.value ?? WITHOUT_FILE;
  }

  /** `instructions-dir` alone, so that a fault in some agent does not strand one that is running. */
  async folder(): Promise<string> {
    const text = await this.ctx.files.readIfExists(AGENTS_PATH);
    if (text === undefined) return DEFAULT_FOLDER;
    let line: number | undefined;
    try {
      const { value, lineOf } = parseYaml(text);
      line = lineOf(['instructions-dir']);
      const folder = isRecord(value) ? value['instructions-dir'] : undefined;
      if (typeof folder !== 'string')
        throw new Error(`"instructions-dir" must be set, as in "${DEFAULT_FOLDER}".`);
      folderSteps(folder);
      return folder;
    } catch (error) {
      line ??= error instanceof WorkbenchError ? error.details.line : undefined;
      throw new WorkbenchError('agents-config', messageOf(error), { path: AGENTS_PATH, line });
    }
  }
}

function refuseErrors({ problems, broken, value }: ConfigState<AgentsConfig>): void {
  const error = problems.find(({ severity }) => severity === 'error');
  if (!error) return;
  const remedy = !broken && value?.isObsolete ? { label: 'Migrate', action: 'agent.migrate' } : undefined;
  throw new WorkbenchError('agents-config', error.message, { path: error.path, line: error.line, remedy });
}
