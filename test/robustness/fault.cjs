// Preloaded into the command line. At its FAULT_AT-th change to the disk, FAULT is `kill`, `pause` or an error code.
// With FAULT_LASTS, so do all later ones. A write gets half of its bytes out first.
// With FAULT_USER, the process first gives up root.
const fs = process.getBuiltinModule('node:fs');

const { FAULT, FAULT_AT, FAULT_LASTS, FAULT_USER } = process.env;
let steps = 0;

if (FAULT_USER) {
  process.setgroups([]);
  process.setgid(Number(FAULT_USER));
  process.setuid(Number(FAULT_USER));
}

function strike() {
  if (FAULT === 'kill') process.kill(process.pid, 'SIGKILL');
  throw Object.assign(new Error(`${FAULT}: no space left on device`), { code: FAULT });
}

function watch(holder, name, { dataAt, isAsync } = {}) {
  const original = holder[name];
  holder[name] = function (...args) {
    // A lock is no change to the project.
    if (/\.(lock|clear)$/.test(String(args[0]))) return original.apply(this, args);
    const isDue = ++steps === Number(FAULT_AT) || (FAULT_LASTS && steps > Number(FAULT_AT));
    if (isDue && FAULT === 'pause') {
      fs.writeSync(2, 'paused\n');
      process.kill(process.pid, 'SIGSTOP');
    }
    if (!isDue || FAULT === 'pause') return original.apply(this, args);
    const writeHalf = () =>
      dataAt === undefined ||
      original.apply(this, args.with(dataAt, args[dataAt].slice(0, args[dataAt].length / 2)));
    return isAsync ? Promise.resolve(writeHalf()).then(strike) : (writeHalf(), strike());
  };
}

if (FAULT) {
  // Removing a file needs no space.
  for (const name of ['renameSync', 'linkSync', ...(FAULT === 'kill' ? ['rmSync'] : [])]) watch(fs, name);
  watch(fs, 'writeFileSync', { dataAt: 1 });
  watch(fs.promises, 'writeFile', { dataAt: 1, isAsync: true });
  const { open } = fs.promises;
  fs.promises.open = async (...args) => {
    const handle = await open(...args);
    watch(handle, 'writeFile', { dataAt: 0, isAsync: true });
    watch(handle, 'datasync', { isAsync: true });
    return handle;
  };
  process.on('exit', () => fs.writeSync(2, `\n${steps} steps\n`));
}
