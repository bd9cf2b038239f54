mimir:
  url: https://mimir.example.org
memory:
  endpoint: https://memory.example.org
