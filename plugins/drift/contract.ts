import { token, type Item } from '../../src/api';

/** `unknown`: git cannot tell, as in a shallow clone or without a repository. */
export type Doubt = { state: 'drifted'; changes: string[] } | { state: 'unknown' };

export interface CausedDrift {
  item: Item;
  state: Doubt['state'];
  because: { path: string; message: string }[];
}

export interface DriftService {
  /** The drift that these commits have a part in, by changing these paths. */
  causedBy(work: { commits: ReadonlySet<string>; paths: ReadonlySet<string> }): Promise<CausedDrift[]>;
  /** By key, for those of the items that are not known to hold. */
  doubtsAbout(items: readonly Item[]): Promise<Map<Item['key'], Doubt>>;
}

export const Drift = token<DriftService>('drift');
