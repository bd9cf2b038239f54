label: Overview
sections:
  proposals: { title: Open proposals, doc-type: rfc, statuses: [draft, review] }
  work: { title: Open tasks, doc-type: task, statuses: [todo, in-progress, blocked] }
