import { expect, it } from 'vitest';
import { memos } from '../../support/memos';
import { connectMcp, vwb } from '../../support/programs';
import { openProject } from '../../support/project';

const files = {
  ...memos(
    ['Hub', '[[memo-2]] [[memo-9]] [[src/pay.ts]] [[#Hub]]', 'owner: nobody\n'],
    ['Prose', '- As **agreed** in [[memo-1#Hub|the <hub>]].\n\n`[[memo-3]]`'],
    ['Fields', '[by path](memo-001-m.md)', 'related:\n  - memo-001-old-slug\n'],
  ),
  'src/pay.ts': '',
};

it('lists links both ways, with null for a broken one', async () => {
  const project = await openProject({ files });
  const { json } = await vwb(project, ['links', 'memo-1', '--json']);
  expect(json.outgoing.map(({ id, line }) => [id, line])).toEqual([
    ['memo-002-m', 7],
    [null, 7],
    ['src/pay.ts', 7],
  ]);
  expect(json.incoming).toEqual([
    { id: 'memo-002-m', path: 'doc/memo/memo-002-m.md', line: 6 },
    { id: 'memo-003-m', path: 'doc/memo/memo-003-m.md', line: 4 },
    { id: 'memo-003-m', path: 'doc/memo/memo-003-m.md', line: 8 },
  ]);
  expect(JSON.parse((await (await connectMcp(project)).call('links', { id: 'memo-1' })).text)).toEqual(json);
  expect((await project.run('links', { id: 'src/pay.ts' })).incoming).toMatchObject([{ id: 'memo-001-m' }]);
  await expect(project.run('links', { id: 'memo-9' })).rejects.toMatchObject({ code: 'not-found' });
});

it('shows backlinks with their context under a page, and follows changes', async () => {
  const project = await openProject({ files });
  const page = async code => (await project.render(`doc/memo/memo-00${code}-m.md`)).html;
  expect(await page(1)).toMatch(
    /Linked from 2 items.*Prose.*<p>As agreed in the &lt;hub&gt;\.<\/p>.*Fields.*In its &quot;related&quot; field/,
  );
  expect(await page(3)).not.toContain('Linked from');
  await project.write({ 'doc/memo/memo-002-m.md': '[[memo-3]]' });
  expect([await page(1), await page(3)]).toEqual([
    expect.stringContaining('Linked from 1 item<'),
    expect.stringContaining('Linked from 1 item<'),
  ]);
});

it('quotes a row of a table without its bars', async () => {
  const table = '| Open | To see |\n| - | - |\n| [[memo-1\\|Hub]] | The middle |';
  const project = await openProject({ files: memos(['Hub', ''], ['Index', table]) });
  expect((await project.render('doc/memo/memo-001-m.md')).html).toContain('<p>Hub · The middle</p>');
});
