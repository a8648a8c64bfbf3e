package dev.joulebook.model.table;

import dev.joulebook.model.event.Service;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells the settle job to compute some service-hours. It names no calls, so it can be given after
 * retention has pruned them.
 *
 * @param hours by service
 * @param hosts those with a ledger line that names one of the services
 * @param rows about how many it holds in memory
 */
public record ServiceOrder(
    long sequence,
    Map<String, List<HoursOrder.Hour>> hours,
    List<Service> services,
    Set<String> hosts,
    List<String> sumFiles,
    List<String> ledgerFiles,
    long rows)
    implements Serializable {}
