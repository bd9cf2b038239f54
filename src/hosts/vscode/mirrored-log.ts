import * as vscode from 'vscode';
import type { Log, Project } from '../../api';
import { appendToLog } from '../../api/log-file';

/** Writes to the channel, and to the project's log file whatever the channel's level lets through. */
export function mirroredLog(channel: vscode.LogOutputChannel, project: Project): Log {
  const at = (name: keyof Log, level: vscode.LogLevel) => (message: string) => {
    channel[name](message);
    if (channel.logLevel !== vscode.LogLevel.Off && channel.logLevel <= level)
      appendToLog(project, name, message);
  };
  const { Debug, Info, Warning, Error } = vscode.LogLevel;
  return {
    debug: at('debug', Debug),
    info: at('info', Info),
    warn: at('warn', Warning),
    error: at('error', Error),
  };
}
