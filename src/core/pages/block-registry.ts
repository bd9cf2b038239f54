import { inject, injectable } from '../di';
import {
  WorkbenchError,
  closestMatch,
  parseYaml,
  parseYamlStream,
  problemFrom,
  type BlockDeclaration,
  type BlockRenderer,
  type Disposable,
  type Fence,
  type Problem,
  type YamlPath,
} from '../../api';
import type { PlannedPlugin } from '../plugins/plan';
import { PluginHost } from '../plugins/plugin-host';
import { SchemaChecker } from '../schemas/schema-checker';
import { InertValues } from './inert-values';

const ANY_LANGUAGE = '*';

/** What a fence turned out to be. */
export type ParsedFence =
  | {
      state: 'ready';
      plugin: string;
      renderer: BlockRenderer;
      data: unknown;
      problems: Problem[];
      lineOf?(at: YamlPath): number;
    }
  | { state: 'broken'; problems: Problem[] }
  | { state: 'plain'; note?: string; problems: Problem[] };

/** A broken fence is red in its own place, but costs the page nothing else: in a list of problems it is a warning. */
export const asWarning = (problem: Problem): Problem => ({ ...problem, severity: 'warning' });

@injectable()
export class BlockRegistry {
  private readonly renderers = new Map<
    string,
    { plugin: string; renderer: BlockRenderer; declaration: BlockDeclaration }
  >();

  constructor(
    @inject(PluginHost) private readonly plugins: PluginHost,
    @inject(SchemaChecker) private readonly schemas: SchemaChecker,
  ) {}

  register<Data, Live>(
    { package: { manifest } }: PlannedPlugin,
    renderer: BlockRenderer<Data, Live>,
  ): Disposable {
    const { language } = renderer;
    const declaration = manifest.blocks?.find(block => block.language === language);
    if (!declaration)
      throw new WorkbenchError(
        'undeclared',
        `Declare the fence "${language}" under "blocks" in plugin.json.`,
      );
    const entry = { plugin: manifest.id, renderer: renderer as BlockRenderer, declaration };
    this.renderers.set(language, entry);
    return { dispose: () => this.renderers.get(language) === entry && this.renderers.delete(language) };
  }

  declared(): BlockDeclaration[] {
    const all = this.plugins.enabled().flatMap(plugin => plugin.package.manifest.blocks ?? []);
    return all.filter(({ language }) => language !== ANY_LANGUAGE);
  }

  revision(): string | undefined {
    const owners = this.plugins.all().filter(plugin => plugin.package.manifest.blocks?.length);
    if (owners.some(({ status }) => status.source === 'team' && status.state === 'on')) return undefined;
    return JSON.stringify(owners.map(({ status, signature }) => [status, signature]));
  }

  /** Starts the plugins that these fences need. */
  async prepare(fences: readonly Fence[]): Promise<void> {
    const languages = new Set(fences.flatMap(({ language }) => (language ? [language, ANY_LANGUAGE] : [])));
    await this.plugins.startWhere(({ blocks }) => blocks?.some(({ language }) => languages.has(language)));
  }

  async check(path: string, fences: readonly Fence[]): Promise<Problem[]> {
    await this.prepare(fences);
    if (fences.length > 1 && this.areValidYaml(fences)) return [];
    return fences.flatMap(fence => this.parse(path, fence, new InertValues()).problems).map(asWarning);
  }

  parse(path: string, fence: Fence, inert: InertValues): ParsedFence {
    const { language, line } = fence;
    if (language === '') return { state: 'plain', problems: [] };
    const own = this.renderers.get(language);
    const unclaimed = own ? undefined : this.explainUnclaimed(path, fence);
    const entry = own ?? (unclaimed ? undefined : this.renderers.get(ANY_LANGUAGE));
    if (!entry) return unclaimed ?? { state: 'plain', problems: [] };

    const { plugin, renderer, declaration } = entry;
    const problem = (at: number, message: string): Problem => {
      return {
        path,
        line: at,
        rule: 'fence',
        severity: 'error',
        message: `${language}: ${inert.restore(message)}`,
      };
    };
    try {
      const body = inert.hidePlaceholders(fence.body);
      const warnings: Problem[] = [];
      const warn = (at: number, message: string): void => {
        warnings.push({ ...problem(line + at, message), severity: 'warning' });
      };
      const yaml = renderer.parse ? undefined : parseYaml(body);
      const data = inert.restoreDeep(yaml ? (yaml.value ?? {}) : renderer.parse?.(body, warn));
      const lineOf = (at: YamlPath): number => (yaml && at.length > 0 ? line + yaml.lineOf(at) : line);
      const faults = declaration.schema ? this.schemas.check(declaration.schema, data) : [];
      if (faults.length === 0) return { state: 'ready', plugin, renderer, data, problems: warnings, lineOf };
      // What the parser passed over is often why the rest is not enough.
      const problems = [...warnings, ...faults.map(fault => problem(lineOf(fault.path), fault.message))];
      return { state: 'broken', problems };
    } catch (error) {
      const found = problemFrom(error, path, line);
      return { state: 'broken', problems: [problem(found.line, found.message)] };
    }
  }

  /** A quick test for a file's fences, which are mostly valid. It does not say what is wrong. */
  private areValidYaml(fences: readonly Fence[]): boolean {
    const entries = fences.map(({ language }) => this.renderers.get(language));
    if (
      entries.some(entry => !entry || entry.renderer.parse) ||
      fences.some(({ body }) => body.includes('#{'))
    )
      return false;
    const values = parseYamlStream(fences.map(({ body }) => body));
    return entries.every((entry, at) => {
      const schema = entry?.declaration.schema;
      return values && (!schema || this.schemas.check(schema, values[at] ?? {}).length === 0);
    });
  }

  /** A fence of a plugin that is off, or a near miss of a real fence name, gets a note. */
  private explainUnclaimed(path: string, { language, line }: Fence): ParsedFence | undefined {
    const owner = this.plugins.find(({ blocks }) =>
      blocks?.some(block => block.language === language),
    )?.status;
    if (owner) {
      const reason = owner.reason ?? 'It did not register this fence.';
      return {
        state: 'plain',
        note: `Shown as code: this block needs the plugin "${owner.id}". ${reason}`,
        problems: [],
      };
    }
    // Short names are too close to real languages to guess at.
    const meant =
      language.includes('-') &&
      closestMatch(
        language,
        this.declared().map(block => block.language),
      );
    if (!meant) return undefined;
    const message = `There is no fence "${language}". Did you mean "${meant}"?`;
    return {
      state: 'plain',
      note: message,
      problems: [{ path, line, rule: 'fence', severity: 'warning', message }],
    };
  }
}
