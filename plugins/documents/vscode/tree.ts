import * as vscode from 'vscode';
import { Editor, messageOf, spoken, type PluginContext } from '../../../src/api';
import type { DocumentFile, DocumentType, RowDecoration, SidebarRow } from '../contract';
import { isPlaced } from '../names';
import { SidebarToken } from '../sidebar-extensions';
import type { Vault } from '../vault';

const FILTERS_KEY = 'documents.filters';
/** A longer list is cut into ranges, since the editor takes in all of a row's children at once. */
const LONGEST_LIST = 250;
/** Until the index is there, a list this short reads its titles from the files. */
const SHORT_LIST = 40;

export interface TreeNode {
  row: SidebarRow;
  parent?: TreeNode;
  type?: DocumentType;
  group?: string;
  /** The document of this row, or those below it. */
  document?: DocumentFile;
  /** How the menus of other plugins name that document. */
  link?: string;
  documents?: readonly DocumentFile[];
  children?(): TreeNode[] | Promise<TreeNode[]>;
}

export class DocumentTree implements vscode.TreeDataProvider<TreeNode> {
  readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  /** By path, once the index has been built. */
  titles: ReadonlyMap<string, string> | undefined;

  constructor(
    private readonly ctx: PluginContext,
    private readonly vault: Vault,
  ) {}

  /** The one group to show, by type. */
  get filters(): ReadonlyMap<string, string> {
    return new Map(this.ctx.use(Editor).state.get<[string, string][]>(FILTERS_KEY));
  }

  async setFilters(filters: Iterable<[string, string]>): Promise<void> {
    await this.ctx.use(Editor).state.update(FILTERS_KEY, [...filters]);
    this.changed.fire();
  }

  getParent(node: TreeNode): TreeNode | undefined {
    return node.parent;
  }

  async getChildren(parent?: TreeNode): Promise<TreeNode[]> {
    const nodes = parent ? ((await parent.children?.()) ?? []) : await this.roots();
    return nodes.map(node => ({ ...node, parent }));
  }

