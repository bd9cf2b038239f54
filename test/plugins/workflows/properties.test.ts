import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { programPath } from '../../support/programs';
import { PATH, isAlive, openWorkflow, statusesOf, task } from './support';
import '../../support/seeded';

/** Set it for a longer search than CI has time for. */
const RUNS = Number(process.env.VWB_PROPERTY_RUNS ?? 0);

/** Acyclic, and listed in no particular order. */
const graphs = fc
  .array(
    fc.record({
      edges: fc.array(fc.nat(), { maxLength: 2 }),
      sleep: fc.nat(40),
      fate: fc.nat(99),
      place: fc.nat(),
    }),
    {
      minLength: 4,
      maxLength: 9,
    },
  )
  .map(nodes =>
    nodes
      .map((node, n) => ({
        ...node,
        id: `t${n}`,
        dependencies: n ? node.edges.map(edge => `t${edge % n}`) : [],
      }))
      .sort((a, b) => a.place - b.place),
  );
const limits = fc.integer({ min: 1, max: 4 });
const tasksOf = nodes => nodes.map(({ id, dependencies }) => task(id, dependencies, { maxRetries: 1 }));

/** By what the agents themselves recorded. */
function expectOrder(nodes, limit, events, done = new Set()) {
  const running = new Set();
  for (const { who, type } of events) {
    if (type === 'end') {
      running.delete(who);
      done.add(who);
      continue;
    }
    expect(nodes.find(({ id }) => id === who).dependencies.filter(id => !done.has(id))).toEqual([]);
    expect(running.add(who).size).toBeLessThanOrEqual(limit);
  }
}

it('starts no task early or beyond the limit, and a failure costs only its dependents', () =>
  fc.assert(
    fc.asyncProperty(graphs, limits, async (nodes, concurrency) => {
      const fails = node => node.fate % 7 === 6;
      const plan = Object.fromEntries(
        nodes.map(node => [node.id, { sleep: node.sleep, exit: Number(fails(node)) }]),
      );
      const { run, events, starts } = await openWorkflow(tasksOf(nodes), { plan });
      const result = await run({ concurrency });
      expectOrder(nodes, concurrency, events());
      const fateOf = id => {
        const node = nodes.find(other => other.id === id);
        if (node.dependencies.some(other => fateOf(other) !== 'completed')) return 'skipped';
        return fails(node) ? 'failed' : 'completed';
      };
      expect(statusesOf(result)).toEqual(Object.fromEntries(nodes.map(({ id }) => [id, fateOf(id)])));
      for (const { id } of nodes) expect(starts(id)).toHaveLength(fateOf(id) === 'skipped' ? 0 : 1);
      expect(result.status).toBe(nodes.some(fails) ? 'failed' : 'completed');
    }),
    { numRuns: RUNS || 8, endOnFailure: true },
  ));

it('survives a kill at any point: nothing finished runs again, and no agent is left', () =>
  fc.assert(
    fc.asyncProperty(graphs, limits, fc.nat(), fc.nat(30), async (nodes, limit, point, delay) => {
      // One task hangs the first time, with a child of its own: only the runner's death can end them.
      const stuck = nodes.find(({ id }) => id === `t${nodes.length - 1}`).id;
      const plan = Object.fromEntries(
        nodes.map(({ id, sleep }) => [id, id === stuck ? { until: 'go' } : { sleep }]),
      );
      plan[stuck] = [{ ...plan[stuck], child: true }, {}];
      const { project, workflows, events, starts, resume, release } = await openWorkflow(tasksOf(nodes), {
        plan,
      });
      const args = [programPath(), 'workflow', 'run', PATH, '--concurrency', String(limit)];
      const runner = spawn(process.execPath, args, {
        cwd: project.root,
        env: { ...process.env, ...project.env },
        stdio: 'ignore',
      });
      const exited = once(runner, 'exit');
      try {
        const isTime = () => events().length > point % (2 * nodes.length) || starts(stuck).length > 0;
        await expect.poll(isTime, { interval: 5 }).toBe(true);
        await setTimeout(delay);
      } finally {
        runner.kill('SIGKILL');
        await exited;
      }
      await expect.poll(() => starts().flatMap(({ pids }) => pids.filter(isAlive))).toEqual([]);

      const [{ id, status }] = await workflows.history();
      expect(status).toBe('interrupted');
      const finished = (await workflows.state(id)).tasks
        .filter(task => task.status === 'completed')
        .map(task => task.id);
      const before = events();
      // Only an agent that held a slot at the kill can have ended without being recorded.
      expect(
        before.filter(({ type, who }) => type === 'end' && !finished.includes(who)).length,
      ).toBeLessThanOrEqual(limit);
      release('go');
      expect((await resume(id)).status).toBe('completed');
      const after = events().slice(before.length);
      expectOrder(nodes, limit, before);
      expectOrder(nodes, limit, after, new Set(finished));
      const again = after.filter(({ type }) => type === 'start').map(({ who }) => who);
      expect([...again, ...finished].sort()).toEqual(nodes.map(node => node.id).sort());
    }),
    { numRuns: RUNS || 5, endOnFailure: true },
  ));
