Rust:
  quality-gate: prompts-001-careful
  best-practices: none
