doc-type:
  template: guide-001-start-here
  prompt-template: prompts-003-write-document
  prompt: prompts-003-write-document
  create-document-type-form: form-001-new-document
document-types:
  guide:
    description: How things work here.
    layout: directory
    code-width: 3
    prompt: prompts-003-write-document
    create-document-form: form-001-new-document
  rfc:
    description: Decisions, and the reasons for them.
    layout: status
    code-width: 3
    statuses: [draft, accepted, superseded]
    initial-status: draft
    prompt: prompts-003-write-document
    create-document-form: form-001-new-document
  task:
    description: Work for an agent, in phases.
    layout: status
    code-width: 3
    statuses: [todo, in-progress, done]
    initial-status: todo
    prompt: prompts-003-write-document
    create-document-form: form-001-new-document
  prompts:
    description: What the buttons tell an agent.
    layout: category
    code-width: 3
    prompt: prompts-003-write-document
    create-document-form: form-001-new-document
  form:
    description: Pages that collect input for an agent.
    layout: directory
    code-width: 3
    prompt: prompts-003-write-document
    create-document-form: form-001-new-document
