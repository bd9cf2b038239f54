import axe from 'axe-core';

/** What axe-core objects to in a webview, as `rule: element`. */
export async function accessibilityFaults(webview): Promise<string[]> {
  const frame = await (await webview.locator('body').elementHandle()).ownerFrame();
  await frame.evaluate(`${axe.source}; undefined`);
  const { violations } = await frame.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
