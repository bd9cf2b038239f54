// A small project with decisions, tasks and code, in a real repository.
import { writeFiles } from '../../src/testing/fixtures';
import { repositoryIn } from './git';
import { openProject } from './project';

export const LOOP_FILES = {
  '.vector/document-types.yaml':
    'document-types:\n  rfc:\n    layout: status\n    code-width: 3\n    statuses: [draft, accepted, superseded, rejected]\n    initial-status: draft\n',
  '.beans.yml': 'beans:\n  prefix: shop-\n',
  'src/pay.ts': 'export const rate = 1;\n\nexport function charge() {\n  return 1;\n}\n',
};

export const rfcPath = (code, status = 'accepted') => `doc/rfc/${status}/rfc-00${code}-topic.md`;

export function rfc(code, body, { status = 'accepted', more = '' } = {}) {
  const head = `id: rfc-00${code}-topic\ntype: rfc\ncode: "00${code}"\nslug: topic\ntitle: Topic ${code}\ndescription: A topic.\nstatus: ${status}\ncreated: 2026-01-01\ntags: []\n${more}`;
  return { [rfcPath(code, status)]: `---\n${head}---\n\n# Topic ${code}\n\n${body}\n` };
}

export const taskPath = id => `.beans/shop-${id}--work.md`;

export function task(id, body = '', { status = 'todo', type = 'task', more = '' } = {}) {
  const dates = 'created_at: 2026-01-01T00:00:00Z\nupdated_at: 2026-01-01T00:00:00Z';
  return {
    [taskPath(id)]:
      `---\ntitle: Work ${id}\nstatus: ${status}\ntype: ${type}\n${dates}\n${more}---\n\n${body}\n`,
  };
}

export const REVIEW = '.vscode/lighthouse-reviews/work_main/comments.json';

/** Each thread is `{ body, filePath?, state? }`, and gets the id `t1`, `t2` and so on. */
export function review(sourceBranch, ...threads) {
  const stored = threads.map(({ body, ...thread }, index) => ({
    id: `t${index + 1}`,
    state: 'unresolved',
    ...(thread.filePath && { startLine: 1, endLine: 1 }),
    ...thread,
    comments: [{ id: `c${index}`, body, author: 'Reviewer', timestamp: '2026-01-01T00:00:00Z' }],
  }));
  return { [REVIEW]: JSON.stringify({ version: 2, sourceBranch, targetBranch: 'main', threads: stored }) };
}

/** `files` are in the first commit. `commit` writes more, and commits all that has changed. */
export async function openLoop(files = {}, options = {}) {
  const project = await openProject({ files: { ...LOOP_FILES, ...files }, ...options });
  const { git } = repositoryIn(project.root);
  async function commit(changes = {}, message = 'Change', ...flags) {
    writeFiles(project.root, changes);
    git('add', '-A');
    git('commit', '-q', '--allow-empty', '-m', message, ...flags);
    await project.workbench.refresh();
    return git('rev-parse', 'HEAD');
  }
  await commit({}, 'Start');
  return { project, git, commit, run: (action, input?) => project.run(action, input) };
}
