plugins:
  fence-mermaid: false
  tags: { extra: [security] }
