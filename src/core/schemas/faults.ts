import type { ErrorObject } from 'ajv';
import { closestMatch, didYouMean, isRecord, type SchemaFault, type YamlPath } from '../../api';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of "key: value" entries',
  null: 'empty',
};

export function pathOf(error: ErrorObject): YamlPath {
  return error.instancePath
    .split('/')
    .slice(1)
    .map(step => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function keysOf(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value) : [];
}

function describe(error: ErrorObject): SchemaFault {
  const path = pathOf(error);
  const subject = path.length > 0 ? `"${path.join('.')}"` : 'The content';
  const where = path.length > 0 ? ` in ${subject}` : '';
  const params: Record<string, unknown> = error.params;
  const known = keysOf(error.parentSchema?.properties);
  // A schema can word its own rule: "must be ...".
  const worded: unknown = error.parentSchema?.errorMessage;
  switch (error.keyword) {
    case 'required': {
      const key = String(params.missingProperty);
      const typo = closestMatch(
        key,
        keysOf(error.data).filter(name => !known.includes(name)),
      );
      return typo === undefined
        ? { path, message: `"${key}" is missing${where}. Add it.` }
        : { path: [...path, typo], message: `Unknown key "${typo}"${where}. Did you mean "${key}"?` };
    }
    case 'additionalProperties': {
      const key = String(params.additionalProperty);
      const hint = didYouMean(key, known) || (known.length > 0 ? ` The keys are: ${known.join(', ')}.` : '');
      return { path: [...path, key], message: `Unknown key "${key}"${where}.${hint}` };
    }
    case 'enum': {
      const allowed = (params.allowedValues as unknown[]).map(String);
      const hint = didYouMean(String(error.data), allowed);
      return { path, message: `${subject} must be one of: ${allowed.join(', ')}.${hint}` };
    }
    case 'type': {
      const names = [params.type].flat().map(type => TYPE_NAMES[String(type)]);
      return { path, message: `${subject} must be ${names.join(' or ')}.` };
    }
    default: {
      if (error.propertyName !== undefined) {
        const message = `The key "${error.propertyName}"${where} ${String(worded ?? error.message)}.`;
        return { path: [...path, error.propertyName], message };
      }
      const rule = worded ?? (params.pattern === '\\S' ? 'must not be blank' : error.message);
      return { path, message: `${subject} ${String(rule)}.` };
    }
  }
}

/** Words ajv's errors for people, without those that only repeat another. */
export function faultsOf(errors: readonly ErrorObject[]): SchemaFault[] {
  const faults = errors
    .filter(({ keyword }) => !['if', 'propertyNames', 'anyOf'].includes(keyword))
    .map(describe);
  return [...new Map(faults.map(fault => [fault.message, fault])).values()];
}
