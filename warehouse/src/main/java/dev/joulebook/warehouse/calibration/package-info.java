/** Fits the energy of each kind of token to a service's minutes, or to benchmark runs. */
@NullMarked
package dev.joulebook.warehouse.calibration;

import org.jspecify.annotations.NullMarked;
