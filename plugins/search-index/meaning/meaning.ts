// Whether search by meaning is on. That is the person's choice, in their own config file, and never a repository's.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import {
  WorkbenchError,
  codeOf,
  messageOf,
  readUserConfig,
  setUserConfig,
  type ActionCall,
  type Item,
  type PluginContext,
} from '../../../src/api';
import type { Work } from '../upkeep';
import type { Closeness, Model } from './model';

type Notice = 'offered' | 'unavailable';

export class Meaning {
  private model: Model | undefined;
  /** A model that failed is left alone for a while, since each try costs a second. */
  private retryAt = 0;

  constructor(
    private readonly ctx: PluginContext,
    private readonly cacheFolder: string,
    private readonly onBehind: () => void,
  ) {
    ctx.own(() => this.unload());
  }

  async isOn(): Promise<boolean> {
    return (await this.folder().catch(() => undefined)) !== undefined;
  }

  async shouldOffer(): Promise<boolean> {
    return !(await this.isOn()) && this.isFirst('offered');
  }

  /** Resolves once the model is at work, so that the words can be scored meanwhile. No answer means it is off, or failed. */
  async compare(text: string, items: readonly Item[]): Promise<{ answer?: Promise<Closeness | undefined> }> {
    if (items.length === 0 || Date.now() < this.retryAt) return {};
    const fail = async (error: unknown): Promise<undefined> => {
      if (!this.ctx.signal.aborted) await this.fallBack(error);
    };
    const model = await this.load().catch(fail);
    const answer = model?.compare(text, items).then(closeness => {
      if (!closeness.isComplete) this.onBehind();
      return closeness;
    }, fail);
    return { answer };
  }

  /** Returns whether every item is now embedded. */
  async update(items: readonly Item[], work: Work): Promise<boolean> {
    try {
      const model = await this.load();
      await model?.update(items, work);
      return model !== undefined;
    } catch (error) {
      work.signal.throwIfAborted();
      await this.fallBack(error);
      return false;
    }
  }

  /** Nothing changes unless the model runs. */
  async switchOn({ model: given, yes }: { model?: string; yes?: boolean }, call: ActionCall): Promise<void> {
    const works = (folder: string): Promise<boolean> =>
      this.tryOut(folder).then(
        () => true,
        () => false,
      );
    let folder = given === undefined ? await this.folder() : undefined;
    if (!folder || !(await works(folder))) {
      folder = given === undefined ? await this.fetchDefault(yes, call) : resolve(given);
      await this.tryOut(folder);
    }
    await setUserConfig(this.ctx, ['search', 'model'], folder);
    this.retryAt = 0;
    rmSync(this.noticeFile('unavailable'), { force: true });
  }

  async switchOff(): Promise<void> {
    await setUserConfig(this.ctx, ['search', 'model'], undefined);
    this.isFirst('offered');
    await this.unload();
  }

  private async fetchDefault(yes: boolean | undefined, call: ActionCall): Promise<string> {
    const { MODEL, defaultModelFolder, download, endpoint, missingFiles } = await import('./download');
    const folder = defaultModelFolder();
    const missing = await missingFiles(folder);
    this.isFirst('offered');
    if (missing.length === 0) return folder;
    const megabytes = Math.ceil(missing.reduce((sum, { size }) => sum + size, 0) / 1e6);
    const what = `the model ${MODEL.name} (${megabytes} MB) from ${new URL(endpoint()).host}`;
    const detail = 'Search by meaning runs it on this computer. Nothing of your projects is sent anywhere.';
    if (!yes && !(await this.ctx.ui.confirm({ message: `Download ${what}?`, detail, accept: 'Download' }))) {
      if (this.ctx.ui.canAsk) throw new WorkbenchError('cancelled', 'Nothing was downloaded.');
      throw new WorkbenchError(
        'needs-consent',
        `Search by meaning needs ${what}. Add --yes to agree, or give a copy with --model FOLDER.`,
      );
    }
    await download(folder, missing, call);
    return folder;
  }

  /** On a model of its own, since a search meanwhile unloads any that the config does not name. */
  private async tryOut(folder: string): Promise<void> {
    const { Model } = await import('./model');
    const { embedder } = new Model(this.ctx, folder, this.cacheFolder);
    await embedder.embed('').finally(() => embedder.close());
  }

  private folder(): Promise<string | undefined> {
    return readUserConfig(this.ctx.project, 'search', ({ model }) => {
      if (!model || (typeof model === 'string' && isAbsolute(model)))
        return model ? String(model) : undefined;
      throw new Error('"search.model" must be the absolute path of a folder.');
    });
  }

  private async load(): Promise<Model | undefined> {
    const folder = await this.folder();
    if (folder !== undefined) return this.open(folder);
    await this.unload();
    return undefined;
  }

  private async open(folder: string): Promise<Model> {
    const { Model } = await import('./model');
    if (this.model?.folder === folder) return this.model;
    void this.unload();
    return (this.model = new Model(this.ctx, folder, this.cacheFolder));
  }

  private async unload(): Promise<void> {
    const { model } = this;
    this.model = undefined;
    await model?.embedder.close();
  }

  private async fallBack(error: unknown): Promise<void> {
    if (codeOf(error) === 'cancelled') return;
    this.retryAt = Date.now() + 60_000;
    await this.unload();
    if (this.isFirst('unavailable'))
      this.ctx.ui.notify(
        'warning',
        `Searching by words only. ${messageOf(error)} "vwb index --semantic" sets it up again.`,
      );
  }

  private noticeFile(notice: Notice): string {
    return join(this.ctx.project.userFolder, 'notices', `meaning-${notice}`);
  }

  /** Records that the person has been told. Where that cannot be recorded they are not told, since it would never end. */
  private isFirst(notice: Notice): boolean {
    const file = this.noticeFile(notice);
    try {
      if (existsSync(file)) return false;
      mkdirSync(join(file, '..'), { recursive: true, mode: 0o700 });
      writeFileSync(file, '', { flag: 'wx' });
      return true;
    } catch {
      return false;
    }
  }
}
