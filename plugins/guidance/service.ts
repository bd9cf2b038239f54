import { statSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { WorkbenchError, refuseMergeConflict, type Disposable, type PluginContext } from '../../src/api';
import { KEEP, hasBlock, withBlock, withoutBlock } from './block';
import { AGENTS, type AgentName, type GuidanceResult, type GuidanceService, type Topic } from './contract';
import { TARGETS, contentFor, type Target } from './targets';

/** opencode reads CLAUDE.md only while there is no AGENTS.md, and we may be the ones to add that. */
const CLAUDE_POINTER = 'Also follow the instructions in CLAUDE.md.\n\n';

export class GuidanceWriter implements GuidanceService {
  private readonly topics = new Set<Topic>();

  constructor(private readonly ctx: PluginContext) {}

  addTopic(topic: Topic): Disposable {
    this.topics.add(topic);
    return { dispose: () => this.topics.delete(topic) };
  }

  async isMissing(): Promise<boolean> {
    const texts = await Promise.all(TARGETS.map(({ path }) => this.ctx.files.readIfExists(path)));
    return !texts.some(hasBlock) && (await this.usedTopics()).length > 0;
  }

  async install(agents: readonly AgentName[] = AGENTS): Promise<GuidanceResult> {
    const topics = await this.usedTopics();
    if (topics.length === 0)
      throw new WorkbenchError('nothing-to-teach', 'This project uses no feature that has guidance yet.');
    const hasClaudeFile = (await this.ctx.files.kind('CLAUDE.md')) === 'file';
    const isRetired = (target: Target): boolean => target.agents.length === 0 && agents.includes('copilot');
    const targets = TARGETS.filter(
      target => isRetired(target) || target.agents.some(agent => agents.includes(agent)),
    );
    return this.apply(targets, (text, target) => {
      if (isRetired(target)) return withoutBlock(text, target.frontmatter);
      if (target.kind === 'import' && this.isAgentsFile(target.path)) return text;
      const hidesClaudeFile =
        hasClaudeFile && target.path === 'AGENTS.md' && withoutBlock(text) === undefined;
      return withBlock(
        text,
        contentFor(target, topics) + (hidesClaudeFile ? CLAUDE_POINTER : ''),
        target.frontmatter,
      );
    });
  }

  async remove(): Promise<GuidanceResult> {
    const result = await this.apply(TARGETS, (text, { frontmatter }) => withoutBlock(text, frontmatter));
    for (const path of result.changed) await this.removeEmptyFolders(posix.dirname(path));
    return result;
  }

  private async usedTopics(): Promise<Topic[]> {
    await this.ctx.demand('guidance');
    const topics = [...this.topics].sort((a, b) => a.title.localeCompare(b.title));
    const used = await Promise.all(topics.map(topic => topic.isUsed()));
    const taught = topics.filter((_, index) => used[index]);
    return taught.some(({ isSecondary }) => !isSecondary) ? taught : [];
  }

  /** Teams often link one agent's file to another's. */
  private isAgentsFile(path: string): boolean {
    const [file, agents] = [path, 'AGENTS.md'].map(name =>
      statSync(join(this.ctx.project.root, name), { throwIfNoEntry: false, bigint: true }),
    );
    return file !== undefined && file.ino === agents?.ino;
  }

  /** One file at a time, since some may be links to others. */
  private async apply(
    targets: readonly Target[],
    edit: (text: string | undefined, target: Target) => ReturnType<typeof withBlock>,
  ): Promise<GuidanceResult> {
    const changed: string[] = [];
    const kept = new Set<string>();
    for (const target of targets) {
      const { path } = target;
      const change = (text: string | undefined): string | undefined => {
        const edited = edit(text, target);
        if (edited !== text) refuseMergeConflict(text ?? '', path);
        if (edited === KEEP) kept.add(path);
        return edited === KEEP ? text : edited;
      };
      if ((await this.ctx.files.edit([{ path, change }])).length > 0) changed.push(path);
    }
    return { changed, kept: [...kept] };
  }

  private async removeEmptyFolders(folder: string): Promise<void> {
    if (folder === '.') return;
    await rmdir(join(this.ctx.project.root, folder)).then(
      () => this.removeEmptyFolders(posix.dirname(folder)),
      () => undefined,
    );
  }
}
