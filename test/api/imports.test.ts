import { readFileSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, it } from 'vitest';
import { repository } from '../support/project';

it('has no circle of imports, not even of types', () => {
  const modules = readdirSync(`${repository}src/api`, { recursive: true })
    .filter(name => name.endsWith('.ts'))
    .map(name => name.replaceAll('\\', '/'));
  const importsOf = module =>
    [...readFileSync(`${repository}src/api/${module}`, 'utf8').matchAll(/(?:from |import\()'(\.[^']*)'/g)]
      .map(([, path]) => posix.join(posix.dirname(module), path))
      .map(path => modules.find(name => name === `${path}.ts` || name === `${path}/index.ts`));
  const left = new Map(modules.map(module => [module, importsOf(module)]));
  for (let round = 0; round < modules.length; round++)
    for (const [module, imports] of left) if (!imports.some(other => left.has(other))) left.delete(module);
  expect([...left.keys()]).toEqual([]);
});
