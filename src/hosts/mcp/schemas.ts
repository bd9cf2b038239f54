// Model APIs reject much valid JSON Schema, and one bad tool fails every request. Input is still checked against the
// action's own schema, so what a client is shown may be narrower.
import { isRecord, type JsonSchema } from '../../api';

function typeOfValues(values: readonly unknown[]): string {
  const [first] = values;
  if (typeof first !== 'number') return typeof first === 'boolean' ? 'boolean' : 'string';
  return values.every(Number.isInteger) ? 'integer' : 'number';
}

/** Gives each enum a type and each value one type, and drops formats, our own keywords and deprecated properties. */
export function portableSchema(schema: JsonSchema): JsonSchema {
  const {
    format: _format,
    errorMessage: _message,
    readOnly: _readOnly,
    type,
    properties,
    items,
    ...rest
  } = schema;
  const [oneType = Array.isArray(rest.enum) ? typeOfValues(rest.enum) : undefined] = [type]
    .flat()
    .filter(name => name !== 'null');
  const portable: Record<string, unknown> = { type: oneType, ...rest };
  if (isRecord(properties))
    portable.properties = Object.fromEntries(
      Object.entries(properties).flatMap(([name, value]) =>
        isRecord(value) && !value.deprecated ? [[name, portableSchema(value)]] : [],
      ),
    );
  if (isRecord(items)) portable.items = portableSchema(items);
  if (isRecord(rest.additionalProperties))
    portable.additionalProperties = portableSchema(rest.additionalProperties);
  return portable;
}
