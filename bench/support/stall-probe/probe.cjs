const { appendFileSync } = process.getBuiltinModule('node:fs');

const TICK_MS = 2;
const BEAT_MS = 500;

// Besides the stalls it notes a tick now and then, so that silence cannot pass for a smooth run.
exports.activate = () => {
  let [last, noted] = [performance.now(), 0];
  setInterval(() => {
    const stall = performance.now() - last - TICK_MS;
    if (stall > 5 || last - noted > BEAT_MS) {
      appendFileSync(`${process.env.XDG_CONFIG_HOME}/stalls`, `${Date.now()} ${stall}\n`);
      noted = last;
    }
    last = performance.now();
  }, TICK_MS);
};
