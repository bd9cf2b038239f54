import { auditTime, merge, startWith } from 'rxjs';
import * as vscode from 'vscode';
import { inertMessage, isRecord, spoken, type Manifest, type PluginStatus } from '../../api';
import type { PlannedPlugin } from '../../core/plugins/plan';
import { TOGGLES_PATH } from '../../core/plugins/toggles';
import type { Scope } from '../../core/scope';
import { TEAM_FOLDER, TeamPlugins } from '../../core/team/team-plugins';
import type { Workbench } from '../../core/workbench';
import type { ActionRunner } from './action-runner';
import type { Commands } from './commands';
import { OVERRIDES_SETTING } from './plugin-state';

const ICONS: Record<PluginStatus['state'], [icon: string, color: string]> = {
  on: ['pass', 'testing.iconPassed'],
  off: ['circle-slash', 'disabledForeground'],
  unapproved: ['shield', 'list.warningForeground'],
  failed: ['error', 'list.errorForeground'],
};

type Detail = [icon: string, label: string, description: string];

class Row extends vscode.TreeItem {
  plugin?: PluginStatus;
}

function contributionsOf({ blocks = [], actions = [], itemKinds = [], requires = [] }: Manifest): Detail[] {
  return [
    ...blocks.map(({ language }): Detail => ['code', language, 'fence']),
    ...actions.map(({ id, surfaces }): Detail => ['play', id, `action: ${surfaces.join(', ')}`]),
    ...itemKinds.map((kind): Detail => ['database', kind, 'kind of item']),
    ...requires.map((id): Detail => ['link', id, 'required']),
  ];
}

