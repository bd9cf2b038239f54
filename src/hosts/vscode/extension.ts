// The entry point holds only the code cache, so that all the rest comes from it.
import type { ExtensionContext } from 'vscode';
import { useCodeCache } from '../code-cache';
import type * as Activation from './activation';

/** By then the start is over, and the functions that it needed are compiled too. */
const SAVE_AFTER_MS = 3000;

let activation: typeof Activation | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const begin = performance.now();
  setTimeout(useCodeCache(context.extensionPath, 'editor'), SAVE_AFTER_MS).unref();
  activation = await import('./activation');
  await activation.activate(context, begin);
}

export async function deactivate(): Promise<void> {
  await activation?.deactivate();
}
