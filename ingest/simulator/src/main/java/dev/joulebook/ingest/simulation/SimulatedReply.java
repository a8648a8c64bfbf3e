package dev.joulebook.ingest.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.openai.HttpTransport;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import org.jspecify.annotations.Nullable;

/** Writes one request's tokens as an OpenAI-compatible server would, or fails as it is told to. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A client that has gone shows as an inactive channel.
final class SimulatedReply implements Engine.Listener {
  private static final String TOKEN = " la";

  private final Channel channel;
  private final boolean chat;
  private final boolean streaming;
  private final boolean countsApart;
  private final int inputTokens;
  private final int wanted;
  private final @Nullable SimulatedFault mishap;
  private final byte[] tokenEvent;
  private int made;

  SimulatedReply(
      Channel channel,
      boolean chat,
      boolean streaming,
      boolean countsApart,
      int inputTokens,
      int wanted,
      @Nullable SimulatedFault mishap) {
    this.channel = channel;
    this.chat = chat;
    this.streaming = streaming;
    this.countsApart = streaming && countsApart;
    this.inputTokens = inputTokens;
    this.wanted = wanted;
    this.mishap = mishap;
    tokenEvent = event(choice(TOKEN, "null", ""));
    if (streaming) {
      DefaultHttpResponse head =
          new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
      head.headers()
          .set("Content-Type", "text/event-stream")
          .set("Transfer-Encoding", "chunked")
          .set(HttpTransport.SIMULATED_HEADER, "true");
      channel.writeAndFlush(head);
    }
  }

  @Override
  public boolean token() {
    if (mishap == null || (mishap != SimulatedFault.EMPTY && made < wanted / 2)) {
      made++;
      if (streaming) {
        channel.writeAndFlush(new DefaultHttpContent(Unpooled.wrappedBuffer(tokenEvent)));
      }
      if (made < wanted) {
        return channel.isActive();
      }
    }
    String usage =
        ",\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":%d}".formatted(inputTokens, made);
    if (mishap == SimulatedFault.TRUNCATE) {
      channel.close();
    } else if (mishap == SimulatedFault.STREAM_ERROR) {
      finish(SimulatedServer.error("simulated engine error"));
    } else if (mishap != SimulatedFault.STALL) {
      String last = choice(streaming ? "" : TOKEN.repeat(made), "\"length\"", usage);
      if (countsApart) {
        // Some clients look for the counts only in an event without choices.
        channel.write(new DefaultHttpContent(Unpooled.wrappedBuffer(event(last))));
      }
      finish(countsApart ? completion("", usage) : last);
    }
    return false;
  }

  private void finish(String json) {
    if (streaming) {
      channel.write(new DefaultHttpContent(Unpooled.wrappedBuffer(event(json), event("[DONE]"))));
      channel.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
    } else {
      SimulatedServer.respond(channel, 200, json);
    }
  }

  private String choice(String text, String finishReason, String more) {
    String content =
        (chat
                ? "\"" + (streaming ? "delta" : "message") + "\":{\"content\":\"%s\"}"
                : "\"text\":\"%s\"")
            .formatted(text);
    return completion(
        "{\"index\":0,%s,\"logprobs\":null,\"finish_reason\":%s}".formatted(content, finishReason),
        more);
  }

  private String completion(String choices, String more) {
    String object = chat ? "chat.completion" + (streaming ? ".chunk" : "") : "text_completion";
    return "{\"id\":\"simulated\",\"object\":\"%s\",\"created\":0,\"model\":\"%s\",\"choices\":[%s]%s}"
        .formatted(object, SimulatedServer.MODEL, choices, more);
  }

  private static byte[] event(String data) {
    return ("data: " + data + "\n\n").getBytes(UTF_8);
  }
}
