// eslint-disable-next-line @typescript-eslint/no-require-imports -- only this loader provides the editor's API
const vscode = require('vscode');

const model = {
  id: 'scripted',
  name: 'Scripted',
  family: 'scripted',
  version: '1',
  maxInputTokens: 20000,
  maxOutputTokens: 1000,
  capabilities: { toolCalling: true },
  isUserSelectable: true,
  isDefault: true,
};

const textOf = ({ content }) =>
  content.map(part => part.value ?? (part.content ? textOf(part) : '')).join('');

/** Reads the first item that it was given, then says what it was told, in two pieces with a pause for the file `go`. */
async function respond({ id }, messages, { tools = [] }, progress) {
  const texts = messages.map(textOf);
  const cited = /^## \[\[(.+?)\]\]/m.exec(texts.findLast(text => text.includes('## Question')) ?? '')?.[1];
  if (!cited) throw new Error('The script has no answer to this.');
  if (tools.length > 0 && texts.at(-1).includes('## Question'))
    return progress.report(new vscode.LanguageModelToolCallPart('1', 'read_item', { id: cited }));
  progress.report(new vscode.LanguageModelTextPart(`The model ${id} got ${messages.length} messages.\n\n`));
  const go = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'go');
  while (!(await vscode.workspace.fs.stat(go).then(Boolean, () => false)))
    await new Promise(resolve => setTimeout(resolve, 50));
  const title = /^title: (.*)/m.exec(texts.at(-1))?.[1];
  progress.report(new vscode.LanguageModelTextPart(`It read that [[${cited}]] is about: ${title}.`));
}

// Until a model is picked by hand, the chat uses the default one of this vendor.
exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider('copilot', {
    provideLanguageModelChatInformation: () => [
      model,
      { ...model, id: 'second', name: 'Second', family: 'second', isDefault: false },
    ],
    provideLanguageModelChatResponse: respond,
    provideTokenCount: async () => 1,
  });
};
