package dev.joulebook.jobs;

import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;

/** The Kafka topic that carries events, and the client properties that reach it. */
public record EventTopic(String name, Map<String, String> client) {
  /** The topic of the live job's snapshots, and of the terms that serve gives it. */
  public String liveName() {
    return name + ".live";
  }

  <T> KafkaSourceBuilder<T> source(String job, String... moreTopics) {
    Properties properties = new Properties();
    properties.put("receive.buffer.bytes", "-1");
    properties.put("client.id.prefix", "joulebook-" + job);
    properties.put("isolation.level", "read_committed");
    properties.put("register.consumer.metrics", "false");
    properties.put("enable.metrics.push", "false");
    properties.put("commit.offsets.on.checkpoint", "false");
    properties.putAll(client);
    properties.remove("group.id");
    return KafkaSource.<T>builder()
        .setTopics(Stream.concat(Stream.of(name), Stream.of(moreTopics)).toList())
        .setProperties(properties);
  }
}
