checks:
  unit: { run: exit 1 }
gates:
  - { kind: task, status: completed, require: ['check:unit'] }
