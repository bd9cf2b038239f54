instructions-dir: '${system-temp}/vector/instructions'
agents:
  # A script, not a model: it fetches its instruction over MCP and prints it.
  demo-agent:
    command: node agents/demo-agent.mjs '<instruction>'
    headless: node agents/demo-worker.mjs
  # To use a real agent, add it here and to the profiles:
  # claude:
  #   command: claude '<instruction>'
profiles:
  code: [demo-agent]
  create-doc: [demo-agent]
