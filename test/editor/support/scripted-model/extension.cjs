// eslint-disable-next-line @typescript-eslint/no-require-imports -- only this loader provides the editor's API
const vscode = require('vscode');

const model = {
  id: 'scripted',
  name: 'Scripted',
  family: 'scripted',
  version: '1',
  maxInputTokens: 1000,
  maxOutputTokens: 1000,
  capabilities: { toolCalling: true },
  isUserSelectable: true,
  isDefault: true,
};

// Until a model is picked by hand, the chat uses the default one of this vendor.
exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider('copilot', {
    provideLanguageModelChatInformation: () => [model],
    provideLanguageModelChatResponse: () => Promise.reject(new Error('No test may call a model.')),
    provideTokenCount: async () => 1,
  });
};
