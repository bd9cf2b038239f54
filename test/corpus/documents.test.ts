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
});
