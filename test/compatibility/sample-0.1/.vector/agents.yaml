instructions-dir: '${system-temp}/vector/instructions'
agents:
  echo: { command: "echo '<instruction>'", headless: echo Planned }
profiles:
  code: [echo]
