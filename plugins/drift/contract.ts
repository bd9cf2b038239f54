import { token, type Item } from '../../src/api';

export interface DriftService {
  /** For those of the items that are known to have drifted, by key: a phrase for each change. Without git, nothing. */
  changesBehind(items: readonly Item[]): Promise<Map<Item['key'], string[]>>;
}

export const Drift = token<DriftService>('drift');
