// What a gate can require: the checklist, threads, checks, and whatever other plugins add.
import { WorkbenchError, messageOf, type Disposable, type Item, type PluginContext } from '../../src/api';
import { Citations } from '../citations/contract';
import { CHECK_PREFIX, type ChecksFile } from './config';
import { CHECKS_PATH, GATES_TOPIC, type CheckState, type GateNeed, type GateRequirement } from './contract';
import type { Code } from './fingerprint';
import type { CheckRunner } from './runner';

export const MAX_NAMED = 5;

export interface OpenThread {
  /** Its item's key. */
  key: string;
  /** The start of its first comment. */
  title: string;
  /** A phrase, such as "on src/pay.ts". */
  place: string;
}

export interface Need extends GateNeed {
  check?: CheckState;
  threads?: OpenThread[];
}

type Verdict = Omit<Need, 'name'>;

function someOf(names: readonly string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return names.slice(0, MAX_NAMED).join(', ') + more;
}

export function countThreads({ length }: readonly OpenThread[]): string {
  return `${length === 1 ? 'a review thread is' : `${length} review threads are`} unresolved`;
}

export function missingOf(needs: readonly Need[]): string[] {
  return needs.filter(({ met }) => !met).map(({ detail }) => detail);
}

function checkBoxes({ checklist = [] }: Item): Verdict {
  const open = checklist.filter(({ done }) => !done).map(({ line }) => String(line));
  if (open.length === 0)
    return {
      met: true,
      detail: checklist.length > 0 ? 'its checklist is ticked' : 'it has no checklist to tick',
    };
  const lines = `line${open.length > 1 ? 's' : ''} ${someOf(open)}`;
  return {
    met: false,
    detail: `its checklist has ${open.length} of ${checklist.length} unticked (${lines})`,
  };
}

export class Requirements {
  private readonly added = new Map<string, GateRequirement>();

  constructor(
    private readonly ctx: PluginContext,
    private readonly config: ChecksFile,
    private readonly runner: CheckRunner,
  ) {}

  add(requirement: GateRequirement): Disposable {
    const { name } = requirement;
    if (!name.includes('.') || name.startsWith(CHECK_PREFIX))
      throw new WorkbenchError(
        'invalid-plugin',
        `Call the requirement "PLUGIN.${name}", after your plugin's id.`,
      );
    this.added.set(name, requirement);
    return { dispose: () => this.added.get(name) === requirement && this.added.delete(name) };
  }

  async addedNames(): Promise<string[]> {
    await this.ctx.demand(GATES_TOPIC);
    return [...this.added.keys()];
  }

  /** One that cannot be checked is not met. */
  async check(name: string, item: Item, code: () => Promise<Code>): Promise<Need> {
    try {
      return { name, ...(await this.verdictOf(name, item, code)) };
    } catch (error) {
      return { name, met: false, detail: `"${name}" cannot be evaluated: ${messageOf(error)}` };
    }
  }

  private async verdictOf(name: string, item: Item, code: () => Promise<Code>): Promise<Verdict> {
    if (name === 'checklist') return checkBoxes(item);
    if (name === 'threads-resolved') return this.checkThreads(item);
    if (name.startsWith(CHECK_PREFIX)) {
      const check = await this.runner.stateOf(await this.config.check(name.slice(CHECK_PREFIX.length)), code);
      return { met: check.state === 'passed', detail: `the check "${check.name}" ${check.summary}`, check };
    }
    await this.ctx.demand(GATES_TOPIC);
    const requirement = this.added.get(name);
    if (!requirement) throw new Error(`${CHECKS_PATH} requires it, and no plugin that is on provides it`);
    const { met, detail } = await requirement.check(item);
    return { met: met === true, detail: String(detail) };
  }

  private async checkThreads(item: Item): Promise<Verdict> {
    const { catalog } = this.ctx;
    const kinds = (await catalog.statusSets())
      .filter(({ role }) => role === 'thread')
      .map(({ kind }) => kind);
    if (kinds.length === 0) throw new Error('the plugin "review" is off');
    for (const kind of kinds) {
      const broken = (await catalog.problems(kind)).find(({ severity }) => severity === 'error');
      if (broken) throw new Error(`${broken.path} cannot be read`);
    }
    const open = await this.ctx.use(Citations).openThreadsAbout(item);
    if (open.length === 0) return { met: true, detail: 'no review thread about it is open' };
    const threads = open.map(({ thread: { key, title, files } }) => ({
      key,
      title,
      place: `on ${files[0] ?? 'the whole review'}`,
    }));
    // An agent answers a thread by its id, which tells a person nothing.
    const idOf = (key: string): string => (this.ctx.project.host === 'mcp' ? `, ${key}` : '');
    const named = someOf(threads.map(({ key, title, place }) => `"${title}" ${place}${idOf(key)}`));
    return { met: false, detail: `${countThreads(threads)} (${named})`, threads };
  }
}
