import { WorkbenchError, requireItem, type PluginContext, type TextStyle } from '../../src/api';
import { AgentLauncher } from '../agent-launcher/contract';
import { Git } from '../git/contract';
import type { Detector } from './detector';
import { diffsOf } from './diffs';
import { describe, isUnknown, type Drifted, type Reason } from './model';

/** A whole project's diffs would drown the list. `drift ID` has those of any item. */
const MAX_DIFFS = 30;
/** Beyond this many changes in all, each item lists its share and counts the rest. */
const MAX_LISTED = 50_000;

const UPDATE_PROMPT = `#{id} (#{file-path}) relies on files that have changed since it was written or last confirmed.
Compare it with the changes below, and edit it so that it is true again. Do not change the code. If the code is what is wrong, say so and stop.
When it holds, run \`vwb confirm #{id}\`.

#{changes}`;

interface Entry {
  id: string;
  kind: string;
  title: string;
  path: string;
  state: 'drifted' | 'unknown';
  because: {
    path: string;
    commit: string | null;
    change: Reason['change'];
    message: string;
    movedTo?: string;
    diff?: string;
  }[];
  /** How many files are left out of `because`. */
  more?: number;
}

function format(entries: Entry[], style: TextStyle): string {
  const paint = (line: string): string =>
    line.startsWith('+') ? style.green(line) : line.startsWith('-') ? style.red(line) : style.dim(line);
  const texts = entries.map(({ id, title, because, more }) =>
    [
      `${style.bold(id)}  ${title}`,
      ...because.flatMap(({ path, message, diff }) => [
        `  ${style.yellow(path)} ${message}`,
        ...(diff?.split('\n').map(line => `    ${paint(line)}`) ?? []),
      ]),
      ...(more ? [`  and ${more} more`] : []),
    ].join('\n'),
  );
  const hint = style.dim('"vwb drift ID" shows one item. "vwb confirm ID" records that it still holds.');
  return entries.length === 0 ? 'Nothing has drifted.' : [...texts, hint].join('\n\n');
}

export function handleActions(ctx: PluginContext, detector: Detector): void {
  const { actions, catalog } = ctx;

  async function entriesOf(drifted: Drifted[]): Promise<Entry[]> {
    const total = drifted.reduce((sum, { reasons }) => sum + reasons.length, 0);
    const share = total > MAX_LISTED && drifted.length > 1 ? Math.ceil(MAX_LISTED / drifted.length) : total;
    const diffOf = await diffsOf(
      ctx.use(Git),
      drifted.slice(0, MAX_DIFFS).flatMap(({ reasons }) => reasons.slice(0, share)),
      MAX_DIFFS,
    );
    let shown = 0;
    return drifted.map(entry => {
      const { id, kind, title, path } = entry.item;
      const because = entry.reasons.slice(0, share).map(reason => ({
        path: reason.basis.path,
        commit: reason.commit?.id ?? null,
        change: reason.change,
        message: describe(reason, shown < MAX_DIFFS ? Infinity : undefined),
        movedTo: reason.movedTo,
        diff: shown++ < MAX_DIFFS ? diffOf(reason) : undefined,
      }));
      const more = entry.reasons.length - because.length || undefined;
      return { id, kind, title, path, state: isUnknown(entry) ? 'unknown' : 'drifted', because, more };
    });
  }

  actions.handle<{ id?: string }, Entry[]>('drift.list', {
    run: async ({ id }) =>
      entriesOf(await detector.find(id === undefined ? undefined : [await requireItem(catalog, id)])),
    format,
  });

  actions.handle<{ id: string }, { id: string; files: string[] }>('drift.confirm', {
    async run({ id }) {
      const item = await requireItem(catalog, id);
      return { id: item.id, ...(await detector.confirm(item)) };
    },
    format: ({ id, files }) =>
      files.length === 0 ? `${id} has not drifted.` : `${id} is confirmed against ${files.join(', ')}.`,
  });

  actions.handle<
    { id: string; profile?: string; agent?: string },
    { id: string; agent: string; exitCode?: number }
  >('drift.update', {
    async run({ id, ...choice }, { signal, stdoutIsReserved }) {
      const launcher = ctx.useOptional(AgentLauncher);
      if (!launcher)
        throw new WorkbenchError('plugin-off', 'Asking an agent needs the plugin "agent-launcher".');
      const item = await requireItem(catalog, id);
      const [entry] = await entriesOf(await detector.find([item]));
      if (!entry)
        throw new WorkbenchError('not-drifted', `${item.id} has not drifted, so there is nothing to update.`);
      const changes = entry.because
        .map(({ path, message, diff = '' }) => `## ${path} ${message}\n\n${diff}`)
        .join('\n\n');
      const { run, ended } = await launcher.launch({
        ...choice,
        signal,
        stdoutIsReserved,
        title: `${item.id} update`,
        subject: item.key,
        prompt: { text: UPDATE_PROMPT },
        variables: { id: item.id, 'file-path': item.path, changes },
      });
      return {
        id: item.id,
        agent: run.agent,
        exitCode: ctx.project.host === 'editor' ? undefined : await ended,
      };
    },
    format: () => '',
    exitCode: ({ exitCode }) => (exitCode === 0 ? 0 : 1),
  });
}
