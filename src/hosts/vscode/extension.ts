// The entry point holds only the loader, so that all the rest comes from its cache.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ExtensionContext } from 'vscode';
import { BundleLoader } from './bundle-loader';
import type * as Window from './window';

/** By then the start is over, and the functions that it needed are compiled too. */
const SAVE_AFTER_MS = 2000;

let window: typeof Window | undefined;

export function activate(context: ExtensionContext): Promise<void> {
  const { extensionPath, globalStorageUri } = context;
  const build = readFileSync(join(extensionPath, 'build.json'), 'utf8');
  const loader = new BundleLoader(join(globalStorageUri.fsPath, 'compiled.bin'), build, require);
  // Without a saved cache, the next start is only slower.
  setTimeout(() => loader.save().catch(() => {}), SAVE_AFTER_MS).unref();
  window = loader.load(join(extensionPath, 'window.cjs')) as typeof Window;
  return window.activate(context, file => loader.load(file));
}

export async function deactivate(): Promise<void> {
  await window?.deactivate();
}
