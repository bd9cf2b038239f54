import type { Observable } from 'rxjs';
import { token, type Disposable } from '../../src/api';

/** A `TreeItem` of VS Code, with its children. A menu's command gets the row itself. */
export interface InboxRow {
  id?: string;
  children?: InboxRow[];
}

export interface InboxContent {
  rows: InboxRow[];
  /** Old news, listed last. */
  history?: InboxRow[];
  /** How many of the rows count towards the badge. */
  urgent?: number;
}

export interface InboxService {
  /** A lower `order` comes first. Outside the editor, nothing subscribes. */
  add(order: number, content$: Observable<InboxContent>): Disposable;
}

export const Inbox = token<InboxService>('inbox');
