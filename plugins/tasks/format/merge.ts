import { keepEarlier, keepLater, keepOurs, type MarkdownRules } from '../../resolve/contract';
import { KEYS } from './read';

/** Beans wants `updated_at` rewritten by every edit, so any two edits of one task conflict there. */
export const MERGE_RULES: MarkdownRules = {
  syntax: 'markdown',
  sets: [KEYS.tags, KEYS.blocking, KEYS.blockedBy, 'files'],
  tiebreaks: { [KEYS.updatedAt]: keepLater, [KEYS.createdAt]: keepEarlier, [KEYS.order]: keepOurs },
  keepsBothAdditions: true,
};
