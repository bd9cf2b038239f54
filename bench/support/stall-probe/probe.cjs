const { appendFileSync } = process.getBuiltinModule('node:fs');

const TICK_MS = 2;

exports.activate = () => {
  let last = performance.now();
  setInterval(() => {
    const stall = performance.now() - last - TICK_MS;
    if (stall > 5) appendFileSync(`${process.env.XDG_CONFIG_HOME}/stalls`, `${Date.now()} ${stall}\n`);
    last = performance.now();
  }, TICK_MS);
};
