package dev.joulebook.ingest.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.load.Loop;
import dev.joulebook.ingest.load.NettyLoop;
import dev.joulebook.ingest.openai.HttpTransport;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.PowerSample;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An engine behind an OpenAI-compatible API, with a DCGM-style meter. A word of a prompt is a
 * token.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A client that has gone needs no answer.
public final class SimulatedServer implements AutoCloseable {
  public static final String MODEL = "simulated-70b";

  private static final int LONGEST_REQUEST = 32 << 20;
  private static final int SAMPLES_PER_SECOND = 10;

  private final NettyLoop loop = new NettyLoop();
  private final Engine engine;
  private final Random random = new Random(1);
  private final int port;
  private Map<SimulatedFault, Double> faults;
  private final Deque<Double> recentJoules = new ArrayDeque<>();

  public SimulatedServer(
      InetSocketAddress address,
      Function<Loop, Engine> engine,
      Map<SimulatedFault, Double> faults) {
    this.engine = engine.apply(loop);
    this.faults = faults;
    ChannelFuture bound =
        loop.server()
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(
                            new HttpServerCodec(),
                            new HttpServerKeepAliveHandler(),
                            new HttpObjectAggregator(LONGEST_REQUEST),
                            new Routes());
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      loop.close();
      throw new BadInputException(
          "cannot listen on %s:%d; choose another --port"
              .formatted(address.getHostString(), address.getPort()));
    }
    port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    loop.at(0, () -> sample(loop.now()));
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    loop.close();
  }

  static String error(String message) {
    return Json.write(Map.of("error", Map.of("message", message)));
  }

  static void respond(Channel channel, int status, String body) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1,
            HttpResponseStatus.valueOf(status),
            Unpooled.copiedBuffer(body, UTF_8));
    response
        .headers()
        .set("Content-Type", body.startsWith("{") ? "application/json" : "text/plain")
        .set("Content-Length", response.content().readableBytes())
        .set(HttpTransport.SIMULATED_HEADER, "true");
    channel.writeAndFlush(response);
  }

  private void complete(Channel channel, boolean chat, Tree request) {
    Fields fields = request.fields();
    SimulatedFault mishap = draw();
    if (mishap == SimulatedFault.HTTP_ERROR) {
      respond(channel, 503, error("simulated overload"));
      return;
    }
    String prompt =
        chat
            ? request.each("messages").stream()
                .map(message -> String.valueOf(message.fields().text("content")))
                .collect(joining(" "))
            : fields.required("prompt", fields::text);
    int input = 1 + (int) prompt.chars().filter(letter -> letter == ' ').count();
    Integer asked =
        fields.count(fields.raw("max_tokens") == null ? "max_completion_tokens" : "max_tokens", 1);
    boolean streaming = requireNonNullElse(fields.truth("stream"), false);
    boolean countsApart =
        requireNonNullElse(request.child("stream_options").fields().truth("include_usage"), false);
    engine.submit(
        input,
        new SimulatedReply(
            channel, chat, streaming, countsApart, input, requireNonNullElse(asked, 128), mishap));
  }

  private @Nullable SimulatedFault draw() {
    double left = random.nextDouble();
    for (Map.Entry<SimulatedFault, Double> fault : faults.entrySet()) {
      left -= fault.getValue();
      if (left < 0) {
        return fault.getKey();
      }
    }
    return null;
  }

  /** Keeps the last second, over which a real GPU averages its power too. */
  private void sample(long due) {
    recentJoules.add(engine.joulesPerGpu());
    if (recentJoules.size() > SAMPLES_PER_SECOND + 1) {
      recentJoules.removeFirst();
    }
    long next = due + Times.SECOND / SAMPLES_PER_SECOND;
    loop.at(next, () -> sample(next));
  }

  private String meter() {
    double averageWatts =
        recentJoules.size() < 2
            ? HostMeters.gpuWatts(0)
            : Math.rint(
                    1e3
                        * (recentJoules.getLast() - recentJoules.getFirst())
                        * SAMPLES_PER_SECOND
                        / (recentJoules.size() - 1))
                / 1e3;
    StringBuilder text = new StringBuilder();
    for (int gpu = 0; gpu < HostMeters.GPUS; gpu++) {
      String labels =
          "{gpu=\"%1$d\",UUID=\"%2$s%1$d\",modelName=\"simulated\"} "
              .formatted(gpu, PowerSample.SIMULATED_GPU);
      text.append("DCGM_FI_DEV_POWER_USAGE").append(labels).append(averageWatts).append('\n');
      text.append("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION")
          .append(labels)
          .append(Math.round(engine.joulesPerGpu() * 1e3))
          .append('\n');
    }
    return text.toString();
  }

  private final class Routes extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      Channel channel = context.channel();
      String body = request.content().toString(UTF_8);
      try {
        switch (request.method() + " " + request.uri().replaceFirst("\\?.*", "")) {
          case "POST /v1/chat/completions" -> complete(channel, true, Tree.parse(body));
          case "POST /v1/completions" -> complete(channel, false, Tree.parse(body));
          case "GET /v1/models" ->
              respond(channel, 200, Json.write(Map.of("data", List.of(Map.of("id", MODEL)))));
          case "GET /metrics" -> respond(channel, 200, meter());
          case "GET /health" -> respond(channel, 200, "ok\n");
          case "POST /faults" -> {
            faults =
                SimulatedFault.rates(
                    body.isBlank() ? List.of() : List.of(body.strip().split("[&,]")));
            respond(channel, 200, "ok\n");
          }
          default -> respond(channel, 404, error("no such route"));
        }
      } catch (BadInputException bad) {
        respond(channel, 400, error(bad.reason()));
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      context.close();
    }
  }
}
