/** What a service's past says about its demand, and the calls with which to replay it. */
@NullMarked
package dev.joulebook.warehouse.history;

import org.jspecify.annotations.NullMarked;
