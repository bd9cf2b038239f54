// Edits of several steps whose process is killed among them.
import { cpSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { FileService } from '../../src/core/files/file-service';
import { writeFiles } from '../../src/testing/fixtures';
import { openLoop, rfcPath, task } from '../support/loop';
import { openProject } from '../support/project';
import { ageLeftovers, faultyRuns, leftoversIn, node } from './faulty-runs';
import { DOCUMENT, SAMPLES, TASK, fuzzMs, treeOf, vwbUnder } from './support';

if (fuzzMs) vi.setConfig({ testTimeout: 600_000 });

const RENAME = 'doc rename rfc-001-topic renamed';
const RENAMED = DOCUMENT.replace('topic', 'renamed');
const LINKING = rfcPath(2);
const FILES = { ...SAMPLES, ...task('cccc', '', { more: 'blocking: [shop-aaaa]\n' }) };

/** Without drafts, and with times made alike. */
const contentOf = tree =>
  Object.entries(tree).flatMap(([path, text]) =>
    path.includes('.vwb-') ? [] : `${path}: ${text.replace(/updated_at: .*/, '')}`,
  );
const recordsOf = ({ env }) =>
  Object.keys(treeOf(dirname(env.XDG_CONFIG_HOME))).filter(path =>
    /^config\/.*\/edits\/.*\.json$/.test(path),
  );
const problemsOf = async project => (await project.run('validate')).problems;

const EVERY_STEP = Infinity;
it.each([
  ['doc status rfc-001-topic accepted', EVERY_STEP],
  [RENAME, EVERY_STEP],
  ['task delete shop-aaaa --force', 1],
  ['task archive', 1],
])(
  '"%s", killed at any step, has happened wholly or not at all for the next writer',
  async (command, count) => {
    let halfDone = 0;
    for await (const { code, at, project, before, after, now } of faultyRuns(command, 'kill', count, FILES)) {
      expect(code, at).not.toBe(0);
      ageLeftovers(project.root);
      await project.reopen();
      const isUntouched = String(contentOf(now)) === String(contentOf(before));
      if (!isUntouched && String(contentOf(now)) !== String(contentOf(after))) {
        halfDone++;
        expect(await problemsOf(project), at).toContainEqual(
          expect.objectContaining({ rule: 'interrupted-edit' }),
        );
        await project.run('beans.query', {});
        expect(treeOf(project.root), `reading after ${at}`).toEqual(now);
      }
      // A writer that has nothing to write itself.
      await project.run('doc.status', { id: 'rfc-2', status: 'accepted' });
      expect(contentOf(treeOf(project.root)), at).toEqual(contentOf(isUntouched ? before : after));
      expect(recordsOf(project), at).toEqual([]);
    }
    if (count === EVERY_STEP) expect(halfDone).toBeGreaterThan(1);
  },
);

describe('a rename that was killed when it had moved the document', () => {
  /** It has staged three files (6), made its record (2), and rewritten (1) and moved (2) the document. */
  async function interrupted(env = { FAULT: 'kill', FAULT_AT: '12' }) {
    const project = await openProject({ files: SAMPLES });
    const { output } = await vwbUnder(project, RENAME.split(' '), { node, env });
    expect(project.read(RENAMED)).toContain('slug: renamed');
    expect(linksOf(project)).toEqual(['topic', 'topic']);
    ageLeftovers(project.root);
    return {
      project,
      output,
      fix: () => project.reopen().then(() => project.run('validate', { fix: true })),
    };
  }
  const linksOf = project => [LINKING, TASK].map(path => /rfc-001-(\w+)/.exec(project.read(path))[1]);

  it('is finished around the files that were changed since, and names them', async () => {
    const { project, fix } = await interrupted();
    const changed = { [RENAMED]: `${project.read(RENAMED)}More.\n`, [TASK]: `${project.read(TASK)}Mine.\n` };
    writeFiles(project.root, changed);
    await fix();
    expect(Object.keys(changed).map(path => project.read(path))).toEqual(Object.values(changed));
    expect(linksOf(project)).toEqual(['renamed', 'topic']);
    expect(project.messages).toEqual([expect.stringContaining(`left alone: ${TASK}.`)]);
    expect(leftoversIn(project.root)).toEqual([]);
  });

  it('is not done again once it has been taken back', async () => {
    const { project, fix } = await interrupted();
    writeFiles(project.root, { ...SAMPLES, [RENAMED]: null });
    expect((await fix()).problems).toEqual([]);
    expect([project.read(DOCUMENT), linksOf(project)]).toEqual([SAMPLES[DOCUMENT], ['topic', 'topic']]);
  });

  it('is finished after the project was moved', async () => {
    const { project } = await interrupted();
    const root = `${project.root}-moved`;
    renameSync(project.root, root);
    const { output } = await vwbUnder({ ...project, root }, ['validate', '--fix']);
    renameSync(root, project.root);
    expect(output).toContain('Finished an interrupted edit');
    expect([linksOf(project), recordsOf(project)]).toEqual([['renamed', 'renamed'], []]);
  });

  it('is given up, aloud, once git has put back the tracked files and left the new one', async () => {
    const { project, fix } = await interrupted();
    writeFiles(project.root, SAMPLES);
    await fix();
    expect([project.read(DOCUMENT), linksOf(project)]).toEqual([SAMPLES[DOCUMENT], ['topic', 'topic']]);
    expect(project.messages).toEqual([expect.stringContaining('Gave up')]);
  });

  it('is finished before an edit of one of its files, and once, by writers that meet', async () => {
    const { project } = await interrupted();
    const files = project.workbench.get(FileService);
    const [other] = await Promise.all([
      vwbUnder(project, ['task', 'update', 'shop-aaaa', '--body-append', 'Theirs.']),
      ...[TASK, LINKING].map(path => files.update(path, text => `${text}Ours.\n`)),
    ]);
    expect([other.code, linksOf(project)]).toEqual([0, ['renamed', 'renamed']]);
    expect(
      project
        .read(TASK)
        .match(/Ours|Theirs/g)
        .sort(),
    ).toEqual(['Ours', 'Theirs']);
    expect([other.output, ...project.messages].join().match(/Finished an interrupted/g)).toHaveLength(1);
  });

  it('is finished even if the first attempt is killed too, or meets a full disk', async () => {
    const { project, fix } = await interrupted();
    const attempt = env => vwbUnder(project, ['validate', '--fix'], { node, env });
    expect((await attempt({ FAULT: 'ENOSPC', FAULT_AT: '1' })).output).toMatch(
      /not be finished.*disk is full/,
    );
    await attempt({ FAULT: 'kill', FAULT_AT: '8' });
    expect(linksOf(project).sort()).toEqual(['renamed', 'topic']);
    ageLeftovers(project.root);
    expect((await fix()).problems).toEqual([]);
    expect(linksOf(project)).toEqual(['renamed', 'renamed']);
  });

  it('or that found no room to take itself back, says so and is finished later', async () => {
    const { project } = await openLoop(SAMPLES);
    const env = { FAULT: 'ENOSPC', FAULT_AT: '11', FAULT_LASTS: '1' };
    expect((await vwbUnder(project, RENAME.split(' '), { node, env })).output).toMatch(
      /disk is full.*half done/,
    );
    expect((await project.run('validate', { fix: true })).problems).toEqual([]);
    expect(linksOf(project)).toEqual(['renamed', 'renamed']);
  });

  it.runIf(process.platform !== 'win32')('writes nothing through a path that now leads outside', async () => {
    const { project, fix } = await interrupted();
    const outside = join(dirname(project.root), 'outside.md');
    renameSync(join(project.root, TASK), outside);
    symlinkSync(outside, join(project.root, TASK));
    await fix();
    expect(readFileSync(outside, 'utf8')).toBe(SAMPLES[TASK]);
    expect(project.read(LINKING)).toContain('renamed');
  });

  it('is known only from a sound record in the folder of its own user and project', async () => {
    const { project, fix } = await interrupted();
    const copy = await openProject({ copyFrom: project.root });
    for (const folder of [join(copy.root, '.vector'), copy.env.XDG_CONFIG_HOME])
      cpSync(project.env.XDG_CONFIG_HOME, folder, { recursive: true });
    await copy.run('validate', { fix: true });
    const record = join(dirname(project.root), recordsOf(project)[0]);
    writeFileSync(record, readFileSync(record, 'utf8').replace('See [[', 'Sea [['));
    await fix();
    expect([copy, project].flatMap(linksOf)).toEqual(Array(4).fill('topic'));
  });
});
