instructions-dir: '${system-temp}/vector/instructions'
agents:
  echo: { command: "echo '<instruction>'", headless: echo Thin }
  slow: { command: "echo '<instruction>'", headless: sleep 60 }
profiles:
  code: [echo]
  create-doc: [echo]
