// The addresses of a review's files in the editor: working files, files at a commit, and the review's own page.
import { isAbsolute, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { Editor, type PluginContext } from '../../../src/api';
import type { ChangedFile, GitService } from '../../git/contract';
import type { Comparison, Side } from '../comparison';
import { labelOf } from '../describe';
import type { Review } from '../store';

const AT_COMMIT = 'vector-workbench-commit';
const OVERVIEW = 'vector-workbench-review';

/** A side of a file, or without `path` the page that holds the threads on the whole review. */
export interface Shown {
  path?: string;
  side: Side;
}

function pathBelow(folder: string | undefined, file: string): string | undefined {
  const path = folder && relative(folder, file).split(sep).join('/');
  return path && !path.startsWith('../') && !isAbsolute(path) ? path : undefined;
}

export class Documents {
  constructor(
    private readonly ctx: PluginContext,
    git: GitService,
  ) {
    const atCommit = async ({ path, query }: vscode.Uri): Promise<string> => {
      const [, commit] = query.split(' ');
      const bytes = commit ? await git.show(commit, path.slice(1)) : undefined;
      if (!bytes) return '';
      // The other side of the diff is a file that the editor decodes itself, so both follow `files.encoding`.
      return vscode.workspace.decode(bytes).then(undefined, () => `A binary file of ${bytes.length} bytes.`);
    };
    const overview = ({ path }: vscode.Uri): string =>
      `${path.slice(1)}\n\nThreads about the whole review. Start one with the + beside this line.\n`;
    ctx.own(
      vscode.workspace.registerTextDocumentContentProvider(AT_COMMIT, {
        provideTextDocumentContent: atCommit,
      }),
    );
    ctx.own(
      vscode.workspace.registerTextDocumentContentProvider(OVERVIEW, {
        provideTextDocumentContent: overview,
      }),
    );
  }

  uriOf(review: Review, comparison: Comparison, { path, side }: Shown): vscode.Uri {
    if (path === undefined)
      return vscode.Uri.from({
        scheme: OVERVIEW,
        path: `/Review of ${labelOf(review).replaceAll('/', '∕')}`,
        query: review.id,
      });
    if (side === 'head' && comparison.isWorking) return vscode.Uri.file(this.ctx.use(Editor).fsPathOf(path));
    if (side === 'head' && comparison.folder) return vscode.Uri.file(join(comparison.folder, path));
    return vscode.Uri.from({
      scheme: AT_COMMIT,
      path: `/${path}`,
      query: `${side} ${(side === 'base' ? comparison.base : comparison.tip) ?? ''}`,
    });
  }

  /** Undefined for a document that is no part of this review as it is now. */
  identify(uri: vscode.Uri, review: Review, comparison: Comparison): Shown | undefined {
    if (uri.scheme === OVERVIEW) return uri.query === review.id ? { side: 'head' } : undefined;
    if (uri.scheme === 'file') {
      const path = comparison.isWorking
        ? this.ctx.files.relative(uri.fsPath)
        : pathBelow(comparison.folder, uri.fsPath);
      return path === undefined ? undefined : { path, side: 'head' };
    }
    const shown: Shown = { path: uri.path.slice(1), side: uri.query.startsWith('base') ? 'base' : 'head' };
    return uri.scheme === AT_COMMIT && uri.query === this.uriOf(review, comparison, shown).query
      ? shown
      : undefined;
  }

  /** `line` is on the new side. */
  async openDiff(
    review: Review,
    comparison: Comparison,
    { path, oldPath = path, status, isBinary }: ChangedFile,
    line?: number,
  ): Promise<void> {
    const nothing = vscode.Uri.from({ scheme: AT_COMMIT, path: `/${path}`, query: 'none' });
    const left =
      status === 'added' ? nothing : this.uriOf(review, comparison, { path: oldPath, side: 'base' });
    const right = status === 'deleted' ? nothing : this.uriOf(review, comparison, { path, side: 'head' });
    if (isBinary && status !== 'deleted') return vscode.commands.executeCommand('vscode.open', right);
    const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
    await vscode.commands.executeCommand(
      'vscode.diff',
      left,
      right,
      `${path.split('/').at(-1)} (${labelOf(review)})`,
      { selection },
    );
  }
}
