import { expect, it } from 'vitest';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';
import { VAULT } from '../documents/vault';

const DESK = '.vector/dashboards/desk.yml';
const open = text => openProject({ files: { ...VAULT, [DESK]: text } });

it('filters by layout, in file order, and keeps a fault to its section', async () => {
  const project = await open(`label: Desk
sections:
  all: {doc-type: rfc, statuses: [accepted, draft]}
  2027: {doc-type: how-to, categories: [ops]}
  none: {doc-type: rfc, statuses: []}
  wrong: {doc-type: note, statuses: [draft]}
  plain: {doc-type: note}
`);
  const sections = (await project.render(DESK)).html.split('<section>').slice(1);
  const expected = [
    />7<.*Cache.*>10<.*Queue/,
    /Category.*Use two keys/,
    /No documents match/,
    /does not apply/,
    /Form/,
  ];
  expect(sections).toEqual(expected.map(pattern => expect.stringMatching(pattern)));
});

it("lists another tool's items with their progress, with no document types set up", async () => {
  const project = await openProject({
    files: {
      '.kiro/specs/pay/requirements.md': '# Pay\n',
      '.kiro/specs/pay/tasks.md': '- [x] 1. Charge\n- [ ] 2. Refund\n',
      'docs/adr/0001-a.md': '# 1. Queue\n\n## Status\n\nAccepted\n',
      'docs/adr/0002-b.md': '# 2. Cache\n\n## Status\n\nProposed\n',
      [DESK]: 'label: Desk\nsections:\n  a: {kind: kiro}\n  b: {kind: adr, statuses: [proposed]}\n',
    },
  });
  const [specs, records] = (await project.render(DESK)).html.split('<section>').slice(1);
  expect(specs).toMatch(/data-link="kiro:pay".*1\/2/);
  expect(specs).not.toContain('>Id<');
  expect(records).toMatch(/>Id<.*Cache/);
  expect(records).not.toContain('Queue');
});

it('is rendered as a dashboard by the command line too', async () => {
  const project = await open('label: Desk\nsections:\n  all: {doc-type: rfc, statuses: [accepted]}\n');
  expect((await vwb(project, ['render', DESK])).stdout).toMatch(/<h1>Desk<\/h1>.*<table>.*Queue/s);
});

it.each([
  ['lable: Desk\n', 1, 'Did you mean "label"?'],
  ['label: D\nsections:\n  a: {kind: adrs}\n', 3, 'Did you mean "adr"?'],
  ['label: D\nsections:\n  a: {title: A}\n', 3, 'doc-type'],
  ['label: D\nsections:\n  a: {doc-type: rfc}\n', 3, 'add a "statuses" list'],
  ['label: D\nsections:\n  a: {doc-type: rfc, statuses: [drafy]}\n', 3, 'Did you mean "draft"?'],
])('reports %j in validate', async (text, line, message) => {
  const { json } = await vwb(await open(text), ['validate', '--json']);
  expect(json.problems.filter(({ path }) => path === DESK)).toMatchObject([
    { line, message: expect.stringContaining(message) },
  ]);
});
