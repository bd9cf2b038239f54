import { auditTime, startWith, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { definePlugin } from '../../../src/api';
import { Views } from '../../views/contract';
import { describeFound, foundItems } from '../contract';
import { foundRows } from '../rows';

const SETTLE_MS = 300;

export default definePlugin({
  activate(ctx) {
    const { catalog } = ctx;
    for (const view of ['vectorWorkbench.found', 'vectorWorkbench.notes'])
      ctx.own(ctx.use(Views).addTree({ view, title: 'Specs and Notes', rows: () => foundRows(catalog) }));
    const items$ = ctx.events.items$.pipe(
      startWith(undefined),
      auditTime(SETTLE_MS),
      switchMap(() => foundItems(catalog).catch(() => [])),
    );
    ctx.own(
      items$.subscribe(items => {
        const present = new Set(items.map(({ kind }) => kind));
        const kinds = catalog.kinds().map(kind => [`kind.${kind}`, present.has(kind)] as const);
        for (const [key, value] of [
          ...Object.entries({ tools: Boolean(describeFound(catalog, items)), notes: items.length > 0 }),
          ...kinds,
        ])
          void vscode.commands.executeCommand('setContext', `vectorWorkbench.found.${key}`, value);
      }),
    );
  },
});
