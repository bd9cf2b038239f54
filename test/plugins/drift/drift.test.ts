import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { agentsYaml, standInRuns } from '../../support/agents';
import { LOOP_FILES, openLoop, rfc, rfcPath, task } from '../../support/loop';
import { vwb } from '../../support/programs';
import { openProject } from '../../support/project';

const pay = value => ({ 'src/pay.ts': LOOP_FILES['src/pay.ts'].replace('return 1', `return ${value}`) });
const brief = entries =>
  entries.flatMap(({ id, because }) => because.map(({ path, change }) => `${id} ${path} ${change}`));

async function open(files) {
  const loop = await openLoop(files);
  return { ...loop, drift: async (id?) => brief(await loop.run('drift.list', { id })) };
}

describe('drift', () => {
  it("is not raised by a tick or a status in another tool's file that is cited or rested on", async () => {
    const files = {
      '.kiro/specs/pay/tasks.md': '- [ ] 1. Charge\n',
      'docs/adr/0001-a.md': '# 1. A\n\n## Status\n\nProposed\n\n## Context\n\nStatus: 404 is fine.\n',
      'docs/adr/0002-b.md': '# B\n\n* **Status:** proposed\n',
    };
    const { run, project, commit, drift } = await open({
      ...files,
      ...task('a', '[[adr-0001]] and [[adr-0002]]'),
      '.kiro/specs/pay/requirements.md': '# Pay\n',
      'NOTES.md': 'See `.kiro/specs/pay/tasks.md`.\n',
    });
    for (const id of ['pay/1', 'adr-0001', 'adr-0002']) await run('item.status', { id, status: 'done' });
    const written = Object.fromEntries(Object.keys(files).map(path => [path, project.read(path)]));
    for (const path in files) expect(written[path]).not.toBe(files[path]);
    await commit(written);
    expect(await drift()).toEqual([]);
    await commit({
      'docs/adr/0001-a.md': written['docs/adr/0001-a.md'].replace('404', '500'),
      '.kiro/specs/pay/tasks.md': '- [x] 1. Refund\n',
    });
    expect(await drift()).toEqual([
      'NOTES.md .kiro/specs/pay/tasks.md modified',
      'shop-a docs/adr/0001-a.md modified',
    ]);
  });

  it('flags each way of citing a file, with the commit and the diff', async () => {
    const { run, commit, drift } = await open({
      ...rfc(1, 'See [[src/pay.ts]].'),
      ...rfc(2, 'See [[src/pay.ts#charge|it]].'),
      ...rfc(3, '', { more: 'files: ["src/**/*.ts"]\n' }),
      ...rfc(4, 'See [it](../../../src/pay.ts), and [[src]].'),
      ...rfc(5, 'Only `[[src/pay.ts]]` in code, and src/pay.ts in prose.'),
      ...rfc(6, '[[src/pay.ts]]', { status: 'superseded' }),
      ...task('done', '[[src/pay.ts]]', { status: 'completed' }),
    });
    expect(await drift()).toEqual([]);
    const id = await commit(pay(2), 'Charge twice');
    expect(await drift()).toEqual([1, 2, 3, 4].map(code => `rfc-00${code}-topic src/pay.ts modified`));
    const [{ because }] = await run('drift.list', { id: 'rfc-1' });
    expect(because).toMatchObject([
      { commit: id, diff: expect.stringContaining('-  return 1;\n+  return 2;') },
    ]);
    await commit(pay(1), 'Revert');
    expect(await drift()).toEqual([]);
  });

  it('counts from when the citation was made, whatever else happens to the item', async () => {
    const { run, commit, drift } = await open(rfc(1, 'About src/pay.ts.'));
    await commit(pay(2));
    await commit(rfc(1, 'About [[src/pay.ts]].'));
    expect(await drift()).toEqual([]);
    await commit({ ...pay(3), ...rfc(1, 'Reworded, about [[src/pay.ts]].') });
    const flagged = ['rfc-001-topic src/pay.ts modified'];
    expect(await drift()).toEqual(flagged);
    expect((await run('drift.list'))[0].because[0].diff).toContain('-  return 2;');
    await run('doc.status', { id: 'rfc-1', status: 'draft' });
    expect(await drift()).toEqual(flagged);
    await run('doc.rename', { id: 'rfc-1', slug: 'other' });
    await commit();
    expect(await drift()).toEqual(['rfc-001-other src/pay.ts modified']);
  });

  it('does not flag a citation that is not committed yet', async () => {
    const { project, commit, drift } = await open(rfc(1, 'Nothing.'));
    await commit(pay(2));
    await project.write({ ...rfc(1, '[[src/pay.ts]]'), ...rfc(2, '[[src/pay.ts]]') });
    expect(await drift()).toEqual([]);
  });

  it('follows a file whose rename was confirmed', async () => {
    const { run, git, commit, drift } = await open(rfc(1, '[[src/pay.ts]]'));
    git('mv', 'src/pay.ts', 'src/bill.ts');
    await commit();
    await run('drift.confirm', { id: 'rfc-1' });
    expect(await drift()).toEqual([]);
    await commit({ 'src/bill.ts': pay(2)['src/pay.ts'] });
    expect((await run('drift.list'))[0].because).toMatchObject([
      { movedTo: 'src/bill.ts', diff: expect.stringContaining('+  return 2;') },
    ]);
  });

  it('flags the revert of work that an older record confirmed before it was committed', async () => {
    const { project, git, commit, drift } = await open(rfc(1, '[[src/pay.ts]]'));
    await project.write(pay(2));
    const files = { 'src/pay.ts': [git('rev-parse', 'HEAD:src/pay.ts'), git('hash-object', 'src/pay.ts')] };
    await project.write({
      '.vector/evidence/confirmed/document-rfc-1.json': JSON.stringify({ version: 1, files }),
    });
    await commit();
    expect(await drift()).toEqual([]);
    await commit(pay(1));
    expect(await drift()).toEqual(['rfc-001-topic src/pay.ts modified']);
  });

  it('dates an item that git ignores by its file', async () => {
    const { project, git, drift } = await open({ '.gitignore': 'doc/\n', ...rfc(1, '[[src/pay.ts]]') });
    expect(await drift()).toEqual([]);
    const later = Math.ceil(Date.now() / 1000) + 100;
    utimesSync(`${project.root}/${rfcPath(1)}`, later, later);
    await project.write(pay(2));
    git('add', '-A');
    execFileSync('git', ['commit', '-qm', 'Later'], {
      cwd: project.root,
      env: { ...process.env, GIT_COMMITTER_DATE: `${later + 1} +0000` },
    });
    expect(await drift()).toEqual(['rfc-001-topic src/pay.ts modified']);
  });

  it('flags a file in a submodule when the submodule moves', async () => {
    const { project, run, git, commit, drift } = await open();
    const inner = (...args) =>
      git('-C', 'lib', '-c', 'user.name=A', '-c', 'user.email=a@example.org', ...args);
    await project.write({ 'lib/tax.ts': '1', ...rfc(1, '[[lib/tax.ts]]') });
    inner('init', '-q');
    inner('add', '-A');
    inner('commit', '-qm', 'One');
    await commit();
    await project.write({ 'lib/tax.ts': '2' });
    inner('commit', '-qam', 'Two');
    await commit();
    expect(await drift()).toEqual(['rfc-001-topic lib modified']);
    await run('drift.confirm', { id: 'rfc-1' });
    expect(await drift()).toEqual([]);
  });

  it('is cleared by a confirmation of what the diff showed, which outlives a rewritten history', async () => {
    const { project, run, git, commit, drift } = await open(rfc(1, '[[src/pay.ts]]'));
    await commit(pay(2));
    const before = project.read(rfcPath(1));
    await project.write(pay(3));
    expect(await run('drift.confirm', { id: 'rfc-1' })).toMatchObject({ files: ['src/pay.ts'] });
    git('commit', '-q', '--amend', '-m', 'Reworded');
    expect([await drift(), project.read(rfcPath(1))]).toEqual([[], before]);
    await commit();
    expect((await run('drift.list'))[0].because[0].diff).toContain('-  return 2;\n+  return 3;');
  });

  it('names every commit of the diff, and confirms nothing newer than the page showed', async () => {
    const { project, commit, drift } = await open(rfc(1, '[[src/pay.ts]]'));
    for (const value of [2, 3, 4, 5]) await commit(pay(value), `Charge ${value}`);
    const { html } = await project.render(rfcPath(1));
    expect(html.match(/\((Charge \d|Start)\)/g)).toEqual([5, 4, 3, 2].map(value => `(Charge ${value})`));
    const values = { value: { text: /"confirm" data-value="(\w+)"/.exec(html)[1] } };
    await commit(pay(6));
    await expect(project.send(rfcPath(1), 'drift', 'confirm', { values })).rejects.toThrow('changed again');
    await commit(pay(5));
    await project.send(rfcPath(1), 'drift', 'confirm', { values });
    expect(await drift()).toEqual([]);
  });

  it('does not write over a record that it cannot read', async () => {
    const record = '.vector/evidence/confirmed/document-rfc-1.json';
    const { project, run, commit, drift } = await open({
      ...rfc(1, '[[src/pay.ts]]'),
      [record]: '{ "files": {',
    });
    await commit(pay(2));
    await expect(run('drift.confirm', { id: 'rfc-1' })).rejects.toThrow(record);
    expect([project.read(record), await drift()]).toEqual([
      '{ "files": {',
      ['rfc-001-topic src/pay.ts modified'],
    ]);
  });

  it('keeps a flag through a rebase, and raises none for what the branch itself had changed', async () => {
    const { git, commit, drift } = await open({ 'src/own.ts': '1' });
    const daysAgo = days => `--date=${Math.floor(Date.now() / 1000) - days * 86_400} +0000`;
    git('commit', '-q', '--amend', '--no-edit', daysAgo(9));
    git('checkout', '-qb', 'side');
    await commit({ 'src/own.ts': '2' }, 'Own', daysAgo(4));
    await commit(rfc(1, '[[src/pay.ts]] [[src/own.ts]]'), 'Cite', daysAgo(3));
    git('checkout', '-q', 'main');
    await commit(pay(2), 'Change', daysAgo(2));
    git('rebase', '-q', 'main', 'side');
    await commit();
    expect(await drift()).toEqual(['rfc-001-topic src/pay.ts modified']);
  });

  it('flags a cited symbol or section only when its own lines change', async () => {
    const source = LOOP_FILES['src/pay.ts'];
    const guide = (setup, usage) => ({ 'guide.md': `# Setup\n${setup}\n# Usage\n${usage}\n` });
    const { commit, drift } = await open({
      ...guide('a', 'b'),
      ...rfc(1, '[[src/pay.ts#charge]] [[guide.md#setup]]'),
      ...rfc(2, '', { more: 'files: ["src/pay.ts#rate"]\n' }),
    });
    await commit({
      'src/pay.ts': source.replace('  return', '\treturn').replaceAll('\n', '\r\n'),
      ...guide('a', 'c'),
    });
    expect(await drift()).toEqual([]);
    await commit({ 'src/pay.ts': source.replace('rate = 1', 'rate = 2') });
    expect(await drift()).toEqual(['rfc-002-topic src/pay.ts modified']);
    await commit({ 'src/pay.ts': source.replace('charge', 'bill'), ...guide('d', 'c') });
    expect(await drift()).toEqual(['rfc-001-topic src/pay.ts modified', 'rfc-001-topic guide.md modified']);
  });

  it('sees a change that was made earlier on a branch and merged after the citation', async () => {
    const { git, commit, drift } = await open({});
    git('checkout', '-qb', 'side');
    await commit(pay(2));
    git('checkout', '-q', 'main');
    await commit(rfc(1, '[[src/pay.ts]]'));
    git('merge', '-q', 'side', '-m', 'Merge');
    await commit(rfc(2, '[[src/pay.ts]]'));
    expect(await drift()).toEqual(['rfc-001-topic src/pay.ts modified']);
  });

  it('takes a merge of two edits, cited afterwards, for what was cited', async () => {
    const { git, commit, drift } = await open({});
    git('checkout', '-qb', 'side');
    await commit(pay(2));
    git('checkout', '-q', 'main');
    await commit({ 'src/pay.ts': LOOP_FILES['src/pay.ts'].replace('rate = 1', 'rate = 5') });
    git('merge', '-q', 'side', '-m', 'Merge');
    await commit(rfc(1, '[[src/pay.ts]]'));
    const cited = git('show', 'HEAD:src/pay.ts');
    await commit(pay(9));
    expect(await drift()).toHaveLength(1);
    await commit({ 'src/pay.ts': `${cited}\n` });
    expect(await drift()).toEqual([]);
  });

  it('tells a rename, a deletion and a new file apart', async () => {
    const { run, git, commit, drift } = await open({
      'src/Zoë [id].ts': 'a\n',
      ...rfc(1, '[[src/pay.ts]]'),
      ...rfc(2, '', { more: 'files: ["src/Zoë [id].ts", "lib/*.ts"]\n' }),
    });
    git('mv', 'src/pay.ts', 'src/bill.ts');
    await commit({ 'src/Zoë [id].ts': null, 'lib/new.ts': 'other\n' });
    expect(await drift()).toEqual([
      'rfc-001-topic src/pay.ts renamed',
      'rfc-002-topic src/Zoë [id].ts deleted',
      'rfc-002-topic lib/new.ts added',
    ]);
    expect((await run('drift.list'))[0].because[0].movedTo).toBe('src/bill.ts');
    await run('drift.confirm', { id: 'rfc-2' });
    expect(await drift('rfc-2')).toEqual([]);
  });

  it('flags an open task when a document that it rests on changes or goes', async () => {
    const { commit, drift } = await open({
      ...rfc(1, 'One week.'),
      ...rfc(2, 'Other.'),
      ...task('open', 'By [[rfc-1#topic-1]].'),
      ...task('gone', 'By [[rfc-002-topic]].'),
      ...task('done', 'By [[rfc-1]].', { status: 'completed' }),
    });
    await commit({ ...rfc(1, 'Two weeks.'), [rfcPath(2)]: null });
    await commit({ ...task('late', 'By [[rfc-1]].'), ...task('open', 'Still by [[rfc-1#topic-1]].') });
    expect(await drift()).toEqual([`shop-gone ${rfcPath(2)} deleted`, `shop-open ${rfcPath(1)} modified`]);
  });

  it('says that it does not know in a shallow clone, and why it cannot without git', async () => {
    const { project, commit } = await open(rfc(1, '[[src/pay.ts]]'));
    await commit(pay(2));
    const clone = await openProject();
    execFileSync('git', ['clone', '-q', '--depth=1', `file://${project.root}`, clone.root]);
    await clone.reopen();
    expect(await clone.run('drift.list')).toMatchObject([{ state: 'unknown', because: [{ commit: null }] }]);
    execFileSync('git', ['fetch', '-q', '--unshallow'], { cwd: clone.root });
    expect(await clone.run('drift.list')).toMatchObject([{ state: 'drifted' }]);

    const plain = await openProject({ files: { ...LOOP_FILES, ...rfc(1, '[[src/pay.ts]]') } });
    await expect(plain.run('drift.list')).rejects.toMatchObject({ code: 'no-repository' });
    execFileSync('git', ['init', '-q'], { cwd: plain.root });
    expect(await plain.run('drift.list')).toEqual([]);
  });

  it('is right after a rewritten history, and with a damaged cache', async () => {
    const { project, git, commit, drift } = await open(rfc(1, '[[src/pay.ts]]'));
    await commit(pay(2));
    expect(await drift()).toHaveLength(1);
    git('reset', '-q', '--hard', 'HEAD~');
    await commit({ 'other.ts': '' });
    expect(await drift()).toEqual([]);
    await commit(pay(3));
    expect(await drift()).toHaveLength(1);
    const cache = `${project.workbench.host.project.cacheFolder}/citations/history`;
    writeFileSync(cache, readFileSync(cache, 'utf8').replaceAll('pay.ts', 'pie.ts'));
    await project.reopen();
    expect(await drift()).toHaveLength(1);
  });

  it('works in a project that is one folder of a repository', async () => {
    const inApp = files =>
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text]));
    const { project, commit } = await open(
      inApp({ ...LOOP_FILES, ...rfc(1, '[[src/pay.ts]]'), ...rfc(2, '[[b.ts]]'), 'b.ts': '' }),
    );
    await commit({ 'b.ts': 'of the outer project' });
    const id = await commit(inApp(pay(2)));
    const { stdout } = await vwb(project, ['drift', '--json', '--root', 'app']);
    expect(JSON.parse(stdout)).toMatchObject([
      { id: 'rfc-001-topic', because: [{ path: 'src/pay.ts', commit: id }] },
    ]);
  });

  it('calls git as often for nine items as for one', async () => {
    async function callsFor(count) {
      const all = body =>
        Object.assign({}, ...Array.from({ length: count }, (_, index) => rfc(index + 1, body)));
      const { project, commit, drift } = await open(all('Nothing.'));
      await commit(all('[[src/pay.ts]]'));
      await commit(pay(2));
      const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
      const folder = `${project.root}/.git`;
      writeFileSync(`${folder}/git`, `#!/bin/sh\necho >> "${folder}/calls"\nexec "${real}" "$@"\n`);
      chmodSync(`${folder}/git`, 0o755);
      vi.stubEnv('PATH', folder + delimiter + process.env.PATH);
      onTestFinished(() => void vi.unstubAllEnvs());
      expect(await drift()).toHaveLength(count);
      vi.unstubAllEnvs();
      return readFileSync(`${folder}/calls`, 'utf8').length;
    }
    expect(await callsFor(9)).toBe(await callsFor(1));
  });

  it('shows in the page, whose buttons confirm or ask an agent', async () => {
    const { project, commit, drift } = await open({
      '.vector/agents.yaml': agentsYaml(),
      ...rfc(1, '[[src/pay.ts]]'),
    });
    await commit(pay('"<b>"'), 'Charge <i>');
    const { html } = await project.render(rfcPath(1));
    expect(html).toMatch(/may be out of date[^]*Charge &lt;i&gt;[^]*\+ {2}return &quot;&lt;b&gt;/);
    expect((await vwb(project, ['agent', 'update', 'rfc-1'])).code).toBe(0);
    expect(standInRuns(project.root)[0].instruction).toMatch(
      /vwb confirm rfc-001-topic[^]*\+ {2}return "<b>"/,
    );
    await project.send(rfcPath(1), 'drift', 'confirm');
    expect(await drift()).toEqual([]);
  });
});
