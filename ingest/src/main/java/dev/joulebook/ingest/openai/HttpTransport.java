package dev.joulebook.ingest.openai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.load.NettyLoop;
import dev.joulebook.ingest.load.Reply;
import dev.joulebook.ingest.load.Transport;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Status;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * HTTP/1.1 with a connection per request in flight, and no limit on how many. Nothing is retried
 * here: every failure is the caller's to see.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty's failures arrive as channel events.
public final class HttpTransport implements Transport {
  /** Set by {@code simulate} on its responses, so that what is measured from it gets its label. */
  public static final String SIMULATED_HEADER = "x-joulebook-simulated";

  /**
   * Below any server's keep-alive time, so that a request never meets a connection being closed.
   */
  private static final long LONGEST_IDLE = Times.SECOND;

  /**
   * Some servers, llama.cpp among them, promise to keep a connection and then close it. Until this
   * one has shown otherwise, a connection rests this long, so that such a close arrives first.
   */
  private static final long REST = 100 * Times.MILLISECOND;

  /**
   * How long after its last event a response may take to end, and so free its connection for the
   * next request.
   */
  private static final long TAIL = 5 * Times.MILLISECOND;

  private static final int CONNECT_TIMEOUT_MS = 10_000;

  private final NettyLoop loop;
  private final Target target;
  private final InetSocketAddress address;
  private final @Nullable SslContext tls;
  private final String idPrefix = UUID.randomUUID().toString().substring(0, 8) + "-";
  private final Deque<Link> idle = new ArrayDeque<>();
  private final byte[] scratch = new byte[16 << 10];
  private long sent;
  private boolean seenKept;
  private boolean seenDropped;
  private volatile boolean simulated;

  public HttpTransport(NettyLoop loop, Target target) {
    this.loop = loop;
    this.target = target;
    URI uri = target.uri();
    boolean secure = uri.getScheme().equals("https");
    Path authority = target.authority();
    try {
      // Resolved once, as a look-up would block the loop.
      address =
          new InetSocketAddress(
              InetAddress.getByName(uri.getHost()),
              uri.getPort() >= 0 ? uri.getPort() : secure ? 443 : 80);
      SslContextBuilder trust =
          SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
      tls =
          secure
              ? (authority == null ? trust : trust.trustManager(authority.toFile())).build()
              : null;
    } catch (UnknownHostException unknown) {
      throw new BadInputException(
          "the host of " + target.label() + " does not resolve; check the url");
    } catch (SSLException | IllegalArgumentException unusable) {
      throw new BadInputException(
          "ca_file " + authority + " cannot be read as a PEM certificate; check the path");
    }
  }

  public InetAddress server() {
    return address.getAddress();
  }

  public boolean hasSeenSimulation() {
    return simulated;
  }

  @Override
  public Runnable send(Call call, Consumer<Reply> done) {
    return freeLink().send(call, done);
  }

  private Link freeLink() {
    while (!idle.isEmpty() && !idle.getFirst().channel().isActive()) {
      idle.removeFirst();
    }
    boolean rested = !idle.isEmpty() && loop.now() - idle.getFirst().idleSince >= REST;
    seenKept |= rested;
    if (seenKept && !seenDropped && !idle.isEmpty()) {
      return idle.removeLast();
    }
    return rested ? idle.removeFirst() : new Link();
  }

  private FullHttpRequest request(Call call, Channel channel) {
    ByteBuf body = channel.alloc().buffer();
    try {
      target.writeBody(call, new ByteBufOutputStream(body));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    URI uri = target.uri();
    String path = uri.getRawPath() + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
    FullHttpRequest request =
        new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, path, body);
    request
        .headers()
        .set("Host", uri.getRawAuthority())
        .set("User-Agent", "joulebook")
        .set("Content-Type", "application/json")
        .set("Content-Length", body.readableBytes())
        // Unique beyond this run: some servers refuse an id that they have seen.
        .set("x-request-id", idPrefix + ++sent + "-" + call.id());
    target.headers().forEach(request.headers()::set);
    return request;
  }

  /** One connection, and the exchange on it. */
  private final class Link extends ChannelInboundHandlerAdapter {
    private @Nullable ChannelFuture connected;
    private @Nullable Exchange exchange;
    private Runnable callOffTimer = () -> {};
    private Runnable callOffTail = () -> {};
    private @Nullable Runnable untold;
    private long idleSince;
    private boolean reusable;
    private boolean interim;

    Channel channel() {
      return requireNonNull(connected).channel();
    }

