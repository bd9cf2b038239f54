import { readBuildInfo } from '../../core/installation';
import { useCodeCache } from '../code-cache';

/** `prefix` holds the words that an alias such as `mcp-vector` stands for. */
export async function main(installFolder: string, prefix: readonly string[] = []): Promise<void> {
  const args = process.argv.slice(2);
  if (args.length === 1 && (args[0] === '--version' || args[0] === '-V')) {
    console.log(readBuildInfo(installFolder).version);
    return;
  }
  const saveCode = useCodeCache(installFolder, args.find(word => /^[a-z]+$/.test(word)) ?? '');
  let action: string | undefined;
  // At the end, so that the functions that were compiled on first call are kept too.
  process.on('exit', () => saveCode(action));
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  const { runProgram } = await import('./program');
  process.exitCode = await runProgram(installFolder, [...prefix, ...args], id => (action = id));
  // A timer that a plugin forgot must not keep a finished command alive. Output is flushed first.
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
