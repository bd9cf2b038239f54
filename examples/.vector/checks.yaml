checks:
  unit: { run: node src/loans.check.js, timeout: 60 }
gates:
  - { kind: task, status: completed, require: [checklist, threads-resolved, 'check:unit'] }
