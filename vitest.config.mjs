import { existsSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const hasCorpora = existsSync(process.env.VWB_CORPORA ?? new URL('../shared/corpora', import.meta.url));
const slow = { testTimeout: 120_000, hookTimeout: 180_000, expect: { poll: { timeout: 30_000 } } };

export default defineConfig({
  test: {
    // Most tests wait for child processes, so the default of one worker fewer than cores wastes half of a small machine.
    maxWorkers: '100%',
    coverage: {
      reportOnFailure: true,
      include: ['src/**/*.ts', 'plugins/**/*.ts'],
      // What needs an editor or a browser is driven by the editor tests.
      exclude: ['**/vscode/**', '**/view/**', 'src/webview/**', '**/*.d.ts'],
      reporter: ['text-summary', 'json-summary'],
      thresholds: { lines: 85 },
    },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/agents/**', 'test/editor/**', 'test/corpus/**', 'test/install/**', 'test/model/**'],
          ...slow,
        },
      },
      { test: { name: 'install', include: ['test/install/**/*.test.ts'], ...slow } },
      { test: { name: 'model', include: ['test/model/**/*.test.ts'], ...slow } },
      {
        test: {
          name: 'agents',
          include: ['test/agents/**/*.test.ts'],
          exclude: hasCorpora ? [] : ['**/*.corpus.test.ts'],
          ...slow,
          testTimeout: 300_000,
          expect: { poll: { timeout: 150_000, interval: 250 } },
        },
      },
      { test: { name: 'corpus', include: ['test/corpus/**/*.test.ts'], ...slow } },
      {
        test: {
          name: 'editor',
          include: ['test/editor/**/*.test.ts'],
          exclude: hasCorpora ? [] : ['**/*.corpus.test.ts'],
          globalSetup: 'test/editor/support/global-setup.ts',
          fileParallelism: false,
          ...slow,
        },
      },
    ],
  },
});
