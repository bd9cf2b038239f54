const RECORD = /^\.vector\/evidence\/(?:checks\/([^/]+)\/(\w{7})\w*|([^/]+)\/([^/]+))\.json$/;

/** Names a record of a check, a gate or a confirmation by what it is about. Any other file gives undefined. */
export function describeEvidence(path: string): { label: string; detail: string } | undefined {
  const [, check, code, folder, item] = RECORD.exec(path) ?? [];
  if (check) return { label: `Check "${check}"`, detail: `on code ${code}` };
  return folder && item ? { label: item, detail: folder } : undefined;
}
