document-types:
  rfc:
    layout: status
    code-width: 3
    statuses: [draft, accepted]
    initial-status: draft
