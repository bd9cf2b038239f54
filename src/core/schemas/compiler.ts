// Shared by the build, which precompiles our own schemas, and by the fallback for all others.
import { Ajv, type Options } from 'ajv';

export function createAjv(options: Options = {}): Ajv {
  return new Ajv({
    allErrors: true,
    verbose: true,
    useDefaults: true,
    allowUnionTypes: true,
    strict: false,
    validateFormats: false,
    addUsedSchema: false,
    logger: false,
    ...options,
  });
}
