import { execFileSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeLaunchers } from '../../src/core/launchers';
import { openProject } from '../support/project';

it('passes arguments and the temp folder to the program, even in an empty environment', async () => {
  const { root } = await openProject({
    only: true,
    files: {
      "Zoë's app/bin/mcp-vector.cjs":
        'console.log(JSON.stringify([process.env.VECTOR_WORKBENCH_TEMP, ...process.argv.slice(2)]))',
    },
  });
  const folder = join(root, 'launchers');
  await Promise.all([1, 2, 3].map(() => writeLaunchers(folder, join(root, "Zoë's app"))));
  const printed = execFileSync(join(folder, 'mcp-vector'), ['a b', '$c'], { env: {}, encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual([tmpdir(), 'a b', '$c']);
});