  getTreeItem(node: TreeNode): vscode.TreeItem {
    const { id, label, description, tooltip, icon, color, contextValue, open } = node.row;
    const { Collapsed, None } = vscode.TreeItemCollapsibleState;
    return spoken({
      id,
      label,
      description,
      tooltip,
      contextValue,
      collapsibleState: node.children ? Collapsed : None,
      iconPath: icon && new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined),
      command: open && { command: 'vectorWorkbench.documents.openRow', title: 'Open', arguments: [node] },
    });
  }

  /** The row of a document, with its parents. */
  async find(path: string, parent?: TreeNode): Promise<TreeNode | undefined> {
    const node = (await this.getChildren(parent)).find(
      ({ document, documents }) => document?.path === path || documents?.some(file => file.path === path),
    );
    return node?.children ? this.find(path, node) : node;
  }

  private async roots(): Promise<TreeNode[]> {
    const { exists, types, problems } = await this.vault.config();
    const problemRows = problems.map(({ path, line, message }, index): TreeNode => ({
      row: {
        id: `problem ${index}`,
        label: `document-types.yaml:${line}`,
        description: message,
        tooltip: message,
        icon: 'error',
        color: 'list.errorForeground',
        open: () => this.ctx.ui.openSource(path, line),
      },
    }));
    const listing = await this.vault.listing();
    const typeRows = types.map(type => this.typeNode(type, listing.ofType(type.name)));
    return [...problemRows, ...(await this.addedRoots(exists)), ...typeRows];
  }

  private async addedRoots(hasVault: boolean): Promise<TreeNode[]> {
    const nodeOf = (row: SidebarRow): TreeNode => ({
      row: { ...row, id: `added ${row.id}` },
      children: row.children && (async () => ((await row.children?.()) ?? []).map(nodeOf)),
    });
    const nodes: TreeNode[] = [];
    let isInUse = hasVault;
    for (const roots of this.ctx.use(SidebarToken).roots) {
      try {
        const rows = await roots.rows();
        isInUse ||= rows.length > 0 && !roots.isGuest;
        nodes.push(...rows.map(nodeOf));
      } catch (error) {
        this.ctx.log.warn(`A plugin's sidebar rows failed: ${messageOf(error)}`);
      }
    }
    return isInUse ? nodes : [];
  }

  private typeNode(type: DocumentType, all: readonly DocumentFile[]): TreeNode {
    const only = type.layout === 'directory' ? undefined : this.filters.get(type.name);
    const documents = only === undefined ? all : all.filter(({ group }) => group === only);
    const id = `type ${type.name}`;
    return {
      type,
      documents,
      row: {
        id,
        label: type.name.toUpperCase(),
        description:
          only === undefined ? String(all.length) : `${only}: ${documents.length} of ${all.length}`,
        tooltip: type.description,
        icon: only === undefined ? 'library' : 'filter-filled',
        contextValue: `type-${type.layout}`,
      },
      children: () =>
        only === undefined ? this.groupNodes(type, all) : this.documentNodes(id, type, documents),
    };
  }

  private async groupNodes(type: DocumentType, all: readonly DocumentFile[]): Promise<TreeNode[]> {
    const folder = (row: SidebarRow, documents: readonly DocumentFile[], group?: string): TreeNode => ({
      type,
      group,
      documents,
      row: { description: String(documents.length), icon: 'symbol-folder', ...row },
      children: () => this.documentNodes(row.id, type, documents),
    });
    const inGroup = (name: string): DocumentFile[] => all.filter(({ group }) => group === name);
    const nodes =
      type.layout === 'directory'
        ? await this.documentNodes(`type ${type.name}`, type, inGroup(''))
        : (await this.vault.groups(type.name)).map(name =>
            folder(
              { id: `group ${type.name}/${name}`, label: name, contextValue: `group-${type.layout}` },
              inGroup(name),
              name,
            ),
          );
    const strays = all.filter(({ group }) => !isPlaced(type, group));
    const tooltip = `These files lie outside the folders of the ${type.layout} layout.`;
    const strayRow = { id: `strays ${type.name}`, label: 'Misplaced', icon: 'warning', tooltip };
    return strays.length > 0 ? [...nodes, folder(strayRow, strays)] : nodes;
  }

  private async documentNodes(
    parentId: string,
    type: DocumentType,
    files: readonly DocumentFile[],
  ): Promise<TreeNode[]> {
    if (files.length > LONGEST_LIST) {
      return Array.from({ length: Math.ceil(files.length / LONGEST_LIST) }, (_, index) => {
        const documents = files.slice(index * LONGEST_LIST, (index + 1) * LONGEST_LIST);
        const label = `${documents[0]?.code} – ${documents.at(-1)?.code}`;
        const row = { id: `${parentId} range ${index}`, label, description: String(documents.length) };
        return { type, documents, row, children: () => this.documentNodes(row.id, type, documents) };
      });
    }
    const titleOf = async ({ path }: DocumentFile): Promise<string | undefined> =>
      this.titles?.get(path) ??
      (files.length <= SHORT_LIST ? (await this.ctx.catalog.at(path))[0]?.title : undefined);
    return Promise.all(files.map(async file => this.documentNode(type, file, await titleOf(file))));
  }

  private documentNode(type: DocumentType, document: DocumentFile, title = document.slug): TreeNode {
    const { path, code } = document;
    const decorations = this.decorationsOf(document);
    const all = (key: keyof RowDecoration): string[] => decorations.flatMap(entry => entry[key] ?? []);
    const label = `${code}: ${title}`;
    const row: SidebarRow = {
      id: `document ${path}`,
      label,
      description: all('description').join(' · '),
      tooltip: [label, path, ...all('tooltip')].join('\n'),
      icon: all('icon').at(-1) ?? 'file-text',
      color: all('color').at(-1),
      contextValue: `document-${type.layout}`,
      open: () => this.ctx.ui.openPage(path, { preserveFocus: true }),
    };
    return { type, document, link: `/${path}`, row };
  }

  private decorationsOf(document: DocumentFile): RowDecoration[] {
    return [...this.ctx.use(SidebarToken).decorators].flatMap(decorator => {
      try {
        return decorator.decorate(document) ?? [];
      } catch (error) {
        this.ctx.log.warn(`A plugin failed to decorate ${document.path}: ${messageOf(error)}`);
        return [];
      }
    });
  }
}
