import { isRecord } from '../../api';

/** Reads in each schema that a manifest gives by file name. Anything malformed is left for validation to name. */
export function inlineSchemas(manifest: unknown, read: (name: string) => unknown): void {
  const inline = (holder: unknown, key: string): void => {
    if (isRecord(holder) && typeof holder[key] === 'string') holder[key] = read(holder[key]);
  };
  if (!isRecord(manifest)) return;
  inline(manifest, 'settings');
  for (const block of Array.isArray(manifest.blocks) ? manifest.blocks : []) inline(block, 'schema');
  for (const action of Array.isArray(manifest.actions) ? manifest.actions : []) inline(action, 'input');
}
