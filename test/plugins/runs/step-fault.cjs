// Preloaded into the command line. Before its FAULT_AT-th step that changes anything, it is killed, or with
// FAULT=ENOSPC finds the disk full from then on. The processes that it starts are left alone.
const [fs, programs] = ['node:fs', 'node:child_process'].map(process.getBuiltinModule);

const { FAULT, FAULT_AT } = process.env;
delete process.env.NODE_OPTIONS;
const CHANGES =
  /^(update-ref|worktree|reset|commit|fetch|branch|checkout-index|action|status|symbolic-ref|read-tree|update-index)$/;
let steps = 0;

function watch(holder, name, isStep) {
  const original = holder[name];
  holder[name] = function (...args) {
    if (!isStep(...args) || ++steps < Number(FAULT_AT)) return original.apply(this, args);
    if (FAULT === 'kill') process.kill(process.pid, 'SIGKILL');
    if (name === 'spawn')
      return original('sh', ['-c', 'echo fatal: no space left on device >&2; exit 128'], args[2]);
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: FAULT });
  };
}

watch(fs, 'renameSync', (_from, to) => to.includes('vector-workbench/runs-'));
watch(fs.promises, 'rm', path => path.includes('worktrees'));
watch(
  programs,
  'spawn',
  (_program, args, { env }) =>
    args.some(word => CHANGES.test(word)) && (!env.GIT_INDEX_FILE || args.includes('checkout-index')),
);
process.on('exit', () => fs.writeSync(2, `\n${steps} steps\n`));
