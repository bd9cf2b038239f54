actions:
  create-doc: { profile: code, prompt: prompts-001-careful, input: { kind: '#{doc-type}' } }
