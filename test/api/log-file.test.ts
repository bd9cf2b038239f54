import { writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { appendToLog, readLog } from '../../src/api/log-file';
import { openContext } from '../support/project';

it('keeps the newest lines of the log, within 1 MiB', async () => {
  const { ctx } = await openContext({ only: true });
  expect(await readLog(ctx.project)).toEqual([]);
  for (let count = 1; count <= 400; count++) appendToLog(ctx.project, 'info', `${count} ${'x'.repeat(5000)}`);
  const lines = await readLog(ctx.project);
  expect(lines.at(-1)).toContain('[info] 400 x');
  expect(lines.length).toBeGreaterThan(100);
  expect(lines.join('\n').length).toBeLessThan(2 ** 20);
});

it('carries on when the log cannot be written', async () => {
  const { project } = await openContext({ only: true });
  writeFileSync(`${project.root}/file`, '');
  expect(() => appendToLog({ cacheFolder: `${project.root}/file/cache` }, 'info', 'lost')).not.toThrow();
});
