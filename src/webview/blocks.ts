import type { Fields, MountedBlock, View, ViewPage } from '../api/view';
import { post, request } from './bridge';

interface Mount {
  script: string;
  ready: Promise<void>;
  block?: MountedBlock;
}

/** Loads plugins' browser parts on first need, and mounts them on their blocks. */
export class Blocks {
  private scripts: Record<string, string> = {};
  private drafts: Record<string, unknown> = {};
  private readonly mounts = new Map<HTMLElement, Mount>();
  private readonly services = new Map<string, Promise<unknown>>();
  private readonly page: ViewPage;

  constructor(
    private readonly container: HTMLElement,
    styleNonce: string,
  ) {
    this.page = {
      styleNonce,
      runAction: (action, input) => request({ kind: 'action', action, input }),
      use: <Service>(pluginId: string) => this.serviceOf(pluginId) as Promise<Service>,
      drafts: {
        get: <T>(key: string) => (Object.hasOwn(this.drafts, key) ? (this.drafts[key] as T) : undefined),
        set: (key, value) => {
          const { [key]: _old, ...others } = this.drafts;
          this.drafts = value === undefined ? others : { ...others, [key]: value };
          post({ type: 'draft', key, value });
        },
      },
    };
  }

  restoreDrafts(drafts: Record<string, unknown>): void {
    this.drafts = drafts;
  }

  /** Whether a plugin was reloaded, so that what its old code did to its blocks must go. */
  isOutdated(element: HTMLElement, scripts: Record<string, string>): boolean {
    const mount = this.mounts.get(element);
    return mount !== undefined && mount.script !== scripts[element.dataset.plugin ?? ''];
  }

  /** Resolves when every block is mounted. */
  async sync(scripts: Record<string, string>, patched: ReadonlySet<Element>): Promise<void> {
    this.scripts = scripts;
    for (const [element, mount] of this.mounts) {
      if (!element.isConnected) {
        this.mounts.delete(element);
        void mount.ready.then(() => mount.block?.dispose?.());
      } else if (patched.has(element)) void mount.ready.then(() => mount.block?.update?.());
    }
    for (const element of this.container.querySelectorAll<HTMLElement>('[data-block][data-plugin]')) {
      const script = scripts[element.dataset.plugin ?? ''];
      if (script === undefined || this.mounts.has(element)) continue;
      const mount: Mount = { script, ready: Promise.resolve() };
      mount.ready = this.mount(element, mount).catch(error => showFailure(element, error));
      this.mounts.set(element, mount);
    }
    await this.mounted();
  }

  async send<Result>(element: HTMLElement, name: string, values: Fields = {}): Promise<Result> {
    // A form that is still mounting has drafts to submit. A block that sends while it mounts must not wait for itself.
    if (this.mounts.get(element)?.block || !this.mounts.has(element)) await this.mounted();
    const fields = [...this.mounts].map(
      ([{ dataset }, { block }]) => [dataset.block ?? '', block?.fields?.() ?? {}] as const,
    );
    return request({
      kind: 'block',
      blockId: element.dataset.block ?? '',
      name,
      values,
      fields: Object.fromEntries(fields),
    });
  }

  private async mounted(): Promise<void> {
    await Promise.all([...this.mounts.values()].map(({ ready }) => ready));
  }

  private async mount(element: HTMLElement, mount: Mount): Promise<void> {
    const { block: id = '', language = '' } = element.dataset;
    const { blocks } = await load(mount.script);
    const setUp = blocks?.[language] ?? blocks?.['*'];
    if (!element.isConnected) return;
    mount.block =
      (await setUp?.({
        element,
        id,
        page: this.page,
        send: (name, values) => this.send(element, name, values),
      })) ?? {};
  }

  private serviceOf(pluginId: string): Promise<unknown> {
    const script = this.scripts[pluginId];
    if (script === undefined)
      return Promise.reject(new Error(`The plugin "${pluginId}" is off or has no browser part.`));
    const service = this.services.get(script) ?? load(script).then(view => view.service?.(this.page));
    this.services.set(script, service);
    return service;
  }
}

async function load(script: string): Promise<View> {
  return ((await import(script)) as { default: View }).default;
}

function showFailure(element: HTMLElement, error: unknown): void {
  const note = Object.assign(document.createElement('p'), { className: 'problem', role: 'alert' });
  note.textContent = `The plugin "${element.dataset.plugin}" failed here: ${error instanceof Error ? error.message : String(error)}`;
  element.append(note);
}
