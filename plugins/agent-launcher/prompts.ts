import {
  WorkbenchError,
  codeOf,
  didYouMean,
  requireTarget,
  substitute,
  type Disposable,
  type PluginContext,
} from '../../src/api';
import {
  VARIABLES_TOPIC,
  type PromptRequest,
  type PromptVariable,
  type ResolvedPrompt,
  type Variables,
} from './contract';

/** Scalars become their text and null nothing. `nested` says what lists and maps become. */
export function toVariables(
  values: Record<string, unknown> | null | undefined,
  nested: (value: object) => string = () => '',
): Variables {
  const textOf = (value: unknown): string =>
    value === null || value === undefined ? '' : typeof value === 'object' ? nested(value) : String(value);
  return Object.fromEntries(Object.entries(values ?? {}).map(([name, value]) => [name, textOf(value)]));
}

export function describeUnresolved(names: readonly string[]): string {
  return `The prompt has no value for ${names.map(name => `#{${name}}`).join(', ')}.`;
}

const kebabOf = (name: string): string =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[_-]+/g, '-')
    .replace(/-$/, '')
    .toLowerCase();

/** A form's field may be called `my_name` or `ticketId`. It fills `#{my-name}`, and a placeholder spelled as it is. */
function inKebabCase(
  text: string,
  variables: Variables = {},
): { template: string; values: Record<string, string> } {
  const aliases = Object.entries(variables).map(([name, value]) => [kebabOf(name), value]);
  return {
    template: text.replace(/#\{([A-Za-z][\w-]*)\}/g, (placeholder, name: string) =>
      Object.hasOwn(variables, name) ? `#{${kebabOf(name)}}` : placeholder,
    ),
    values: { ...Object.fromEntries(aliases), ...variables },
  };
}

export class Prompts {
  private readonly variables = new Set<PromptVariable>();

  constructor(private readonly ctx: PluginContext) {}

  addVariable(variable: PromptVariable): Disposable {
    this.variables.add(variable);
    return { dispose: () => this.variables.delete(variable) };
  }

  /** Only items count, so that a document cannot send just any file of the project to an agent. */
  async pathOf(id: string): Promise<string | undefined> {
    const link = await this.ctx.catalog.resolve(id);
    return (link?.item && link.path) || undefined;
  }

  /** With the request's own values only. The variables that plugins add, such as `#{context}`, stay as written. */
  async asWritten(request: PromptRequest): Promise<string> {
    const { template, values } = inKebabCase(await this.read(request), request.variables);
    return substitute(template, values).text;
  }

  async resolve(request: PromptRequest): Promise<ResolvedPrompt> {
    const { template, values } = inKebabCase(await this.read(request), request.variables);
    const { unresolved } = substitute(template, values);
    if (unresolved.length > 0) await this.ctx.demand(VARIABLES_TOPIC);
    for (const variable of this.variables) {
      if (!unresolved.includes(variable.name) || Object.hasOwn(values, variable.name)) continue;
      try {
        const value = await variable.resolve(request);
        if (value !== undefined) values[variable.name] = value;
      } catch (error) {
        this.ctx.log.error(`The variable #{${variable.name}} failed: ${String(error)}`);
      }
    }
    return substitute(template, values);
  }

  private async read({ prompt }: PromptRequest): Promise<string> {
    if ('text' in prompt) return prompt.text;
    return this.ctx.files.read(await this.requirePath(prompt.id), { unsaved: true });
  }

  async requirePath(id: string): Promise<string> {
    const path = await this.pathOf(id);
    if (path) return path;
    await requireTarget(this.ctx.catalog, id).catch(
      error => codeOf(error) === 'ambiguous' && Promise.reject(error),
    );
    const ids = (await this.ctx.catalog.list()).map(item => item.id);
    throw new WorkbenchError('no-prompt', `There is no prompt document "${id}".${didYouMean(id, ids)}`);
  }
}
