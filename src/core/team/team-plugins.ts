import { WorkbenchError, didYouMean, messageOf, problemFrom, type Problem } from '../../api';
import { ApprovalStore } from '../approvals';
import { inject, injectable } from '../di';
import { FileService } from '../files/file-service';
import { HOST, type Host } from '../host';
import type { PluginPackage } from '../plugins/plugin-package';
import { ProblemStore } from '../problems';
import { SchemaChecker } from '../schemas/schema-checker';
import { Snapshot } from './snapshot';
import { hasCode, readTeamManifest } from './team-manifest';
import { teamPackage } from './team-package';

const API_VERSION = 1;
export const TEAM_FOLDER = '.vector/plugins';

/** Finds the project's own plugins, and decides whose code may run. */
@injectable()
export class TeamPlugins {
  /** Plugins whose changes run without a new approval, for as long as this process lives. */
  readonly reloadOnSave = new Set<string>();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(FileService) private readonly files: FileService,
    @inject(SchemaChecker) private readonly schemas: SchemaChecker,
    @inject(ApprovalStore) private readonly approvals: ApprovalStore,
    @inject(ProblemStore) private readonly problems: ProblemStore,
  ) {}

  async discover(): Promise<PluginPackage[]> {
    const problems: Problem[] = [];
    const ids = await this.ids().catch(error => {
      problems.push(problemFrom(error, TEAM_FOLDER));
      return [];
    });
    const packages = await Promise.all(
      ids.map(id =>
        this.read(id).catch((error): PluginPackage => {
          const path =
            (error instanceof WorkbenchError && error.details.path) || `${TEAM_FOLDER}/${id}/plugin.json`;
          problems.push(problemFrom(error, path));
          const manifest = { id, apiVersion: API_VERSION, description: '' };
          return {
            manifest,
            source: 'team',
            revision: '',
            blocked: { state: 'failed', reason: messageOf(error) },
            load: async () => [],
          };
        }),
      ),
    );
    this.problems.set(this, problems);
    return packages;
  }

  async snapshotOf(id: string): Promise<Snapshot> {
    const ids = await this.ids();
    if (!ids.includes(id))
      throw new WorkbenchError(
        'not-found',
        `There is no plugin "${id}" in ${TEAM_FOLDER}.${didYouMean(id, ids)}`,
      );
    return Snapshot.of(await this.files.absolute(`${TEAM_FOLDER}/${id}`));
  }

  approve(id: string, snapshot: Snapshot): Promise<void> {
    return this.approvals.grant(`plugin ${id}`, snapshot.hash);
  }

  private async ids(): Promise<string[]> {
    // Listing waits for the event loop, and in a starting editor every other extension would go first.
    if (!(await this.files.kind(TEAM_FOLDER).catch(() => 'unreadable'))) return [];
    const children = await this.files.children(TEAM_FOLDER);
    return children
      .filter(({ name, kind }) => kind === 'folder' && !/^(\.|node_modules$)/.test(name))
      .map(({ name }) => name);
  }

  private async read(id: string): Promise<PluginPackage> {
    const folder = `${TEAM_FOLDER}/${id}`;
    const snapshot = Snapshot.of(await this.files.absolute(folder));
    const found = teamPackage(
      readTeamManifest(snapshot, id, folder, this.schemas),
      snapshot,
      folder,
      this.host.project.cacheFolder,
    );
    const reason = hasCode(snapshot) ? await this.whyNotRun(id, snapshot) : undefined;
    if (reason) found.blocked = { state: 'unapproved', reason };
    return found;
  }

  private async whyNotRun(id: string, snapshot: Snapshot): Promise<string | undefined> {
    const { project, allowPlugins } = this.host;
    if (!project.isTrusted()) return 'Its code does not run in Restricted Mode.';
    if (
      allowPlugins ||
      this.reloadOnSave.has(id) ||
      (await this.approvals.has(`plugin ${id}`, snapshot.hash))
    )
      return undefined;
    const state = (await this.approvals.knows(`plugin ${id}`))
      ? 'Its files changed since you approved it'
      : 'Its code is not approved yet';
    return `${state}. Read it, then ${project.host === 'editor' ? 'approve it in the Plugins view' : `run: vwb plugin approve ${id}`}.`;
  }
}
