document-types:
  rfc:
    layout: status
    code-width: 3
    statuses: [draft, accepted]
    initial-status: draft
  prompts: { layout: directory, code-width: 3 }
