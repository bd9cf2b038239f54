import { posix } from 'node:path';
import schema from '../../../schemas/actions.schema.json';
import {
  WorkbenchError,
  substitute,
  type ConfigFile,
  type PluginContext,
  type SchemaFault,
} from '../../../src/api';
import { ACTIONS_PATH, type ActionContext, type LaunchRequest, type Variables } from '../contract';
import { toVariables } from '../prompts';

interface Entry {
  prompt: string;
  profile?: string;
  input?: Record<string, unknown>;
}

interface ActionsConfig {
  entries: Record<string, Entry>;
  faults: SchemaFault[];
}

/** `file-path` counts from the `doc/` folder that holds the document, in a package too. */
function fileVariables(path: string | undefined): Variables {
  if (path === undefined) return {};
  return { 'file-path': path.replace(/^(?:.*?\/)??doc\//, ''), 'file-name': posix.basename(path) };
}

export class ActionsFile {
  readonly file: ConfigFile<ActionsConfig>;

  constructor(ctx: PluginContext) {
    this.file = ctx.config.file({
      path: ACTIONS_PATH,
      interpret(data, report) {
        const faults = ctx.schemas.check(schema, data);
        for (const fault of faults) report(fault);
        return { entries: (data as { actions?: Record<string, Entry> }).actions ?? {}, faults };
      },
    });
  }

  async request(id: string, { path, ...context }: ActionContext): Promise<LaunchRequest | undefined> {
    const entry = await this.entry(id);
    if (!entry) return undefined;
    const profile = entry.profile ?? context.profile;
    if (profile === undefined)
      throw new WorkbenchError('actions-config', `The action "${id}" needs a "profile".`, {
        path: ACTIONS_PATH,
      });
    const { profile: _profile, prompt: _prompt, ...given } = context.variables ?? {};
    const later = { ...given, ...fileVariables(path) };
    const defaults = Object.entries(toVariables(entry.input))
      .filter(([name]) => name !== 'profile' && name !== 'prompt')
      .map(([name, value]) => [name, substitute(value, later).text]);
    const variables = { ...(Object.fromEntries(defaults) as Variables), ...later };
    return { ...context, profile, variables, prompt: { id: entry.prompt }, strict: true };
  }

  /** A fault inside another entry does not matter. Any other is an error, never a fallback. */
  private async entry(id: string): Promise<Entry | undefined> {
    const { value, broken, problems } = await this.file.read();
    const concerns = ({ path }: SchemaFault): boolean => path.length < 2 || path[1] === id;
    const problem = problems[broken ? 0 : (value?.faults.findIndex(concerns) ?? -1)];
    if (problem)
      throw new WorkbenchError('actions-config', problem.message, { path: problem.path, line: problem.line });
    return value && Object.hasOwn(value.entries, id) ? value.entries[id] : undefined;
  }
}
