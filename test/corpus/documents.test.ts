import { describe, expect, it } from 'vitest';
import { corpora, hasCorpora, openContext } from '../support/project';

const openVault = () => openContext({ copyFrom: `${corpora}/vector-vault` });

describe.runIf(hasCorpora)("Vector's own vault", () => {
  it('lists all 163 documents with their titles, and renders each', async () => {
    const { project } = await openVault();
    const documents = await project.run('doc.list');
    expect(documents).toHaveLength(163);
    for (const { id, path, title } of documents) {
      const written = /^title: *"?(.*?)"?$/m.exec(project.read(path))[1];
      expect(title, id).toBe(written.startsWith('<') ? id.replace(/^.*?-\d+-/, '') : written);
      expect((await project.render(path)).html, id).toContain('class="frontmatter"');
    }
  });

  it('has errors only in its obsolete agents.yaml, and no broken link', async () => {
    const { project, ctx } = await openVault();
    const { problems } = await project.run('validate');
    expect(new Set(problems.filter(({ severity }) => severity === 'error').map(({ path }) => path))).toEqual(
      new Set(['.vector/agents.yaml']),
    );
    expect(problems.filter(({ rule }) => rule === 'yaml-syntax')).toHaveLength(3);
    const links = (await ctx.catalog.list('document')).flatMap(({ path, links }) =>
      links.filter(link => !link.tentative).map(link => [link.target, path]),
    );
    expect(links.length).toBeGreaterThan(100);
    for (const [target, path] of links) expect(await ctx.catalog.resolve(target, path), target).toBeDefined();
  });

  it('loses no text to --fix, even after every file is damaged', async () => {
    const { project } = await openVault();
    const originals = (await project.run('doc.list')).map(({ path }) => [path, project.read(path)]);
    expect((await project.run('validate', { fix: true })).fixes).toEqual([]);
    for (const [path, text] of originals) {
      const damaged = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
      await project.write({ [path]: null, [path.replace('/task/done/', '/task/todo/')]: damaged });
    }
    await project.run('validate', { fix: true });
    for (const [path, text] of originals) expect(project.read(path), path).toBe(text);
    expect((await project.run('validate', { fix: true })).fixes).toEqual([]);
  });
});
