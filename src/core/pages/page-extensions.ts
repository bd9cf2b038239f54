import type { MarkdownIt } from 'markdown-it';
import { Subject } from 'rxjs';
import type { PageSection } from '../../api';
import { Registry } from '../registry';

/** What plugins add to every page. */
export class PageExtensions {
  readonly markdown = new Registry<{ plugin: string; setup(md: MarkdownIt): void }>();
  readonly sections = new Registry<{ plugin: string; section: PageSection }>();
  readonly refresh$ = new Subject<void>();
}
