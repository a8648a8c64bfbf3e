-- DuckDB has no Student's t, so it is put together from its gamma function. GateTest holds it to printed tables.
CREATE OR REPLACE TEMP MACRO _t_scale(freedom) AS exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(pi());

-- The integral of a power of the sine over `width` up to `edge`, by Gauss's two-point rule on 32 panels.
CREATE OR REPLACE TEMP MACRO _sine_area(exponent, edge, width) AS width / 64 * list_sum([
  pow(sin(edge - width / 32 * (node // 2 + 0.5 + (node % 2 - 0.5) / sqrt(3))), exponent) FOR node IN range(64)]);

-- The chance of a value above t, for t from 0 and any degrees of freedom from 1. It is good to three digits.
CREATE OR REPLACE TEMP MACRO _t_tail(t, freedom) AS _t_scale(freedom)
  * _sine_area(freedom - 1, atan2(sqrt(freedom), t), least(atan2(sqrt(freedom), t), 6 / sqrt(freedom)));

CREATE OR REPLACE TEMP MACRO _t_step(t, above, chance, freedom) AS t * pow(above / chance,
  above / (t * _t_scale(freedom) / sqrt(freedom) * pow(1 + t * t / freedom, -(freedom + 1) / 2)));

-- The value that is exceeded with this chance, by Newton's method on the logarithms.
CREATE OR REPLACE TEMP MACRO _t_beyond(chance, freedom) AS list_reduce([1, 2, 3, 4]::DOUBLE[],
  lambda guess, turn: _t_step(guess, _t_tail(guess, freedom), chance, freedom), sqrt(-2 * ln(chance)));

-- The degrees of freedom of a sum of two variances, after Welch and Satterthwaite.
CREATE OR REPLACE TEMP MACRO _welch(one, one_freedom, other, other_freedom) AS
coalesce((one + other) ** 2 / nullif(one ** 2 / one_freedom + other ** 2 / other_freedom, 0), one_freedom);

-- The standard deviation of a series, from the sizes of its steps, so that its level may shift. Where there are
-- enough steps to tell, those over six times the median are shifts or outliers, and are left out.
CREATE OR REPLACE TEMP MACRO _step_noise(steps) AS [
  sqrt(list_avg([step * step FOR step IN steps IF step <= bound]) / 2)
  FOR bound IN [if(length(steps) < 5, list_max(steps), 6 * list_median(steps))]][1];
