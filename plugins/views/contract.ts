import type { Observable } from 'rxjs';
import { token, type Catalog, type Disposable, type Html, type Item } from '../../src/api';
import type { SidebarRow } from '../documents/contract';

export interface ViewRow {
  label: string;
  description?: string;
  /** A codicon's name. */
  icon?: string;
  /** A click opens it, and the row gets its menu. */
  item?: Item;
  /** What a click does instead. */
  open?(): unknown;
  children?(): ViewRow[] | Promise<ViewRow[]>;
  /** @internal Its children show from the start, in a pane of the plugin's own. */
  isUnfolded?: boolean;
}

/** Trees and panels are drawn again when an item changes, and when `changed$` emits. */
export interface ViewTree {
  title: string;
  rows(): ViewRow[] | Promise<ViewRow[]>;
  changed$?: Observable<unknown>;
  /** @internal A view of the plugin's own manifest, for a built-in one. */
  view?: string;
}

/** In the markup, `data-link` opens a link, and `data-event` on a button calls `handle` with its `data-value`. */
export interface ViewPanel {
  title: string;
  render(): Html | Promise<Html>;
  /** `fields` holds what the panel's inputs hold, by name. */
  handle?(event: { name: string; value: string; fields: Record<string, string> }): unknown;
  changed$?: Observable<unknown>;
}

export interface ItemMenuEntry {
  title: string;
  appliesTo(item: Item): boolean;
  run(item: Item): unknown;
}

/** Put `startup` in `activateOn`, and pass each result to `ctx.own`. Outside the editor, nothing is shown. */
export interface ViewService {
  addTree(tree: ViewTree): Disposable;
  /** It is an editor tab, which `open` shows. */
  addPanel(panel: ViewPanel): Disposable & { open(): void };
  /** It is offered on the item's page, and under More Actions on its row. */
  addMenuEntry(entry: ItemMenuEntry): Disposable;
}

/** @internal Rows in the form that the Documents pane takes. `parent` makes their ids unique there. */
export function asSidebarRows(catalog: Catalog, rows: readonly ViewRow[], parent: string): SidebarRow[] {
  const seen = new Map<string, number>();
  return rows.map(({ item, children, open, label, description, icon }) => {
    const name = item?.key ?? label;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    const id = `${parent}/${name} ${seen.get(name)}`;
    return {
      id,
      label,
      description,
      icon,
      link: item?.key,
      contextValue: item && 'item',
      open: open ?? (item && (() => catalog.open(item, { preserveFocus: true }))),
      children: children && (async () => asSidebarRows(catalog, await children(), id)),
    };
  });
}

export const Views = token<ViewService>('views');
