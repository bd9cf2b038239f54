import schema from '../../schemas/checks.schema.json';
import { WorkbenchError, didYouMean, type ConfigFile, type PluginContext, type Problem } from '../../src/api';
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

function brokenBy([problem]: readonly Problem[]): WorkbenchError {
  const details = { path: CHECKS_PATH, line: problem?.line };
  return new WorkbenchError('checks-config', problem?.message ?? 'It cannot be read.', details);
}

/** A plugin's requirement is called `PLUGIN.NAME`. */
export const isFromPlugin = (need: string): boolean => need.includes('.') && !need.startsWith(CHECK_PREFIX);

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
            if (known.includes(need) || isFromPlugin(need)) continue;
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
    throw brokenBy(problems);
  }

  async refuseIfBroken(): Promise<void> {
    const { broken, problems } = await this.file.read();
    if (broken) throw brokenBy(problems);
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