/** Lists each plugin with its state and contributions, and holds the commands that approve and switch them. */
export class PluginsView implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly team: TeamPlugins;
  private readonly offered = new Set<string>();

  constructor(
    private readonly workbench: Workbench,
    private readonly commands: Commands,
    private readonly runner: ActionRunner,
    scope: Scope,
  ) {
    this.team = workbench.get(TeamPlugins);
    scope.own(vscode.window.createTreeView('vectorWorkbench.plugins', { treeDataProvider: this }));
    scope.own(
      merge(workbench.events.plugins$, workbench.plugins.started$)
        .pipe(startWith(undefined), auditTime(50))
        .subscribe(() => {
          const waiting = this.plugins().filter(({ status }) => status.state === 'unapproved');
          this.changed.fire();
          for (const plugin of waiting)
            this.offerApproval(plugin.status).catch(error => commands.showError(error));
        }),
    );
    const isTeam = ({ source }: PluginStatus): boolean => source === 'team';
    const each = (
      name: string,
      title: string,
      fits: (status: PluginStatus) => boolean,
      run: (id: string) => unknown,
    ): void => {
      scope.own(
        commands.register(`plugins.${name}`, async (row?: Row) => {
          const id = row?.plugin?.id ?? (await this.pick(title, fits));
          if (id !== undefined) await run(id);
        }),
      );
    };
    each(
      'approve',
      'Approve a plugin',
      ({ state }) => state === 'unapproved',
      id => runner.runAndReport('plugin.approve', { id }),
    );
    each(
      'switch',
      'Switch a plugin on or off',
      () => true,
      id => this.chooseSwitch(id),
    );
    each('reloadOnSave', 'Reload a plugin on save', isTeam, id => this.toggleReloadOnSave(id));
    each('open', 'Open a plugin', isTeam, id => this.openCode(id));
  }

  getTreeItem(row: Row): Row {
    return spoken(row);
  }

  getChildren(parent?: Row): Row[] {
    if (!parent) return this.plugins().map(plugin => this.rowOf(plugin));
    const plugin = this.plugins().find(
      ({ status }) => status.id === parent.plugin?.id && status.source === parent.plugin.source,
    );
    if (!plugin) return [];
    const { manifest } = plugin.package;
    const notes = [plugin.status.reason, manifest.description].flatMap((text): Detail[] =>
      text ? [['info', text, '']] : [],
    );
    return [...notes, ...contributionsOf(manifest)].map(([icon, label, description]) =>
      Object.assign(new Row(label), { description, tooltip: label, iconPath: new vscode.ThemeIcon(icon) }),
    );
  }

  /** The team's come first. */
  private plugins(): PlannedPlugin[] {
    const all = this.workbench.plugins
      .all()
      .filter(({ status }) => status.id !== 'core' || status.source === 'team');
    return all.toSorted((a, b) => b.status.source.localeCompare(a.status.source));
  }

  private rowOf({ status, package: { manifest } }: PlannedPlugin): Row {
    const { id, source, state, reason } = status;
    const loadMs = this.workbench.plugins.loadTimeOf(id);
    const loading = loadMs === undefined ? 'not needed yet' : `${Math.ceil(loadMs)} ms`;
    const facts = [
      source,
      state,
      state === 'on' ? loading : reason,
      this.team.reloadOnSave.has(id) && 'reloads on save',
    ];
    const [icon, color] = ICONS[state];
    return Object.assign(new Row(id, vscode.TreeItemCollapsibleState.Collapsed), {
      id: `${source} ${id}`,
      plugin: status,
      description: facts.filter(Boolean).join(' · '),
      tooltip: [manifest.description, reason].filter(Boolean).join('\n'),
      // `spoken` would say the reason twice.
      accessibilityInformation: { label: [id, ...facts, manifest.description].filter(Boolean).join(', ') },
      iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(color)),
      contextValue: `plugin ${source} ${state}`,
    });
  }

  private async pick(title: string, fits: (status: PluginStatus) => boolean): Promise<string | undefined> {
    const { ui } = this.workbench.host;
    const plugins = this.plugins().filter(({ status }) => fits(status));
    if (plugins.length === 0) return void ui.notify('info', `${title}: there is none that this applies to.`);
    return ui.pick(
      title,
      plugins.map(({ status: { id, source, state }, package: { manifest } }) => ({
        label: id,
        description: [source, state, manifest.description].filter(Boolean).join(' · '),
        value: id,
      })),
    );
  }

  /** Once in a window, so that editing a plugin does not bring a notice for each save. */
  private async offerApproval({ id, reason }: PluginStatus): Promise<void> {
    if (this.offered.has(id) || !vscode.workspace.isTrusted) return;
    this.offered.add(id);
    const message = inertMessage(`Plugin "${id}" is waiting. ${reason?.split('. ')[0]}.`);
    const choice = await vscode.window.showWarningMessage(message, 'Approve…', 'Read Code');
    if (choice === 'Read Code') await this.openCode(id);
    else if (choice) await this.runner.runAndReport('plugin.approve', { id });
  }

  private async openCode(id: string): Promise<void> {
    const file = (await this.team.snapshotOf(id)).has('index.js') ? 'index.js' : 'plugin.json';
    await this.workbench.host.ui.openSource(`${TEAM_FOLDER}/${id}/${file}`);
  }

  private async toggleReloadOnSave(id: string): Promise<void> {
    const { reloadOnSave } = this.team;
    if (!reloadOnSave.delete(id)) {
      const detail =
        'Until this window closes, every change to its files runs at once, whoever makes it: you, an agent or a pull. It is not sandboxed.';
      if (
        await this.workbench.host.ui.confirm({
          message: `Reload "${id}" on save, without asking?`,
          detail,
          accept: 'Reload on Save',
        })
      ) {
        reloadOnSave.add(id);
      }
    }
    await this.workbench.reconfigure();
    this.changed.fire();
  }

  private async chooseSwitch(id: string): Promise<void> {
    const settings = vscode.workspace.getConfiguration();
    const mine = JSON.parse(JSON.stringify(settings.inspect(OVERRIDES_SETTING)?.globalValue ?? {})) as Record<
      string,
      unknown
    >;
    const entry = mine[id];
    const enabled = !this.plugins().find(({ status }) => status.id === id)?.toggle.enabled;
    const forMe = (value: boolean | undefined) => () =>
      settings.update(
        OVERRIDES_SETTING,
        { ...mine, [id]: isRecord(entry) ? { ...entry, enabled: value } : value },
        vscode.ConfigurationTarget.Global,
      );
    const forTeam = () => this.runner.runAndReport(enabled ? 'plugin.enable' : 'plugin.disable', { id });
    const verb = enabled ? 'Switch on' : 'Switch off';
    const hasOverride = (isRecord(entry) ? entry.enabled : entry) !== undefined;
    const change = await this.workbench.host.ui.pick<() => unknown>(`Plugin "${id}"`, [
      { label: `${verb} for me`, description: 'in your user settings', value: forMe(enabled) },
      { label: `${verb} for the team`, description: `in ${TOGGLES_PATH}`, value: forTeam },
      ...(hasOverride
        ? [{ label: 'Follow the team', description: 'remove your own switch', value: forMe(undefined) }]
        : []),
    ]);
    await change?.();
  }
}
