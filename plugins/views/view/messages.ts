export type FromPanel =
  | { type: 'ready' }
  | { type: 'link'; target: string }
  | { type: 'event'; event: { name: string; value: string; fields: Record<string, string> } };
