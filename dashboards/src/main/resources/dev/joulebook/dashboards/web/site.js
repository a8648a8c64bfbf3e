// What the pages add to report.js: sliders, dragging over a timeline, and the states of loading and failure.
'use strict';

const state = document.getElementById('state');
const trouble = document.getElementById('trouble');
const setLoading = (loading) => {
  document.body.classList.toggle('loading', loading);
  document.getElementById('results')?.setAttribute('aria-busy', loading);
};

document.body.classList.add('scripted');

// A slider moves through its steps, and the number beside it is what the form sends.
for (const slider of document.querySelectorAll('[data-steps]')) {
  const steps = slider.dataset.steps.split(' ').map(Number);
  const number = slider.parentElement.querySelector('[type=number]');
  const follow = () => {
    const next = steps.findIndex((step) => step >= number.valueAsNumber);
    slider.value = number.value === '' ? steps.length / 2 : next < 0 ? steps.length - 1 : next;
    slider.classList.toggle('unset', number.value === '');
    slider.ariaValueText = number.value || number.placeholder;
  };
  follow();
  number.addEventListener('input', follow);
  slider.addEventListener('input', () => {
    number.value = steps[slider.value];
    follow();
  });
}

// Any other choice than a tick makes another list, which starts at its first page.
for (const type of ['input', 'change']) {
  state?.addEventListener(type, (event) => {
    if (event.target.type === 'search' && type === 'change') event.stopImmediatePropagation();
    else if (event.target.type !== 'checkbox') state.querySelector('[name=page]')?.remove();
    if (event.target.type === 'search' && type === 'input') htmx.trigger(state, 'typed');
  }, { capture: true });
}
state?.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) state.requestSubmit();
});

/** The span that the requests are listed for, on every timeline. */
function showSpan() {
  const span = ['from_s', 'to_s'].map((id) => document.getElementById(id)?.valueAsNumber);
  const areas = span.every(Number.isFinite) ? [{ brushType: 'lineX', xAxisIndex: 0, coordRange: span }] : [];
  for (const { plot } of drawn.values()) {
    if (plot.brushable) plot.dispatchAction({ type: 'brush', areas, escapeConnect: true });
  }
}

function allowDragging() {
  // On a touch screen, a drag must scroll.
  if (!document.getElementById('from_s') || matchMedia('(pointer: coarse)').matches) return;
  for (const { plot } of drawn.values()) {
    if (plot.group !== 'timeline' || plot.brushable) continue;
    plot.brushable = true;
    plot.setOption({
      toolbox: { show: false },
      brush: { xAxisIndex: 0, seriesIndex: [], transformable: false, brushStyle: { color: FRONTIER, borderWidth: 0 } },
    });
    plot.dispatchAction({ type: 'takeGlobalCursor', key: 'brush', brushOption: { brushType: 'lineX' } });
    plot.on('brushEnd', ({ areas }) => {
      const [from, to] = (areas[0]?.coordRange ?? []).map((second) => Math.max(0, second).toFixed(2));
      if (from === undefined || from === document.getElementById('from_s').dataset.dragged) return;
      Object.assign(document.getElementById('from_s'), { value: Number(from) }).dataset.dragged = from;
      document.getElementById('to_s').value = Number(to);
      state.addEventListener('htmx:afterSettle', () => document.getElementById('requests')?.scrollIntoView({ behavior: 'smooth' }), { once: true });
      state.requestSubmit();
    });
  }
  showSpan();
}
allowDragging();
document.addEventListener('charts-drawn', allowDragging);

document.addEventListener('htmx:beforeRequest', ({ detail }) => detail.elt === state && setLoading(true));
document.addEventListener('htmx:afterRequest', ({ detail }) => detail.xhr.status > 0 && setLoading(false));
document.addEventListener('htmx:afterSwap', () => {
  trouble.hidden = true;
  setLoading(false);
  drawCharts();
});
document.addEventListener('htmx:sendError', () => {
  setLoading(false);
  trouble.textContent = 'The server does not answer, so this page may be out of date. Check that serve is running, and reload.';
  trouble.hidden = false;
});
document.addEventListener('htmx:beforeSwap', ({ detail }) => {
  // Such as a proxy's own error page, which has nothing to swap in.
  if (!detail.serverResponse.includes('id="results"')) {
    detail.shouldSwap = false;
    trouble.textContent = `The server answered with status ${detail.xhr.status}, so this page is out of date. Reload it, or shorten what you asked.`;
    trouble.hidden = false;
  }
});

// A link may take a moment too.
document.addEventListener('click', (event) => {
  const link = event.target.closest('a[href^="/"]');
  if (link && !link.search.includes('download=') && !(event.ctrlKey || event.metaKey || event.shiftKey)) setLoading(true);
});
addEventListener('pageshow', () => setLoading(false));
