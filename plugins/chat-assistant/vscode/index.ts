import * as vscode from 'vscode';
import { definePlugin } from '../../../src/api';
import { Chat } from '../../chat/contract';
import { answer } from '../answer';
import type { Options } from '../options';

function settings(): Options {
  const section = vscode.workspace.getConfiguration('vectorWorkbench.chat');
  // The manifest gives each a default.
  const get = <Value>(key: string): Value => section.get(key) as Value;
  return {
    preamble: get('defaultPreamble'),
    model: get('model'),
    maxTools: get('maxToolCalls'),
    search: get('vectorSearch.enabled'),
    limit: get('vectorSearch.limit'),
    similarity: get('vectorSearch.minSimilarity'),
    depth: get('vectorSearch.depth'),
  };
}

export default definePlugin({
  activate(ctx) {
    ctx.own(ctx.use(Chat).addResponder((question, reply) => answer(ctx, settings(), question, reply)));
  },
});
