import { definePlugin } from '../../src/api';
import { Chat } from '../chat/contract';
import { Guidance } from '../guidance/contract';
import { Merges } from '../resolve/contract';
import { RunRecords } from '../run-records/contract';
import { Validation } from '../validation/contract';
import { handleCommands, outcomeOf } from './actions/cli';
import { handleTools, toolTask } from './actions/mcp';
import { buttonsSection, startSection } from './buttons';
import { worktreeClaims } from './claim';
import { BoardCards, DescribeCreated, Tasks } from './contract';
import { detailsSection, partsSection, relationsSection } from './details';
import { MERGE_RULES } from './format/merge';
import { GUIDE } from './guide';
import { cardsOf } from './model/cards';
import { REPORT_NAMES, report } from './reports';
import { taskRule } from './rules';
import { Service, TaskService } from './service';
import type { TaskSettings } from './settings';
import { BeansCli } from './store/beans-cli';
import { CliStore } from './store/cli-store';
import { FileStore } from './store/file-store';
import { TaskFolder } from './store/folder';

export default definePlugin<TaskSettings>({
  async activate(ctx) {
    const { files, settings } = ctx;
    // Through the service, since the project may have chosen the Beans program as its store.
    const folder: TaskFolder = new TaskFolder(ctx, (id, status) => service.update(id, { status }));
    await folder.start();
    const store =
      settings.store === 'files'
        ? new FileStore(files, ctx.catalog, folder)
        : new CliStore(new BeansCli(ctx, folder), files, folder);
    const service = new TaskService(ctx, folder, store);
    ctx.provide(Service, service);
    ctx.provide(Tasks, service);
    ctx.provide(DescribeCreated, (task, surface) =>
      surface === 'mcp' ? { bean: toolTask(task, folder) } : outcomeOf('Created', task, folder),
    );
    ctx.provide(BoardCards, async () => {
      const all = { config: await folder.config(), matches: (await service.relations()).tasks };
      return cardsOf(all, await ctx.catalog.list(), await ctx.catalog.graph());
    });
    handleCommands(ctx, service);
    handleTools(ctx, service);
    // After files, so that a short id takes no link away from anything else.
    ctx.catalog.addResolver({ order: 400, resolve: target => folder.pathOfShortId(target) });
    ctx.pages.addSection(detailsSection(ctx, service));
    ctx.pages.addSection(buttonsSection(ctx, service));
    ctx.pages.addSection(relationsSection(service));
    ctx.pages.addSection(startSection(ctx, service));
    ctx.pages.addSection(partsSection(ctx));

    const records = ctx.useOptional(RunRecords);
    if (records) ctx.own(records.addClaims(() => worktreeClaims(ctx)));
    const validation = ctx.useOptional(Validation);
    if (validation) ctx.own(validation.addRule(taskRule(ctx, folder)));
    const globs = async (): Promise<string[]> => [`${(await folder.config()).folder}/**/*.md`];
    const merging = ctx.useOptional(Merges)?.addFormat({ ...MERGE_RULES, globs });
    if (merging) ctx.own(merging);
    const guidance = ctx.useOptional(Guidance);
    if (guidance) ctx.own(guidance.addTopic({ ...GUIDE, isUsed: () => folder.isSetUp() }));
    const chat = ctx.useOptional(Chat);
    if (!chat) return;
    for (const name of REPORT_NAMES)
      ctx.own(chat.addCommand({ name, answer: prompt => report(ctx, service, name, prompt) }));
  },
});
