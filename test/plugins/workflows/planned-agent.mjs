// Stands in for an agent. plan.json, in the folder given as its argument, lists for each "task" or "task qc" what to
// do on each start; the last step repeats. Starts and ends go to events.jsonl there.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const folder = process.argv[2];
const { VECTOR_TASK: task = 'pm', VECTOR_ROLE: role } = process.env;
const who = role === 'qc' ? `${task} qc` : task;
const record = event => appendFileSync(`${folder}/events.jsonl`, `${JSON.stringify({ who, ...event })}\n`);
const earlier =
  readFileSync(`${folder}/events.jsonl`, 'utf8').split(`{"who":"${who}","type":"start"`).length - 1;
const steps = [JSON.parse(readFileSync(`${folder}/plan.json`, 'utf8'))[who] ?? {}].flat();
const step = steps[earlier] ?? steps.at(-1);

const child = step.child
  ? spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { stdio: 'ignore' })
  : undefined;
child?.unref();
const pids = [process.pid, child?.pid].filter(Boolean);
record({ type: 'start', pids, cwd: process.cwd(), name: process.argv[3], prompt: readFileSync(0, 'utf8') });
if (step.shell) execSync(step.shell);
await setTimeout(step.sleep ?? 0);
while (step.until && !existsSync(`${folder}/${step.until}`) && existsSync(folder)) await setTimeout(20);
for (const [path, text] of Object.entries(step.write ?? {}))
  if (text === null) rmSync(path);
  else writeFileSync(path, text);
for (let mib = 0; mib < step.flood; mib++)
  if (!process.stdout.write('x'.repeat(2 ** 20))) await once(process.stdout, 'drain');
process.stdout.write(step.read ? readFileSync(step.read) : (step.print ?? `output of ${who}`));
process.stderr.write(step.complain ?? '');
record({ type: 'end' });
process.exitCode = step.exit ?? 0;
