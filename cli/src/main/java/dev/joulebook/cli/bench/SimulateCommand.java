package dev.joulebook.cli.bench;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.cli.terminal.UntilStopped;
import dev.joulebook.ingest.simulation.BatchingEngine;
import dev.joulebook.ingest.simulation.SimulatedFault;
import dev.joulebook.ingest.simulation.SimulatedServer;
import dev.joulebook.model.BadInputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "simulate",
    description =
        "Serve the demo's model over HTTP, with a DCGM-style meter, to try bench and collect without a GPU.")
public final class SimulateCommand implements Callable<Integer> {
  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port on loopback (default: 8000; 0 for any).")
  int port = 8000;

  @Option(
      names = "--stack",
      paramLabel = "NAME",
      description = "alder, or the faster birch (the default).")
  String stack = "birch";

  @Option(
      names = "--fault",
      paramLabel = "KIND=SHARE",
      split = ",",
      description =
          "Fail a share of requests: http-error, stream-error, truncate, empty or stall. A POST of the same to /faults switches them.")
  List<String> faults = new ArrayList<>();

  @Mixin CommonOptions common;

  @Override
  public Integer call() throws IOException {
    if (port < 0 || port > 65_535) {
      throw new BadInputException("--port must be from 0 to 65535");
    }
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    try (StatusLine status = common.status();
        SimulatedServer server =
            new SimulatedServer(
                address, loop -> new BatchingEngine(loop, stack), SimulatedFault.rates(faults))) {
      String url = "http://127.0.0.1:" + server.port();
      status.note(
          "simulating; try: joulebook bench --url %1$s --model %2$s --dcgm %1$s --concurrency 1,16,64 --duration 30"
              .formatted(url, SimulatedServer.MODEL));
      UntilStopped.run(() -> new CountDownLatch(1).await());
    }
    return 0;
  }
}
