plugins:
  tasks: { cliPath: ./no-beans }
