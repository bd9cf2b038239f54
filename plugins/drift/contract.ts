import { token, type Item } from '../../src/api';

/** `unknown`: git cannot tell, as in a shallow clone or without a repository. */
export type Doubt = { state: 'drifted'; changes: string[] } | { state: 'unknown' };

export interface DriftService {
  /** By key, for those of the items that are not known to hold. */
  doubtsAbout(items: readonly Item[]): Promise<Map<Item['key'], Doubt>>;
}

export const Drift = token<DriftService>('drift');
