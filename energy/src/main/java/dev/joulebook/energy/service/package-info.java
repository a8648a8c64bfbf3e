/** Production traffic: from spans to calls, to a service's hours and its tenants' shares. */
@NullMarked
package dev.joulebook.energy.service;

import org.jspecify.annotations.NullMarked;
