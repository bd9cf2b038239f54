label: Decisions
sections:
  accepted:
    title: Accepted
    doc-type: rfc
    statuses: [accepted]
