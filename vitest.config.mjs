import { existsSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const hasCorpora = existsSync(process.env.VWB_CORPORA ?? new URL('../shared/corpora', import.meta.url));
/** These start hundreds of processes, and take most of the time. */
const SLOW_SUITES = [
  'test/compatibility/results.test.ts',
  'test/robustness/**/*.test.ts',
  'test/plugins/{doctor,drift,report,resolve,runs,work}/**/*.test.ts',
  'test/plugins/agent-launcher/{headless,launching,turns}.test.ts',
  'test/plugins/{context/context,gates/gates,review/review}.test.ts',
  'test/team/{authoring,loading}.test.ts',
  'test/plugins/workflows/{properties,running,worktrees}.test.ts',
  'test/plugins/tasks/processes.test.ts',
];
const timeouts = { testTimeout: 120_000, hookTimeout: 180_000, expect: { poll: { timeout: 30_000 } } };

export default defineConfig({
  test: {
    // Most tests wait for child processes, so the default of one worker fewer than cores wastes half of a small machine.
    maxWorkers: '100%',
    reporters: process.env.CI ? ['dot', './scripts/slowest-files.mjs'] : ['default'],
    coverage: {
      reportOnFailure: true,
      include: ['src/**/*.ts', 'plugins/**/*.ts'],
      // These run only in an editor, a browser or a child process, where tests drive them but nothing counts lines.
      exclude: ['**/vscode/**', '**/view/**', 'src/{webview,hosts}/**', '**/worker.ts', '**/*.d.ts'],
      reporter: ['text-summary', 'json-summary'],
      thresholds: { lines: 85 },
    },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [
            'test/agents/**',
            'test/editor/**',
            'test/corpus/**',
            'test/install/**',
            'test/model/**',
            ...SLOW_SUITES,
          ],
          ...timeouts,
        },
      },
      { test: { name: 'slow', include: SLOW_SUITES, ...timeouts } },
      { test: { name: 'install', include: ['test/install/**/*.test.ts'], ...timeouts } },
      { test: { name: 'model', include: ['test/model/**/*.test.ts'], ...timeouts } },
      {
        test: {
          name: 'agents',
          include: ['test/agents/**/*.test.ts'],
          exclude: hasCorpora ? [] : ['**/*.corpus.test.ts'],
          ...timeouts,
          testTimeout: 300_000,
          expect: { poll: { timeout: 150_000, interval: 250 } },
        },
      },
      { test: { name: 'corpus', include: ['test/corpus/**/*.test.ts'], ...timeouts } },
      {
        test: {
          name: 'editor',
          include: ['test/editor/**/*.test.ts'],
          exclude: hasCorpora ? [] : ['**/*.corpus.test.ts'],
          globalSetup: 'test/editor/support/global-setup.ts',
          fileParallelism: false,
          ...timeouts,
        },
      },
    ],
  },
});
