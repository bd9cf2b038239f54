import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Disposable, FileChange, Project } from '../../api';
import { pathWithin } from '../../core/files/project-paths';
import type { PluginPackage } from '../../core/plugins/plugin-package';
import { describeProject, findProjectRoot, holdsAny, projectMarkers } from '../../core/project';
import { NewFolders } from './new-folders';

/** The window's one project. The core knows it by its real path, the editor by the path that was opened. */
export class WindowProject {
  private constructor(
    readonly project: Project,
    readonly rootUri: vscode.Uri,
    /** It holds a marker, so the extension starts with the window, and not because something was asked of it. */
    readonly isMarked: boolean,
  ) {}

  static find(installFolder: string, builtIns: readonly PluginPackage[]): WindowProject | undefined {
    const folders = (vscode.workspace.workspaceFolders ?? [])
      .filter(({ uri }) => uri.scheme === 'file')
      .map(({ uri }) => uri.fsPath);
    const markers = projectMarkers(builtIns.map(({ manifest }) => manifest));
    const start = folders.find(folder => holdsAny(folder, markers)) ?? folders[0];
    if (start === undefined) return undefined;
    const root = findProjectRoot(start, markers);
    const project = describeProject(root, {
      host: 'editor',
      installFolder,
      isTrusted: () => vscode.workspace.isTrusted,
    });
    return new WindowProject(project, vscode.Uri.file(root), holdsAny(start, markers));
  }

  uriOf(path: string): vscode.Uri {
    return vscode.Uri.joinPath(this.rootUri, path);
  }

  uriOfReal(absolutePath: string): vscode.Uri {
    const path = pathWithin(this.project.root, absolutePath);
    return path === undefined ? vscode.Uri.file(absolutePath) : this.uriOf(path);
  }

  pathOf(uri: vscode.Uri): string | undefined {
    if (uri.scheme !== 'file') return undefined;
    return pathWithin(this.rootUri.fsPath, uri.fsPath) ?? pathWithin(this.project.root, uri.fsPath);
  }

  watch(folder: string, onChange: (change: FileChange) => void): Disposable {
    const base = this.uriOfReal(folder);
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(base, '**'));
    const report = (uri: vscode.Uri): void => {
      const path = pathWithin(base.fsPath, uri.fsPath);
      if (path !== undefined) onChange({ paths: [join(folder, path)] });
    };
    const newFolders = new NewFolders(path => report(vscode.Uri.file(path)));
    const rescan = (): void => onChange({ paths: 'all' });
    let wasFocused = vscode.window.state.focused;
    return vscode.Disposable.from(
      watcher,
      newFolders,
      watcher.onDidCreate(uri => {
        newFolders.notice(uri.fsPath);
        report(uri);
      }),
      watcher.onDidChange(report),
      watcher.onDidDelete(report),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => report(uri)),
      // Watchers may drop events, so look again when it is likely that something happened unseen.
      vscode.window.onDidCloseTerminal(rescan),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused && !wasFocused) rescan();
        wasFocused = focused;
      }),
    );
  }
}
