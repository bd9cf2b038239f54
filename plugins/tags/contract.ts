import { token } from '../../src/api';

export interface TagService {
  /** The core tags, then the team's, then the user's. */
  known(): string[];
  /** Takes each known `/tag` out of a comment. Paths, code and all other spacing stay as they are. */
  extract(comment: string): Promise<{ body: string; tags: string[] }>;
}

export const Tags = token<TagService>('tags');
