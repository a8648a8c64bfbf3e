package dev.joulebook.server.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Ports for servers that must be told their number before they listen. */
public final class Ports {
  private Ports() {}

  /**
   * A port that stays free for a minute. A connection to it is left in TIME_WAIT, so the system
   * gives it to nobody who asks for any port, as Flink does meanwhile, yet a server may name it.
   */
  static int reserve() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket listener = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, listener.getLocalPort())) {
      // The side that closes first is the one that waits.
      listener.accept().close();
      return client.getPort();
    }
  }

  /** That port, or any for 0. Throws {@link BindException} if a server cannot listen on it. */
  public static int usable(InetAddress address, int port) throws IOException {
    try (ServerSocket probe = new ServerSocket(port == 0 ? reserve() : port, 1, address)) {
      return probe.getLocalPort();
    }
  }
}
