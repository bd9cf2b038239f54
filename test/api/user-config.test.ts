import { lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readUserConfig, setUserConfig } from '../../src/api';
import { openContext } from '../support/project';

const sectionOf = (ctx, name) => readUserConfig(ctx.project, name, settings => settings);

it('starts without a file, and loses none of two writes at once', async () => {
  const { ctx } = await openContext({ only: true });
  expect(await sectionOf(ctx, 'one')).toEqual({});
  await Promise.all([setUserConfig(ctx, ['one', 'url'], 'a'), setUserConfig(ctx, ['two', 'url'], 'b')]);
  expect([await sectionOf(ctx, 'one'), await sectionOf(ctx, 'two')]).toEqual([{ url: 'a' }, { url: 'b' }]);
  await setUserConfig(ctx, ['one', 'url'], undefined);
  expect(await sectionOf(ctx, 'one')).toEqual({});
});

it('keeps comments and a symlink, and names a broken file without changing it', async () => {
  const { ctx, project } = await openContext({ only: true });
  const [file, real] = [`${ctx.project.userFolder}/config.yaml`, `${project.root}/dotfile`];
  mkdirSync(ctx.project.userFolder, { recursive: true });
  writeFileSync(real, '# mine\none:\n  url: a\ntwo: 2\n');
  symlinkSync(real, file);
  await setUserConfig(ctx, ['one', 'url'], 'b');
  expect(readFileSync(real, 'utf8')).toBe('# mine\none:\n  url: b\ntwo: 2\n');
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  await expect(sectionOf(ctx, 'two')).rejects.toThrow(`${file}: "two" must be a map`);

  writeFileSync(real, 'one: [');
  await expect(setUserConfig(ctx, ['one', 'url'], 'c')).rejects.toThrow(file);
  expect(readFileSync(real, 'utf8')).toBe('one: [');
});
