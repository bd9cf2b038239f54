import type { ActionCall } from './actions';
import type { Problem } from './errors';
import type { Fields } from './fields';
import type { Item } from './items';
import type { Fence, Heading } from './markdown';
import type { Disposable } from './disposable';
import type { Html } from './text/html';

/** A file as the preview shows it. */
export interface Page {
  path: string;
  title: string;
  text: string;
  item: Item | undefined;
  /** Set on a static site, and the same object for all its pages. `hidden` are the `privateKinds` that it leaves out. */
  site?: { hidden: readonly string[] };
}

export interface BlockContext {
  /** Stays the same while the block's content does, wherever it moves in the page. */
  id: string;
  language: string;
  line: number;
  page: Page;
  /** The nearest heading above. */
  heading: Heading | undefined;
}

/** Sent by a click on an element with `data-event`, or by the block's browser part. */
export interface BlockEvent {
  name: string;
  /** This block's own field values. A clicked element's `data-value` arrives as `value`. */
  values: Fields;
  /** The fields of all blocks in the page. Of two with one name, the later wins. */
  form: Fields;
  block: BlockContext;
  call: ActionCall;
}

/**
 * Renders one fence language that the manifest declares. In the markup, `data-event="name"` on a button sends
 * a {@link BlockEvent}, and `data-link="target"` on an anchor opens a link.
 */
export interface BlockRenderer<Data = unknown, Live = unknown> {
  language: string;
  /**
   * YAML by default. Throw a WorkbenchError to refuse the block, or `warn` of a fault that it can do without.
   * Lines count from the body's first.
   */
  parse?(body: string, warn: (line: number, message: string) => void): Data;
  /** Supplies live data. Called again whenever the page, the catalog or the plugins change. */
  load?(data: Data, block: BlockContext): Live | Promise<Live>;
  /** Pure. `live` is undefined while a slow `load` is still running. */
  render(data: Data, block: BlockContext, live: Live | undefined): Html;
  /** Keys that `load` found to name nothing. They are listed in Problems while the page is shown. */
  faults?(data: Data, live: Live): { key: string; message: string }[];
  /** The block's part of {@link BlockEvent.form}. Keep only those submitted values that `data` declares. */
  fields?(data: Data, submitted: Fields): Fields;
  /** `data` is read afresh from the file. The result goes back to the browser part. */
  handle?(data: Data, event: BlockEvent): unknown;
  /** Replaces `load`, `render` and the browser part on a static site, where no event is handled. */
  publish?(data: Data, block: BlockContext): Html | Promise<Html>;
}

export interface Blocks {
  register<Data, Live = undefined>(renderer: BlockRenderer<Data, Live>): Disposable;
  /** The fence languages of the plugins that are on. */
  declared(): { language: string; description?: string; schema?: Readonly<Record<string, unknown>> }[];
  /** @internal Changes when `check` may answer otherwise. Undefined where a team's plugin could change its mind at any time. */
  revision(): string | undefined;
  /** What is wrong in these fences of `path`. Runs no `load`. */
  check(path: string, fences: readonly Fence[]): Promise<Problem[]>;
}

/** Something that a plugin adds to pages in the preview. It works like a block that has no fence. */
export interface PageSection<Live = unknown> {
  /** The name that a browser part mounts on. */
  id: string;
  /** `heading` repeats inside each heading; `body` replaces the content, for a file that is not Markdown. */
  place: 'header' | 'footer' | 'heading' | 'body';
  /** Repeats it in the line of each item that is a box in the file, whatever `place` says. That item is then `page.item`. */
  inTaskLines?: boolean;
  appliesTo(page: Page): boolean;
  load?(block: BlockContext): Live | Promise<Live>;
  /** Empty markup leaves the section out. */
  render(block: BlockContext, live: Live | undefined): Html;
  handle?(event: BlockEvent): unknown;
  /** Its markup on a static site. Without this it is left out there, unless it is a `body`. */
  publish?(block: BlockContext): Html | Promise<Html>;
}

export interface PublishedPage {
  /** Its description, or else its first paragraph. */
  summary: string;
  /** Its links to the project are anchors with `data-link`. */
  html: string;
  headings: Heading[];
  /** The plugins whose browser parts it needs. */
  plugins: string[];
  /** Its description and its words, without markup. */
  text(): string;
}

/** Renders pages for a static site. Until it is disposed, the catalog has no items of the kinds that it hides. */
export interface Publication extends Disposable {
  /**
   * `source.text` and `source.item` stand for the file's own. `imageUrl` gets an absolute path, and returns null to
   * leave the image out.
   */
  render(
    source: Pick<Page, 'path'> & Partial<Pick<Page, 'text' | 'item'>>,
    imageUrl: (file: string) => string | null,
  ): Promise<PublishedPage>;
  /** The plugins' style sheets. A confined one may reach only its plugin's templates. */
  styles(): { plugin: string; css: string; isConfined: boolean }[];
  /** The absolute path of a started plugin's browser part. */
  scriptOf(plugin: string): string | undefined;
}

export interface Pages {
  /** Sections in one place appear in the order of their ids. Declare `pages` in `activateOn`. */
  addSection<Live = undefined>(section: PageSection<Live>): Disposable;
  /** Renders open pages again, because live data changed. */
  refresh(): void;
  /** On the command line only. It hides all `privateKinds` but those in `include`. */
  publish(include: readonly string[]): Publication;
}
