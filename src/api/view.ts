// The contract of a plugin's browser part, `view/index.ts`. It loads when a page first holds one of its blocks.
import type { Fields } from './fields';

export type { FieldValue, Fields, Mention } from './fields';

export interface ViewPage {
  /** Lets a `<style>` element through the page's content security policy. */
  styleNonce: string;
  /** Runs a `read` action that has the `preview` surface. */
  runAction<Result>(id: string, input?: unknown): Promise<Result>;
  /** The `service` of another plugin's browser part, which this plugin requires. */
  use<Service>(pluginId: string): Promise<Service>;
  /** Plain JSON that outlives edits and moves of the file, tab switches and reloads. Undefined removes a key. */
  drafts: { get<T>(key: string): T | undefined; set(key: string, value: unknown): void };
}

export interface ViewBlock {
  /**
   * The wrapper around the rendered markup. It is patched in place when that markup changes, except for
   * elements with `data-keep`, which belong to the browser part.
   */
  element: HTMLElement;
  id: string;
  page: ViewPage;
  /** Calls the renderer's `handle`. On failure the host shows the error, and the promise rejects. */
  send<Result = unknown>(name: string, values?: Fields): Promise<Result>;
}

export interface MountedBlock {
  /** The values to submit whenever any block of the page sends an event. */
  fields?(): Fields;
  /** The markup was patched. */
  update?(): void;
  dispose?(): void;
}

export interface View<Service = unknown> {
  /** Mount functions by fence language or section id. `*` serves the plugin's other blocks. */
  blocks?: Record<string, (block: ViewBlock) => MountedBlock | void | Promise<MountedBlock | void>>;
  service?(page: ViewPage): Service;
}

export function defineView<Service = undefined>(view: View<Service>): View<Service> {
  return view;
}
