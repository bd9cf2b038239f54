import { concatMap, distinctUntilChanged, from, startWith, switchMap, EMPTY, auditTime } from 'rxjs';
import { Editor, definePlugin, messageOf } from '../../../src/api';
import { MEMORY_KIND } from '../contract';
import { TheService } from '../service';
import type { MemorySettings } from '../store';
import { COMMANDS } from './commands';
import type { Session } from './session';
import { setting, settingChanged$ } from './settings';
import { TerminalWatch } from './terminal';

export default definePlugin<MemorySettings>({
  activate(ctx) {
    const service = ctx.use(TheService);
    const editor = ctx.use(Editor);
    let loading: Promise<Session> | undefined;
    const session = (): Promise<Session> =>
      (loading ??= import('./session').then(({ Session }) => new Session(ctx, terminal)));
    // A project's first memory is often that of a failed command.
    const terminal = new TerminalWatch(ctx, async id => (await session()).detail.open(id));
    ctx.own(terminal.follow().subscribe());
    service.prepareDaemon = async daemon => (await import('./daemon')).prepareDaemon(ctx, daemon);

    for (const name of COMMANDS)
      ctx.own(
        editor.command(`memory.${name}`, async (argument: unknown) =>
          (await session()).commands[name](argument),
        ),
      );
    ctx.own(ctx.catalog.addOpener(MEMORY_KIND, async ({ id }) => (await session()).detail.open(id)));

    const readHints = (): void => {
      service.hints = {
        enabled: setting('inlineHints.enabled'),
        minSalience: setting('inlineHints.minSalience'),
      };
    };
    readHints();
    ctx.own(settingChanged$('inlineHints').subscribe(() => (readHints(), service.touch())));

    // Until the project has a memory, nothing more is loaded or shown.
    const isUsed$ = service.changed$.pipe(
      startWith(undefined),
      auditTime(0),
      concatMap(() => service.isUsed()),
      distinctUntilChanged(),
    );
    ctx.own(
      isUsed$
        .pipe(
          switchMap(isUsed => (isUsed ? from(session()).pipe(switchMap(loaded => loaded.show())) : EMPTY)),
        )
        .subscribe({ error: error => ctx.log.error(messageOf(error)) }),
    );
  },
});
