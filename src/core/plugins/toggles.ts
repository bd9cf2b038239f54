import { inject, injectable } from '../di';
import workbenchSchema from '../../../schemas/workbench.schema.json';
import {
  didYouMean,
  isRecord,
  messageOf,
  parseYaml,
  type ConfigFile,
  type Problem,
  type SchemaFault,
} from '../../api';
import { ConfigFiles } from '../config/config-files';
import { FileService } from '../files/file-service';
import { HOST, type Host } from '../host';
import { ProblemStore } from '../problems';
import { SchemaChecker } from '../schemas/schema-checker';
import type { Candidate, Toggle } from './plan';
import type { PluginPackage } from './plugin-package';

export const TOGGLES_PATH = '.vector/workbench.yaml';

type Fault = SchemaFault & Pick<Problem, 'severity'>;

function expand(entry: unknown): Record<string, unknown> {
  if (typeof entry === 'boolean') return { enabled: entry };
  return isRecord(entry) ? entry : {};
}

/** Combines the team's toggles and settings with one person's overrides. */
@injectable()
export class Toggles {
  readonly file: ConfigFile<{ plugins?: Record<string, unknown> | null }>;
  private readonly lastGood = new Map<string, Record<string, unknown>>();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(ConfigFiles) config: ConfigFiles,
    @inject(FileService) private readonly files: FileService,
    @inject(SchemaChecker) private readonly schemas: SchemaChecker,
    @inject(ProblemStore) private readonly problems: ProblemStore,
  ) {
    this.file = config.file({ path: TOGGLES_PATH, schema: workbenchSchema });
  }

  async apply(packages: readonly PluginPackage[]): Promise<Candidate[]> {
    const { value, broken } = await this.file.read();
    const team = value?.plugins ?? {};
    const personal = this.host.overrides?.() ?? {};
    const ids = packages.map(({ manifest }) => manifest.id);
    const faults = Object.keys(team)
      .filter(id => !ids.includes(id))
      .map((id): Fault => ({
        path: [id],
        severity: 'warning',
        message: `There is no plugin "${id}".${didYouMean(id, ids)}`,
      }));
    const candidates = packages.map(pkg => {
      const { id } = pkg.manifest;
      return {
        package: pkg,
        toggle: this.toggleOf(pkg, expand(team[id]), expand(personal[id]), faults),
      };
    });
    this.problems.set(this, broken ? [] : await this.locate(faults));
    return candidates;
  }

  private toggleOf(
    { manifest: { id, settings: schema }, blocked }: PluginPackage,
    team: Record<string, unknown>,
    personal: Record<string, unknown>,
    faults: Fault[],
  ): Toggle {
    const { enabled = true, ...settings } = structuredClone({ ...team, ...personal });
    const toggle = {
      enabled: enabled !== false,
      origin: 'enabled' in personal ? 'your settings' : TOGGLES_PATH,
    };
    let found: SchemaFault[];
    try {
      // Loading a schema is slow, so with nothing to check it waits until the plugin starts.
      const isDue = !blocked && Object.keys(settings).length > 0;
      found = schema && toggle.enabled && isDue ? this.schemas.check(schema, settings) : [];
    } catch (error) {
      return { ...toggle, settings, fault: messageOf(error) };
    }
    if (found.length === 0) this.lastGood.set(id, settings);
    for (const { path, message } of found)
      faults.push({ path: [id, ...path], severity: 'error', message: `Plugin "${id}": ${message}` });
    const good = this.lastGood.get(id);
    return { ...toggle, settings: good ?? settings, fault: good ? undefined : found[0]?.message };
  }

  private async locate(faults: readonly Fault[]): Promise<Problem[]> {
    if (faults.length === 0) return [];
    const document = await this.files
      .read(TOGGLES_PATH)
      .then(parseYaml)
      .catch(() => undefined);
    return faults.map(({ path, severity, message }) => ({
      path: TOGGLES_PATH,
      line: document?.lineOf(['plugins', ...path]) ?? 1,
      rule: 'config',
      severity,
      message,
    }));
  }
}
