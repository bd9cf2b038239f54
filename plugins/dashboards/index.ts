import { concatMap, debounceTime, filter, merge, startWith } from 'rxjs';
import { definePlugin, messageOf, touches, type PluginContext } from '../../src/api';
import { DocumentSidebar, Documents, TYPES_PATH, type SidebarRow } from '../documents/contract';
import { Validation } from '../validation/contract';
import { Dashboards } from './contract';
import { FOLDER, isDashboard, parseDashboard, problemsOf, unreadable, type Dashboard } from './dashboard';
import { viewer } from './viewer';

const SETTLE_MS = 100;

async function readAll(ctx: PluginContext): Promise<Dashboard[]> {
  const config = await ctx.use(Documents).config();
  const paths = (await ctx.files.children(FOLDER))
    .flatMap(({ name, kind }) => (kind === 'file' ? `${FOLDER}/${name}` : []))
    .filter(isDashboard);
  return Promise.all(
    paths.map(path =>
      ctx.files.read(path).then(
        text => parseDashboard(path, text, config, ctx),
        error => unreadable(path, error),
      ),
    ),
  );
}

function rowOf({ ui }: PluginContext, dashboard: Dashboard): SidebarRow {
  const { path, label } = dashboard;
  const problems = problemsOf(dashboard);
  return {
    id: path,
    label,
    icon: 'dashboard',
    tooltip: [path, ...problems.map(({ message }) => message)].join('\n'),
    ...(problems.length > 0 && {
      color: 'list.warningForeground',
      description: problems.length === 1 ? '1 problem' : `${problems.length} problems`,
    }),
    open: () => ui.openPage(path, { preserveFocus: true }),
  };
}

export default definePlugin({
  activate(ctx) {
    const check = async () => (await readAll(ctx)).flatMap(problemsOf);
    ctx.provide(Dashboards, () => readAll(ctx));
    ctx.pages.addSection(viewer(ctx));
    const validation = ctx.useOptional(Validation);
    if (validation) ctx.own(validation.addRule({ id: 'dashboards', check }));
    if (ctx.project.host !== 'editor') return;

    const changed$ = merge(
      ctx.events.files$.pipe(filter(change => touches(change, FOLDER))),
      ctx.events.config$.pipe(filter(path => path === TYPES_PATH)),
    ).pipe(debounceTime(SETTLE_MS));
    const rows = async () => (await readAll(ctx).catch(() => [])).map(dashboard => rowOf(ctx, dashboard));
    ctx.own(ctx.use(DocumentSidebar).addRoots({ rows, changed$ }));
    const report = () =>
      check().then(
        problems => ctx.problems.set('dashboards', problems),
        error => ctx.log.warn(messageOf(error)),
      );
    ctx.own(changed$.pipe(startWith(undefined), concatMap(report)).subscribe(() => ctx.pages.refresh()));
  },
});
