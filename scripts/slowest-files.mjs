import { relative } from 'node:path';

const SHOWN = 10;

/** A vitest reporter that ends a run with its slowest files. */
export default class SlowestFiles {
  onTestRunEnd(modules) {
    const times = modules.map(module => [
      module.diagnostic().duration / 1000,
      relative('.', module.moduleId),
    ]);
    console.log('Slowest files:');
    for (const [seconds, path] of times.sort(([a], [b]) => b - a).slice(0, SHOWN))
      console.log(`${seconds.toFixed(0).padStart(6)} s  ${path}`);
  }
}
