import { expect, it, onTestFinished } from 'vitest';
import { NewFolders } from '../../src/hosts/vscode/new-folders';
import { writeFiles } from '../../src/testing/fixtures';
import { openProject } from '../support/project';

it.runIf(process.platform === 'linux')(
  'reports changes deep inside a folder that appeared whole, and in later ones',
  async () => {
    const { root } = await openProject({ only: true, files: { 'a/b/c/x.md': '' } });
    const seen = [];
    const folders = new NewFolders(path => seen.push(path));
    onTestFinished(() => folders.dispose());
    folders.notice(`${root}/a`);
    writeFiles(root, { 'a/b/c/x.md': 'changed', 'a/b/d/e/y.md': '' });
    await expect.poll(() => seen).toEqual(expect.arrayContaining([`${root}/a/b/c/x.md`, `${root}/a/b/d`]));
    writeFiles(root, { 'a/b/d/e/z.md': '' });
    await expect.poll(() => seen).toContain(`${root}/a/b/d/e/z.md`);
  },
);
