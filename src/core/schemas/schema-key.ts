import { digest } from '../digest';

/** Names a schema's precompiled validator. */
export function schemaKey(schema: unknown): string {
  return digest(JSON.stringify(schema));
}
