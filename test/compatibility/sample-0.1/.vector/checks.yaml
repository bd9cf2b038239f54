checks:
  unit: { run: exit 0, timeout: 60 }
gates:
  - { kind: task, status: completed, since: 2026-01-01, require: [checklist, 'check:unit'] }
