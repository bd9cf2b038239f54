import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import { inject, injectable } from '../di';
import { WorkbenchError, messageOf, type JsonSchema, type SchemaFault, type Schemas } from '../../api';
import { HOST, type Host } from '../host';
import { faultsOf, pathOf } from './faults';
import { schemaKey } from './schema-key';

/** YAML's `True` and `FALSE` are parsed as text, to be shown as written. Where only a boolean fits, they become one. */
function readAsBoolean(root: unknown, error: ErrorObject): boolean {
  const wantsBoolean = error.keyword === 'type' && [error.params.type].flat().includes('boolean');
  const { data } = error;
  if (!wantsBoolean || typeof data !== 'string' || !/^(True|TRUE|False|FALSE)$/.test(data)) return false;
  const path = pathOf(error);
  const holder = path.slice(0, -1).reduce((node, step) => Reflect.get(node as object, step), root);
  return path.length > 0 && Reflect.set(holder as object, path.at(-1) ?? '', data.startsWith('T'));
}

/** Loading ajv and compiling a first schema takes 100 ms, so ours come precompiled and ajv loads only for others. */
@injectable()
export class SchemaChecker implements Schemas {
  private readonly validators = new WeakMap<JsonSchema, ValidateFunction>();
  private readonly folder: string;
  private ajv: Ajv | undefined;

  constructor(@inject(HOST) host: Host) {
    this.folder = join(host.project.installFolder, 'validators');
  }

  check(schema: JsonSchema, value: unknown): SchemaFault[] {
    let validate = this.validators.get(schema);
    if (!validate) this.validators.set(schema, (validate = this.validatorFor(schema)));
    if (validate(value)) return [];
    const errors = validate.errors ?? [];
    const fixed = errors.filter(error => readAsBoolean(value, error));
    return fixed.length > 0 ? this.check(schema, value) : faultsOf(errors);
  }

  private validatorFor(schema: JsonSchema): ValidateFunction {
    const file = join(this.folder, `${schemaKey(schema)}.cjs`);
    const load = createRequire(file);
    if (existsSync(file)) return load(file) as ValidateFunction;
    this.ajv ??= (load('./compiler.cjs') as typeof import('./compiler')).createAjv();
    try {
      return this.ajv.compile(schema);
    } catch (error) {
      throw new WorkbenchError('invalid-schema', `The JSON Schema is invalid: ${messageOf(error)}.`, {
        cause: error,
      });
    } finally {
      // ajv would otherwise keep the schemas of every reloaded plugin.
      this.ajv.removeSchema(schema);
    }
  }
}
