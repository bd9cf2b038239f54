// For each real CLI: how it is pointed at the scripted model, where it keeps trust, and what it calls its tools.
// `home(url, trusted)` gives the files of a scratch HOME in which the folders `trusted` are trusted.
import { join } from 'node:path';

const json = value => JSON.stringify(value, undefined, 2);
const bash = command => ({ name: 'bash', input: { command, description: 'Run it' } });

export const CLIS = {
  codex: {
    command: "codex '<instruction>'",
    env: () => ({ SCRIPTED_KEY: 'dummy' }),
    home: (url, trusted) => ({
      '.codex/config.toml': `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
${trusted.map(folder => `\n[projects.${json(folder)}]\ntrust_level = "trusted"\n`).join('')}`,
    }),
    toolName: name => `mcp__vector.${name}`,
    shell: cmd => ({ name: 'exec_command', input: { cmd } }),
    write(path, content) {
      const lines = content.trimEnd().replace(/^/gm, '+');
      return this.shell(
        `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\nPATCH`,
      );
    },
  },
  copilot: {
    command: "copilot -i '<instruction>'",
    env: url => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'scripted',
      // It unpacks 235 MB there, once for the whole rig.
      COPILOT_CACHE_HOME: join(process.env.VWB_RIG, 'copilot-cache'),
    }),
    home: (_url, trusted) => ({ '.copilot/config.json': json({ trustedFolders: trusted }) }),
    toolName: name => `vector-${name}`,
    shell: bash,
    write: (path, content) => ({ name: 'create', input: { path, file_text: content } }),
  },
  gemini: {
    command: "gemini -i '<instruction>'",
    env: url => ({ GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url }),
    home: (_url, trusted) => ({
      '.gemini/settings.json': json({
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-flash' },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
      '.gemini/trustedFolders.json': json(Object.fromEntries(trusted.map(path => [path, 'TRUST_FOLDER']))),
    }),
    toolName: name => `mcp_vector_${name}`,
    shell: command => ({ name: 'run_shell_command', input: { command } }),
    write: (path, content) => ({ name: 'write_file', input: { file_path: path, content } }),
  },
  opencode: {
    command: "opencode --prompt '<instruction>'",
    env: () =>
      Object.fromEntries(
        ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'SHARE'].map(name => [
          `OPENCODE_DISABLE_${name}`,
          '1',
        ]),
      ),
    home: url => ({
      '.config/opencode/opencode.json': json({
        model: 'scripted/scripted',
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: Object.fromEntries(
              ['scripted', 'other'].map(id => [
                id,
                { tool_call: true, limit: { context: 1e6, output: 8000 } },
              ]),
            ),
          },
        },
      }),
    }),
    toolName: name => `vector_${name}`,
    shell: bash,
    write: (path, content) => ({ name: 'write', input: { filePath: path, content } }),
  },
};

export const CLI_NAMES = Object.keys(CLIS);
