// Debian's headless Chromium, which asks nothing of the network by itself.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const SCREENS = { desktop: { width: 1280, height: 900 }, phone: { width: 375, height: 800 } };

export const launch = () => chromium.launch({
  executablePath: process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium')).find(existsSync),
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
    '--disable-component-update', '--disable-sync'],
});

/** Runs in the page. */
export function faultsOfLayout() {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  for (const figure of document.querySelectorAll('[data-chart]')) {
    const chart = echarts.getInstanceByDom(figure.querySelector('.plot'));
    const colour = chart?.getOption().color[0];
    if (!chart?.getZr().storage.getDisplayList(true).some(({ style }) => [style.stroke, style.fill].includes(colour))) {
      faults.push(`"${figure.querySelector('h3').textContent}" is not drawn`);
    }
    chart?.dispatchAction({ type: 'showTip', seriesIndex: 0, dataIndex: 0 });
  }
  if (/\b(NaN|undefined|null|Infinity)\b/.test(document.body.innerText)) faults.push('a missing value shows as code');
  if (document.querySelector('img, b')) faults.push('a name has become markup');
  return faults;
}