    Runnable send(Call call, Consumer<Reply> done) {
      long sentAt = loop.now();
      Exchange current =
          new Exchange(
              sentAt,
              call.keepText(),
              reply -> {
                // The rest of the response frees the connection, unless the server keeps it open.
                closeAt(reply.status() == Status.OK ? loop.now() + LONGEST_IDLE : 0);
                untold = () -> done.accept(reply);
                callOffTail =
                    loop.at(reply.status() == Status.OK ? loop.now() + TAIL : 0, this::tell);
              });
      exchange = current;
      callOffTimer.run();
      callOffTimer =
          loop.at(
              sentAt + Math.round(target.timeoutS() * 1e9),
              () ->
                  current.broken(
                      Status.TIMEOUT,
                      "no whole answer within " + Numbers.rounded(target.timeoutS()) + " s",
                      loop.now()));
      if (connected == null) {
        connected = connect();
      }
      connected.addListener(
          (ChannelFutureListener)
              attempt -> {
                if (attempt.isSuccess()) {
                  attempt
                      .channel()
                      .writeAndFlush(request(call, attempt.channel()))
                      .addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
                } else {
                  current.lost("cannot connect: " + cause(attempt.cause()), loop.now());
                }
              });
      return () -> current.broken(Status.CANCELLED, "cancelled by the client", loop.now());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      long at = loop.now();
      // Nearly every message is a plain chunk, and a test for a class is far cheaper than one for
      // an interface.
      if (exchange != null && message.getClass() == DefaultHttpContent.class) {
        DefaultHttpContent chunk = (DefaultHttpContent) message;
        try {
          body(exchange, chunk.content(), at);
        } finally {
          chunk.release();
        }
        return;
      }
      try {
        read(context, (HttpObject) message, at);
      } finally {
        ReferenceCountUtil.release(message);
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      // No handler comes after this one.
    }

    private void body(Exchange current, ByteBuf bytes, long at) {
      while (bytes.isReadable() && !current.isOver()) {
        int length = Math.min(scratch.length, bytes.readableBytes());
        bytes.readBytes(scratch, 0, length);
        current.body(scratch, length, at);
      }
    }

    private void read(ChannelHandlerContext context, HttpObject part, long at) {
      Exchange current = exchange;
      if (current == null || part.decoderResult().isFailure()) {
        exceptionCaught(context, new IOException("the reply is not HTTP, or is cut off"));
        return;
      }
      if (part instanceof HttpResponse head) {
        interim = head.status().code() < 200;
        reusable = HttpUtil.isKeepAlive(head);
        simulated |= head.headers().contains(SIMULATED_HEADER);
        String type = requireNonNullElse(head.headers().get("Content-Type"), "");
        current.head(
            head.status().code(),
            type.contains("event-stream")
                || (target.isStreaming() && !type.contains("/json") && !type.contains("html")));
      }
      if (part instanceof HttpContent content) {
        body(current, content.content(), at);
      }
      if (part instanceof LastHttpContent && !interim) {
        current.complete(at);
        exchange = null;
        closeAt(reusable ? at + LONGEST_IDLE : 0);
        if (reusable) {
          idleSince = at;
          idle.addLast(this);
        }
        tell();
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      seenDropped |= idle.remove(this) && loop.now() - idleSince < REST;
      exceptionCaught(context, new IOException("closed by the server"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      if (exchange != null) {
        exchange.lost("the connection broke: " + cause(failure), loop.now());
      }
      context.close();
    }

    private void closeAt(long instant) {
      callOffTimer.run();
      callOffTimer =
          loop.at(
              instant,
              () -> {
                seenKept |= idle.remove(this) && channel().isActive();
                channel().close();
              });
    }

    private void tell() {
      Runnable news = untold;
      untold = null;
      callOffTail.run();
      if (news != null) {
        loop.at(0, news);
      }
    }

    private ChannelFuture connect() {
      Link link = this;
      return loop.client()
          .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MS)
          .handler(
              new ChannelInitializer<Channel>() {
                @Override
                protected void initChannel(Channel channel) {
                  if (tls != null) {
                    channel
                        .pipeline()
                        .addLast(
                            tls.newHandler(
                                channel.alloc(), target.uri().getHost(), address.getPort()));
                  }
                  channel.pipeline().addLast(new HttpClientCodec(), link);
                }
              })
          .connect(address);
    }
  }

  private static String cause(Throwable failure) {
    Throwable root = failure;
    boolean secure = false;
    for (; root.getCause() != null; root = root.getCause()) {
      secure |= root instanceof SSLException;
    }
    String message = requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    return secure || root instanceof SSLException
        ? "TLS failed (" + Words.shorten(message, 100) + "); see --ca-file"
        : message;
  }
}
