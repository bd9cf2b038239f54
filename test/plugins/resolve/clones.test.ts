// Three clones edit through the product's own actions, and merge each other in any order.
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openLoop, task, taskPath } from '../../support/loop';
import { openProject } from '../../support/project';

const TASKS = ['a', 'b'];
const MEMORY = '.vector/memory/lesson.md';
const BOXES = 6;
const EDITS = ['tag', 'untag', 'field', 'tick', 'note', 'thread', 'reply', 'resolve', 'concept', 'memory'];

const { VWB_FUZZ_SEED: seed, VWB_FUZZ_SECONDS: seconds } = process.env;
const BUDGET = seconds
  ? { seed: Number(seed), numRuns: 1e6, interruptAfterTimeLimit: 1000 * Number(seconds) }
  : { seed: 1, numRuns: 2 };

const clone = fc.nat(2);
const step = fc.record({
  who: clone,
  what: fc.constantFrom(...EDITS, 'pull', 'pull', 'pull'),
  pick: fc.nat(59),
});

async function openClones() {
  const boxes = Array.from({ length: BOXES }, (_, box) => `- [ ] Box ${box}`).join('\n');
  const first = await openLoop({
    ...Object.assign({}, ...TASKS.map(id => task(id, boxes, { more: 'tags: [old0, old1]\n' }))),
    [MEMORY]: '---\ntype: insight\nconcepts: [old]\n---\n\nA lesson.\n',
  });
  first.git('branch', 'work');
  const projects = [first.project, await openProject(), await openProject()];
  for (const { root } of projects.slice(1)) {
    first.git('clone', '-q', '-c', 'user.name=Other', '-c', 'user.email=other@example.org', '.', root);
    first.git('-C', root, 'branch', 'work');
  }
  for (const project of projects) await project.workbench.refresh();
  return projects.map(project => ({ project, git: (...args) => first.git('-C', project.root, ...args) }));
}

it(
  'loses nothing, and leaves no conflict, when three clones edit tasks, reviews and memories',
  { timeout: 1000 * (120 + Number(seconds ?? 0)) },
  async () => {
    let resolved = 0;
    vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 40 }), async steps => {
        const clones = await openClones();
        const tasks = TASKS.map(() => ({
          tags: new Set(['old0', 'old1']),
          ticks: new Set(),
          notes: [],
          fields: {},
        }));
        const [comments, closed, concepts, memories] = [[], new Set(), ['old'], ['A lesson.']];

        async function pull(who, from) {
          const { project, git } = clones[who];
          const { status } = spawnSync(
            'git',
            ['pull', '-q', '--no-rebase', '--no-edit', clones[from].project.root, 'main'],
            { cwd: project.root },
          );
          await project.workbench.refresh();
          if (status === 0) return;
          const result = await project.run('resolve');
          expect(result.left, git('diff')).toEqual([]);
          resolved += result.resolved.length;
          git('commit', '-q', '--no-edit');
          await project.workbench.refresh();
        }

        for (const [count, { who, what, pick }] of steps.entries()) {
          if (what === 'pull') {
            await pull(who, (who + 1 + (pick % 2)) % 3);
            continue;
          }
          // So that each edit has an `updated_at` of its own.
          vi.setSystemTime(Date.now() + 1000);
          const { project, git } = clones[who];
          const [word, id, expected] = [`word${count}x`, TASKS[pick % 2], tasks[pick % 2]];
          const update = input => project.run('task.update', { id: `shop-${id}`, ...input });
          const change = (path, edit) => project.write({ [path]: edit(project.read(path)) });
          if (what === 'tag') await update({ tag: [word] }).then(() => expected.tags.add(word));
          if (what === 'untag')
            await update({ removeTag: [`old${who % 2}`] }).then(() => expected.tags.delete(`old${who % 2}`));
          if (what === 'note') await update({ bodyAppend: word }).then(() => expected.notes.push(word));
          if (what === 'field') {
            // Each clone has a field of its own, since two values for one are a true conflict.
            const fields = [
              { title: word },
              { priority: ['high', 'low', 'critical'][pick % 3] },
              { status: ['in-progress', 'draft', 'completed'][pick % 3] },
            ][who];
            await update(fields).then(() => Object.assign(expected.fields, fields));
          }
          if (what === 'tick') {
            const box = (pick >> 1) % BOXES;
            await change(taskPath(id), text => text.replace(`[ ] Box ${box}`, `[x] Box ${box}`));
            expected.ticks.add(box);
          }
          if (what === 'memory')
            await project.run('memory.remember', { content: word }).then(() => memories.push(word));
          if (what === 'concept')
            await change(MEMORY, text => text.replace('concepts: [', `concepts: [${word}, `)).then(() =>
              concepts.push(word),
            );
          if (['thread', 'reply', 'resolve'].includes(what)) {
            const review = await project.run('review.create', { source: 'work', target: 'main' });
            const { threads } = await project.run('review.show', { id: review.id });
            const thread = what === 'thread' ? undefined : threads[pick % threads.length]?.id;
            if (!thread) await project.run('review.comment', { id: review.id, place: '.', body: word });
            else if (what === 'reply')
              await project.run('review.reply', { id: review.id, thread, body: word });
            else
              await project.run('review.resolve', { id: review.id, thread }).then(() => closed.add(thread));
            const question = thread ? threads.find(({ id }) => id === thread).comments[0].body : word;
            if (!thread || what === 'reply') comments.push(`${word} on ${question}`);
          }
          git('add', '-A');
          git('commit', '-q', '--allow-empty', '-m', what);
        }
        await pull(0, 1);
        await pull(0, 2);

        const { project } = clones[0];
        for (const [index, { tags, ticks, notes, fields }] of tasks.entries()) {
          const merged = await project.run('task.show', { ids: [`shop-${TASKS[index]}`] });
          expect(merged).toMatchObject(fields);
          expect(new Set(merged.tags)).toEqual(tags);
          expect(new Set(merged.body.match(/(?<=\[x\] Box )\d/g)?.map(Number))).toEqual(ticks);
          expect(merged.body.match(/Box/g)).toHaveLength(BOXES);
          expect((merged.body.match(/word\d+x/g) ?? []).sort()).toEqual(notes.sort());
        }
        const { threads } =
          comments.length > 0 ? await project.run('review.show', { id: 'work_main' }) : { threads: [] };
        expect(
          threads
            .flatMap(thread => thread.comments.map(({ body }) => `${body} on ${thread.comments[0].body}`))
            .sort(),
        ).toEqual(comments.sort());
        expect(new Set(threads.map(({ seq }) => seq)).size).toBe(threads.length);
        expect(new Set(threads.filter(({ state }) => state === 'resolved').map(({ id }) => id))).toEqual(
          closed,
        );
        const lessons = await project.run('memory.list');
        expect(lessons.map(({ content }) => content).sort()).toEqual(memories.sort());
        expect(lessons.find(({ id }) => id === 'lesson').concepts.sort()).toEqual(concepts.sort());
      }),
      { ...BUDGET, endOnFailure: true },
    );
    expect(resolved).toBeGreaterThan(0);
  },
);
