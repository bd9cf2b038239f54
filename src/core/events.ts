import { Subject } from 'rxjs';
import type { Events, FileChange, ItemsChange, PluginStatus } from '../api';

export class EventBus implements Events {
  readonly files$ = new Subject<FileChange>();
  readonly items$ = new Subject<ItemsChange>();
  readonly config$ = new Subject<string>();
  readonly plugins$ = new Subject<PluginStatus[]>();
}
