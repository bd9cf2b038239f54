import { definePlugin, isOpenTask } from '../../src/api';
import { CodeLenses, type Lens } from '../codelens/contract';
import { RUN_KIND, describeRun, isOpen, type Run } from '../run-records/contract';
import { Runs } from '../runs/contract';

export default definePlugin({
  activate(ctx) {
    const { catalog, actions } = ctx;
    const [lenses, runs] = [ctx.useOptional(CodeLenses), ctx.useOptional(Runs)];
    if (!lenses || !runs) return;
    const startLens = (key: string, line: number): Lens => ({
      line,
      title: 'Start',
      tooltip: 'An agent works on this task on a branch of its own, for you to review and merge',
      run: () => actions.run('run.start', { item: key }),
    });
    const runLens = (run: Run, line: number): Lens => ({
      line,
      title: describeRun(run),
      tooltip: `Open ${run.id}`,
      async run() {
        for (const item of await catalog.find(`${RUN_KIND}:${run.id}`)) await catalog.open(item);
      },
    });
    ctx.own(
      lenses.addSource({
        changed$: runs.changed$,
        async lenses({ path, text }) {
          // From the text in the editor, whose lines may have moved since it was saved.
          const tasks = (await catalog.parse(path, text)).filter(isOpenTask);
          const open = tasks.length > 0 ? runs.list().filter(isOpen) : [];
          return tasks.flatMap(({ key, line }) => {
            const own = open.filter(({ subject }) => subject === key);
            return own.length > 0 ? own.map(run => runLens(run, line)) : [startLens(key, line)];
          });
        },
      }),
    );
  },
});
