// Opens reports in headless Chromium, on a desktop, a phone and paper: node open-report.js FILE...
// It prints each fault, and leaves FILE.desktop.png, FILE.phone.png and FILE.pdf to look at.
import { pathToFileURL } from 'node:url';
import { faultsOfLayout, launch, SCREENS } from './browser.js';

const browser = await launch();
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
