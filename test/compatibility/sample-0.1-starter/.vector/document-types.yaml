# Each type keeps its documents in doc/<type>/: in a folder per status, a folder per category, or directly.
doc-type:
  template: template-00004-document
  prompt-template: template-00005-prompt
  prompt: prompts-00001-create-doc-type
  create-document-type-form: form-00002-create-document-type
  prompt-validate-fix: prompts-00007-repair-documents
document-types:
  project:
    description: What this project is, and how it works.
    tags:
      - overview
    layout: directory
    code-width: 5
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  rfc:
    description: A proposal, and the decision on it.
    tags:
      - decision
    layout: status
    template: template-00008-rfc
    code-width: 5
    statuses:
      - draft
      - review
      - accepted
      - rejected
      - implemented
    initial-status: draft
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  task:
    description: A piece of work, in phases that an agent can take on.
    tags:
      - work
    layout: status
    template: template-00007-task
    code-width: 5
    statuses:
      - todo
      - in-progress
      - blocked
      - done
      - cancelled
    initial-status: todo
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  spec:
    description: How a part of the system must behave.
    tags:
      - reference
    layout: category
    code-width: 5
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  ai-rule:
    description: A standing rule for agents.
    tags:
      - agents
    layout: status
    code-width: 5
    statuses:
      - active
      - retired
    initial-status: active
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  prompts:
    description: What a button or a tool tells an agent.
    tags:
      - agents
    layout: category
    code-width: 5
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  form:
    description: Questions whose answers go to an agent.
    tags:
      - agents
    layout: directory
    code-width: 5
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  template:
    description: What a new document starts as.
    tags:
      - authoring
    layout: category
    code-width: 5
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
  memo:
    layout: status
    code-width: 5
    statuses:
      - open
      - closed
    initial-status: open
    template: template-00009-memo
    prompt: prompts-00002-create-doc
    create-document-form: form-00001-create-document
