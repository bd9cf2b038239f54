import { expect, it, vi } from 'vitest';
import { unattendedUi } from '../../src/hosts/process-host';

it('lets only colours, tabs and line breaks of a warning reach a terminal', () => {
  const write = vi.fn();
  const stderr = vi.spyOn(process, 'stderr', 'get').mockReturnValue({ isTTY: true, write });
  unattendedUi.notify('warning', '\x1b[31mred\x1b[0m\t\x1b[2J\x07[m\n[m');
  stderr.mockRestore();
  expect(write.mock.calls).toEqual([['warning: \x1b[31mred\x1b[0m\t\uFFFD[2J\uFFFD[m\n[m\n']]);
});
