// Does each page's main job in Chromium: node drive-pages.js JOBS URL FOLDER [TOKEN]
// JOBS names a list below. It prints each fault, and leaves screenshots in FOLDER.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { faultsOfLayout, launch, SCREENS } from './browser.js';

const [jobs, url, folder, token] = process.argv.slice(2);
const faults = [];
const browser = await launch();
const context = await browser.newContext({ viewport: SCREENS.desktop, baseURL: url, reducedMotion: 'reduce' });
// It only ends a hang.
context.setDefaultTimeout(120_000);
await context.route((address) => address.origin !== url, (route) => {
  faults.push(`a request left for ${route.request().url()}`);
  return route.abort();
});
const page = await context.newPage();
let expected = null;
// The verbose ones are Chromium's hints on style.
page.on('console', (message) => message.type() === 'verbose' || expected?.test(message.text()) || faults.push(`${page.url()}: ${message.text()}`));
page.on('pageerror', (error) => faults.push(`${page.url()}: ${error.stack}`));

const shows = (text) => page.getByText(text).first().waitFor();
const field = (name) => page.getByLabel(name, { exact: true }).first();
const link = (name) => page.getByRole('link', { name, exact: typeof name === 'string' }).first();
const column = (place) => page.locator(`#results tbody td:nth-child(${place})`).allInnerTexts();

async function follow(name) {
  await Promise.all([page.waitForEvent('load'), link(name).click()]);
}

/** Does something to a control, and waits for the results that follow. */
async function change(action) {
  await page.evaluate(() => {
    window.settled = new Promise((done) => document.addEventListener('htmx:afterSettle', () => done(), { once: true }));
  });
  await action();
  await page.evaluate(() => window.settled);
}

async function download(name) {
  const [file] = await Promise.all([page.waitForEvent('download'), link(name).click()]);
  return readFileSync(await file.path(), 'utf8');
}

/** The page as it is, on a desktop, and then dark on a phone. */
async function look(name) {
  for (const [screen, colorScheme] of [['desktop', 'light'], ['phone', 'dark']]) {
    await page.setViewportSize(SCREENS[screen]);
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await page.screenshot({ path: `${folder}/${name}.${screen}.png`, fullPage: true });
    faults.push(...(await page.evaluate(faultsOfLayout)).map((fault) => `${name}, ${screen}: ${fault}`));
  }
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgb(18, 24, 31)');
  await page.setViewportSize(SCREENS.desktop);
  await page.emulateMedia({ colorScheme: 'light' });
}

/** A colleague who opens the address sees the same. */
async function isInAddress() {
  const results = () => page.locator('#results').evaluate((element) =>
    [...element.querySelectorAll('.answer, .figures, table')].map((part) => part.textContent));
  const before = await results();
  await page.reload();
  assert.deepEqual(await results(), before);
}

