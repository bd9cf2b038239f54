// Runs the parsers' laws and the writers' soak for longer than `npm test` does, and each fault at every step.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: String(randomInt(2 ** 31)) },
    seconds: { type: 'string', default: '60' },
  },
});
const known = ['parsers', 'soak', 'faults', 'recovery', 'runs', 'merges'];
if (
  !/^\d+$/.test(values.seed) ||
  !(Number(values.seconds) > 0) ||
  positionals.some(part => !known.includes(part))
) {
  console.error(`Usage: npm run fuzz -- [--seed N] [--seconds N] [${known.join('|')}]...`);
  process.exit(2);
}

const parts = positionals.length > 0 ? positionals : known;
console.log(
  `To repeat: npm run fuzz -- --seed ${values.seed} --seconds ${values.seconds} ${parts.join(' ')}`,
);
const elsewhere = {
  runs: 'test/plugins/runs/recovery.test.ts',
  merges: 'test/plugins/resolve/clones.test.ts',
};
const files = parts.map(part => elsewhere[part] ?? `test/robustness/${part}.test.ts`);
const { status } = spawnSync(
  process.execPath,
  ['node_modules/vitest/vitest.mjs', 'run', '--project', 'slow', '--reporter', 'verbose', ...files],
  {
    stdio: 'inherit',
    env: { ...process.env, VWB_FUZZ_SEED: values.seed, VWB_FUZZ_SECONDS: values.seconds },
  },
);
process.exit(status ?? 1);
