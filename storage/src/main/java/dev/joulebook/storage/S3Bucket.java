package dev.joulebook.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The requests that we make of S3, with keys below one prefix and failures in plain words. */
final class S3Bucket {
  /** The HTTP client holds a request's whole body in memory. */
  private static final int PART_BYTES = 8 << 20;

  /** A small object, and its age by the store's own clock. */
  record Text(Storage.Version version, Duration age) {}

  @FunctionalInterface
  private interface Call<T> {
    T run() throws IOException;
  }

  private final S3Address address;
  private final String bucket;
  private final String endpoint;
  private final S3Client client;

  S3Bucket(S3Address address) {
    this.address = address;
    bucket = address.bucket();
    try {
      Optional<URI> override =
          AwsClientEndpointProvider.builder()
              .serviceEndpointOverrideEnvironmentVariable("AWS_ENDPOINT_URL_S3")
              .serviceEndpointOverrideSystemProperty("aws.endpointUrlS3")
              .serviceProfileProperty("s3")
              .resolveFromOverrides();
      endpoint = override.map(S3Bucket::hostAndPort).orElse("AWS");
      client =
          S3Client.builder()
              .httpClientBuilder(UrlConnectionHttpClient.builder())
              // Other stores seldom have a host name for each bucket, or AWS's newer checksums.
              .forcePathStyle(override.isPresent())
              .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
              .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
              .serviceConfiguration(
                  s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false))
              .build();
    } catch (SdkException | IllegalArgumentException unusable) {
      throw new BadInputException(
          String.valueOf(unusable.getMessage()).contains("load region")
              ? "no region is set for %s; set AWS_REGION (us-east-1 suits most other stores)"
                  .formatted(address.location())
              : "AWS's settings cannot be used; check AWS_REGION and ~/.aws/config, and write AWS_ENDPOINT_URL as https://HOST:PORT");
    }
  }

  private static String hostAndPort(URI endpoint) {
    if (endpoint.getHost() == null) {
      throw new IllegalArgumentException("no host");
    }
    return endpoint.getHost() + (endpoint.getPort() < 0 ? "" : ":" + endpoint.getPort());
  }

  String endpoint() {
    return endpoint;
  }

  Optional<Text> read(String key) throws IOException {
    return ifPresent(
        "read",
        key,
        () -> {
          ResponseBytes<GetObjectResponse> body =
              client.getObjectAsBytes(get -> get.bucket(bucket).key(full(key)));
          GetObjectResponse reply = body.response();
          requireWhole(key, body.asByteArrayUnsafe().length, reply);
          Instant now =
              reply
                  .sdkHttpResponse()
                  .firstMatchingHeader("Date")
                  .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                  .orElseGet(Instant::now);
          return new Text(
              new Storage.Version(new String(body.asByteArrayUnsafe(), UTF_8), reply.eTag()),
              Duration.between(reply.lastModified(), now));
        });
  }

  /** The target must not exist. False if the object does not. */
  boolean download(String key, Path target) throws IOException {
    Optional<GetObjectResponse> reply =
        ifPresent(
            "read", key, () -> client.getObject(get -> get.bucket(bucket).key(full(key)), target));
    if (reply.isPresent()) {
      requireWhole(key, Files.size(target), reply.get());
    }
    return reply.isPresent();
  }

  private void requireWhole(String key, long bytes, GetObjectResponse reply) {
    if (reply.contentLength() != null && reply.contentLength() != bytes) {
      throw failure("read", key, "the connection to " + endpoint + " broke off; try again");
    }
  }

  /** At most so many of the objects whose keys begin with this text, in their order. */
  List<Storage.Entry> list(String start, int most) throws IOException {
    return call(
        "list",
        start,
        () ->
            client
                .listObjectsV2Paginator(
                    list -> list.bucket(bucket).prefix(full(start)).maxKeys(Math.min(most, 1000)))
                .contents()
                .stream()
                .limit(most)
                .map(
                    each ->
                        new Storage.Entry(
                            each.key().substring(address.prefix().length()),
                            each.size(),
                            each.lastModified()))
                .toList());
  }

  void write(String key, String text) throws IOException {
    call(
        "write",
        key,
        () ->
            client.putObject(
                put -> put.bucket(bucket).key(full(key)), RequestBody.fromString(text)));
  }

  /** Returns the new tag; empty if the store says that the condition does not hold. */
  Optional<String> writeIf(String key, @Nullable String tag, String text) throws IOException {
    return call(
        "write",
        key,
        () -> {
          try {
            return Optional.of(
                client
                    .putObject(
                        put ->
                            put.bucket(bucket)
                                .key(full(key))
                                .ifMatch(tag)
                                .ifNoneMatch(tag == null ? "*" : null),
                        RequestBody.fromString(text))
                    .eTag());
          } catch (S3Exception refused) {
            // 409 is for the loser of two writes at once.
            if (refused.statusCode() == 412
                || refused.statusCode() == 409
                || refused instanceof NoSuchKeyException) {
              return Optional.empty();
            }
            throw refused;
          }
        });
  }

  /** See {@link Storage#replace}. No two writes may have the same text. */
  Optional<String> replace(String key, @Nullable String tag, String text) throws IOException {
    Optional<String> written = writeIf(key, tag, text);
    if (written.isPresent()) {
      return written;
    }
    // An earlier try may have got through, and only its answer have been lost.
    Optional<Storage.Version> found = read(key).map(Text::version);
    if (Objects.equals(tag, found.map(Storage.Version::tag).orElse(null))) {
      throw failure(
          "write", key, "the store at " + endpoint + " is busy with another write; try again");
    }
    return found.filter(version -> version.text().equals(text)).map(Storage.Version::tag);
  }

  void upload(String key, Path file) throws IOException {
    call(
        "write",
        key,
        () ->
            Files.size(file) <= PART_BYTES
                ? client.putObject(put -> put.bucket(bucket).key(full(key)), file)
                : uploadInParts(full(key), file));
  }

  private Object uploadInParts(String key, Path file) throws IOException {
    String id = client.createMultipartUpload(start -> start.bucket(bucket).key(key)).uploadId();
    List<CompletedPart> parts = new ArrayList<>();
    try (InputStream bytes = Files.newInputStream(file)) {
      for (byte[] part = bytes.readNBytes(PART_BYTES);
          part.length > 0;
          part = bytes.readNBytes(PART_BYTES)) {
        int number = parts.size() + 1;
        String tag =
            client
                .uploadPart(
                    put -> put.bucket(bucket).key(key).uploadId(id).partNumber(number),
                    RequestBody.fromBytes(part))
                .eTag();
        parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
      }
    }
    return client.completeMultipartUpload(
        end -> end.bucket(bucket).key(key).uploadId(id).multipartUpload(all -> all.parts(parts)));
  }

  /** Does nothing if the source is gone. */
  void copy(String from, String to) throws IOException {
    try {
      call(
          "write",
          to,
          () ->
              client.copyObject(
                  copy ->
                      copy.sourceBucket(bucket)
                          .sourceKey(full(from))
                          .destinationBucket(bucket)
                          .destinationKey(full(to))));
    } catch (StorageException failure) {
      // Stores differ in how they say that.
      if (exists(from)) {
        throw failure;
      }
    }
  }

  /** By a list, since the answer to a HEAD does not tell a missing bucket from a missing object. */
  boolean exists(String key) throws IOException {
    return list(key, 1).stream().anyMatch(entry -> entry.key().equals(key));
  }

  void delete(String key) throws IOException {
    call("delete", key, () -> client.deleteObject(delete -> delete.bucket(bucket).key(full(key))));
  }

  private String full(String key) {
    return address.prefix() + key;
  }

  private <T> Optional<T> ifPresent(String verb, String key, Call<T> request) throws IOException {
    return call(
        verb,
        key,
        () -> {
          try {
            return Optional.of(request.run());
          } catch (NoSuchKeyException missing) {
            return Optional.empty();
          }
        });
  }

  private <T> T call(String verb, String key, Call<T> request) throws IOException {
    try {
      return request.run();
    } catch (SdkException | UncheckedIOException cause) {
      StorageException failure = failure(verb, key, explain(cause));
      failure.addSuppressed(cause);
      throw failure;
    }
  }

  private StorageException failure(String verb, String key, String causeAndRemedy) {
    return new StorageException(
        "cannot %s %s/%s".formatted(verb, address.location(), key), causeAndRemedy);
  }

  /** The store's own words are left out, as they may repeat the request with its signature. */
  private String explain(RuntimeException failure) {
    if (failure instanceof AwsServiceException answer) {
      String code =
          requireNonNullElse(answer.awsErrorDetails().errorCode(), "HTTP " + answer.statusCode());
      String said = "the store at %s answers %s; ".formatted(endpoint, Words.shorten(code, 60));
      return said
          + switch (code) {
            case "NoSuchBucket" -> "create the bucket " + bucket + ", or correct its name";
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken" ->
                "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
            case "AccessDenied" ->
                "check the keys, and that they may list, read, write and delete under this prefix";
            case "PermanentRedirect", "AuthorizationHeaderMalformed" ->
                "set AWS_REGION to the bucket's region";
            case "RequestTimeTooSkewed" -> "set this machine's clock";
            case "NotImplemented" ->
                "a warehouse needs a store with conditional writes (If-Match and If-None-Match)";
            default ->
                answer.statusCode() >= 500
                    ? "try again later"
                    : "check AWS_ENDPOINT_URL and the keys";
          };
    }
    if (String.valueOf(failure.getMessage()).contains("load credentials")) {
      return "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
    }
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return "no answer from the store at %s (%s); check AWS_ENDPOINT_URL and the network"
        .formatted(
            endpoint,
            root instanceof UnknownHostException
                ? "unknown host"
                : Words.shorten(String.valueOf(root.getMessage()), 200));
  }
}
