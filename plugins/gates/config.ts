import schema from '../../schemas/checks.schema.json';
import { WorkbenchError, didYouMean, type ConfigFile, type PluginContext } from '../../src/api';
import { CHECKS_PATH } from './contract';

export interface Check {
  name: string;
  run: string;
  timeout: number;
  description?: string;
}

export interface Gate {
  kind: string;
  type?: string;
  status: string;
  since?: string;
  require: string[];
}

export interface Rules {
  checks: Check[];
  gates: Gate[];
}

interface FileData {
  checks?: Record<string, Omit<Check, 'name'>> | null;
  gates?: Gate[] | null;
}

export const CHECK_PREFIX = 'check:';

export class ChecksFile {
  readonly file: ConfigFile<Rules>;

  constructor(ctx: PluginContext) {
    this.file = ctx.config.file<Rules>({
      path: CHECKS_PATH,
      schema,
      interpret(data, report) {
        const { checks: entries, gates } = data as FileData;
        const checks = Object.entries(entries ?? {}).map(([name, check]) => ({ ...check, name }));
        const known = ['checklist', 'threads-resolved', ...checks.map(({ name }) => CHECK_PREFIX + name)];
        for (const [index, gate] of (gates ?? []).entries()) {
          for (const [at, need] of gate.require.entries()) {
            if (known.includes(need)) continue;
            const message = `"${need}" is not one of ${known.join(', ')}.${didYouMean(need, known)}`;
            report({ path: ['gates', index, 'require', at], message }, 'error');
          }
        }
        return { checks, gates: gates ?? [] };
      },
    });
  }

  /** Empty without the file. Throws if it is broken and no good one is remembered. */
  async rules(): Promise<Rules> {
    const { exists, value, problems } = await this.file.read();
    if (!exists) return { checks: [], gates: [] };
    if (value) return value;
    throw new WorkbenchError('checks-config', problems[0]?.message ?? 'It cannot be read.', {
      path: CHECKS_PATH,
      line: problems[0]?.line,
    });
  }

  async check(name: string): Promise<Check> {
    const { checks } = await this.rules();
    const check = checks.find(candidate => candidate.name === name);
    if (check) return check;
    const names = checks.map(other => other.name);
    const hint =
      names.length > 0
        ? `${didYouMean(name, names)} The checks are: ${names.join(', ')}.`
        : ` Define it under "checks" in ${CHECKS_PATH}.`;
    throw new WorkbenchError('not-found', `There is no check "${name}".${hint}`);
  }
}