const JOBS = {
  demo: {
    async signIn() {
      expected = /status of 401/;
      await page.goto('/runs?q=birch');
      await field('Token').fill('jb_wrong');
      await page.keyboard.press('Enter');
      await shows('does not know this token');
      await look('sign-in');
      await field('Token').fill(token);
      await page.keyboard.press('Enter');
      await shows('7 of 14 runs');
    },
    async home() {
      await page.goto('/');
      await look('home');
      await page.keyboard.press('Tab');
      assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Skip to the content');
      await follow(/^14 runs/);
    },
    async runs() {
      await page.goto('/runs');
      await change(() => field('Search').fill('ALDER c0'));
      await shows('6 of 14 runs');
      await follow('Sort by Tokens a second');
      await follow('Sort by Tokens a second');
      assert.equal((await column(2))[0], 'simulated-alder-c064');
      await change(() => field('Tick simulated-alder-c064').press('Space'));
      await change(() => field('Search').fill('birch'));
      await change(() => field('Tick simulated-birch-c064').check());
      await isInAddress();
      await look('runs');
      await follow('Overlay');
      await shows('The runs, overlaid');
      await look('overlay');
      await page.goBack();
      await page.locator('.ticked').getByText('Compare').click();
      await shows('Scorecard');
    },
    async run() {
      await page.goto('/runs/simulated-birch-c064');
      const plot = page.getByRole('img', { name: 'Time to first token', exact: true });
      await plot.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await plot.boundingBox();
      await page.mouse.move(x + 0.4 * width, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + 0.5 * width, y + height / 2, { steps: 4 });
      await change(() => page.mouse.up());
      await shows('in flight, the slowest first');
      const span = ['from_s', 'to_s'].map((name) => Number(new URL(page.url()).searchParams.get(name)));
      assert.ok(span[0] > 0 && span[1] > span[0], `the span is ${span}`);
      await isInAddress();
      await look('run');
      assert.match(await download('Download the report'), /simulated-birch-c064[^]*How the run went/);
      await follow('Cost per million useful tokens');
      assert.match(await page.locator(':target').innerText(), /failed ones too/);
    },
    async curves() {
      await page.goto('/curves');
      await change(() => field('Tick simulated-alder').check());
      await change(() => field('Tick simulated-birch').check());
      await look('curve-list');
      await follow('Overlay');
      const answer = () => page.locator('.answer').innerText();
      const declared = await answer();
      const price = page.locator('[name^="price."]').first();
      const doubled = String(2 * await price.inputValue());
      await change(async () => {
        await price.fill(doubled);
        await price.press('Tab');
      });
      const dearer = await answer();
      assert.notEqual(dearer, declared);
      await change(() => page.getByRole('slider', { name: 'Each token within, ms' }).press('PageDown'));
      assert.notEqual(await answer(), dearer);
      await isInAddress();
      await look('curves');
    },
    async compare() {
      await page.goto('/compare?a=simulated-alder&b=simulated-birch');
      await shows('higher peak throughput');
      await look('compare');
      await follow('Swap A and B');
      await shows('lower peak throughput');
    },
    async services() {
      await page.goto('/services');
      await look('services');
      await follow('simulated-helpdesk');
      await Promise.all(['Hour by hour', "Production on its benchmark's curve", 'Where the money went', 'Tenants'].map(shows));
      await look('service');
      await change(() => field('From, in UTC').fill('2001-01-01'));
      await change(() => field('Until the start of').fill('2001-01-02'));
      await shows('neither calls nor hardware');
    },
    async fleet() {
      await page.goto('/fleet?month=2026-01');
      await look('fleet');
      assert.match(await download('Download CSV'), /^team,currency,[^]*simulated-research/);
      assert.match(await download('Download FOCUS'), /BilledCost[^]*simulated-research/);
      await follow('simulated-research');
      await look('team');
      for (const level of ['holder', 'host']) {
        await Promise.all([page.waitForEvent('load'), page.locator(`#by-${level} td a`).first().click()]);
        await shows('It cost');
      }
      await look('host');
    },
    async sql() {
      await page.goto('/sql');
      await follow('run_energy');
      await shows('energy_wh_low');
      expected = /status of 400/;
      await page.locator('textarea').fill('FROM rns');
      await change(() => page.keyboard.press('Control+Enter'));
      await shows('did you mean runs?');
      await page.locator('textarea').fill("SELECT '=1+1' AS formula, count(*) AS n FROM runs");
      await change(() => page.keyboard.press('Control+Enter'));
      await isInAddress();
      await look('sql');
      assert.equal(await download('Download CSV'), "formula,n\n'=1+1,14\n");
    },
    async failures() {
      expected = /status of 404|ERR_INTERNET_DISCONNECTED|htmx:(afterRequest|sendError)/;
      await page.goto('/runs/none');
      await shows('There is no run');
      await look('not-found');
      await follow('Start again');
      await context.setOffline(true);
      await field('Search').fill('alder');
      await shows('The server does not answer');
      await context.setOffline(false);
    },
    async signOut() {
      expected = /status of 401/;
      await page.getByRole('button', { name: 'Sign out' }).click();
      await field('Token').waitFor();
    },
  },

  // A nightly history with a regression, names that are markup, and a run that has yet to end.
  live: {
    async history() {
      await page.goto('/');
      await shows('A benchmark regressed on');
      await look('home-regressed');
      await follow('History');
      await Promise.all([page.waitForEvent('load'), page.locator('#results td a').first().click()]);
      await shows('engine: ');
      await look('history');
    },
    async namesStayText() {
      await page.goto('/runs?q=neil');
      await look('awkward-runs');
      await follow(/O'Neil/);
      await shows('Requests waiting in the server');
      await look('awkward-run');
      await follow('Its curve');
      await look('awkward-curve');
    },
    async inProgress() {
      await page.goto('/runs/going');
      await shows('Requests so far');
      await look('in-progress');
      const end = { type: 'run_end', run: 'going', requests: 10 };
      assert.ok((await context.request.post('/api/v1/events', { data: JSON.stringify(end) })).ok());
      await shows('How the run went');
    },
  },

  empty: {
    async everyPageSaysHowToBegin() {
      for (const path of ['', 'runs', 'curves', 'compare', 'services', 'fleet']) {
        await page.goto(`/${path}`);
        await shows('joulebook demo');
      }
      await page.goto('/');
      await look('empty');
    },
  },
};

for (const [name, job] of Object.entries(JOBS[jobs])) {
  expected = null;
  await job().catch((failure) => faults.push(`${name}, at ${page.url()}: ${failure.stack}`));
}
await browser.close();
faults.forEach((fault) => console.log(fault));
process.exit(faults.length === 0 ? 0 : 1);
