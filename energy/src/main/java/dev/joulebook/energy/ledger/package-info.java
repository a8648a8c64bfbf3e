/** The division of each host-minute among its holders, and what each part costs. */
@NullMarked
package dev.joulebook.energy.ledger;

import org.jspecify.annotations.NullMarked;
