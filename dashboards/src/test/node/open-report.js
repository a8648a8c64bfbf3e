// Opens reports in headless Chromium, on a desktop, a phone and paper: node open-report.js FILE...
// It prints each fault, and leaves FILE.desktop.png, FILE.phone.png and FILE.pdf to look at.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const SCREENS = { desktop: { width: 1200, height: 900 }, phone: { width: 375, height: 800 } };

/** Runs in the page. */
function faultsOfLayout() {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  for (const figure of document.querySelectorAll('[data-chart]')) {
    const title = figure.querySelector('h3').textContent;
    const chart = echarts.getInstanceByDom(figure.querySelector('.plot'));
    const colour = chart?.getOption().color[0];
    if (!figure.querySelector(`svg [stroke="${colour}"], svg [fill="${colour}"]`)) faults.push(`"${title}" is not drawn`);
    chart?.dispatchAction({ type: 'showTip', seriesIndex: 0, dataIndex: 0 });
  }
  if (/\b(NaN|undefined|null|Infinity)\b/.test(document.body.innerText)) faults.push('a missing value shows as code');
  if (document.querySelector('img, b')) faults.push('a name has become markup');
  return faults;
}

const browser = await chromium.launch({
  executablePath: process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium')).find(existsSync),
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
    '--disable-component-update', '--disable-sync'],
});
const faults = [];
try {
  for (const file of process.argv.slice(2)) {
    for (const [screen, viewport] of Object.entries(SCREENS)) {
      const fault = (text) => faults.push(`${file}, ${screen}: ${text}`);
      const url = pathToFileURL(file).href;
      const page = await browser.newPage({ viewport, offline: true });
      page.on('console', (message) => fault(message.text()));
      page.on('pageerror', (error) => fault(error.message));
      page.on('request', (request) => request.url() === url || request.url().startsWith('data:') || fault(`asks for ${request.url()}`));
      await page.goto(url);
      await page.screenshot({ path: `${file}.${screen}.png`, fullPage: true });
      if (screen === 'desktop') await page.pdf({ path: `${file}.pdf`, format: 'A4', preferCSSPageSize: true });
      (await page.evaluate(faultsOfLayout)).forEach(fault);
      await page.close();
    }
  }
} finally {
  await browser.close();
}
faults.forEach((fault) => console.log(fault));
process.exit(faults.length === 0 ? 0 : 1);
