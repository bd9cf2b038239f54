import { join } from 'node:path';
import {
  WorkbenchError,
  readUserConfig,
  setUserConfig,
  token,
  type EditorServices,
  type PluginContext,
} from '../../src/api';

export const TOKEN_VARIABLE = 'VECTOR_MIMIR_TOKEN';

export const ConnectionToken = token<Connection>('mimir.connection');

/** Where the server is, and who we are to it. */
export class Connection {
  editor: { setting(): string; secrets: EditorServices['secrets'] } | undefined;

  constructor(private readonly ctx: PluginContext) {}

  private get file(): string {
    return join(this.ctx.project.userFolder, 'config.yaml');
  }

  async address(): Promise<string | undefined> {
    const setting = this.editor?.setting().trim();
    // The setting may have changed while the extension was not running.
    if (setting && setting !== (await this.stored())) await this.store(setting);
    const text = setting || (await this.stored());
    if (!text) return undefined;
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
      throw new WorkbenchError(
        'no-server',
        `"mimir.url" in ${this.file} must be an http or https address, without a password.`,
      );
    return url.origin + url.pathname.replace(/\/+$/, '');
  }

  async requireAddress(): Promise<string> {
    const address = await this.address();
    if (address) return address;
    const reason = `No Mimir server is set. Give its address in the setting vectorWorkbench.mimir.url, or as "mimir: { url: … }" in ${this.file}.`;
    throw new WorkbenchError('no-server', reason);
  }

  store(url: string | undefined): Promise<void> {
    return setUserConfig(this.ctx, ['mimir', 'url'], url);
  }

  async token(address: string): Promise<string | undefined> {
    return (await this.editor?.secrets.get(`mimir.token ${address}`)) || process.env[TOKEN_VARIABLE]?.trim();
  }

  async setToken(value: string | undefined): Promise<void> {
    if (!this.editor)
      throw new WorkbenchError('wrong-surface', `Outside the editor, put the token in ${TOKEN_VARIABLE}.`);
    const key = `mimir.token ${await this.requireAddress()}`;
    await (value?.trim() ? this.editor.secrets.store(key, value.trim()) : this.editor.secrets.delete(key));
  }

  private stored(): Promise<string | undefined> {
    return readUserConfig(this.ctx.project, 'mimir', ({ url }) => (url ? String(url) : undefined));
  }
}
