package dev.joulebook.storage;

import dev.joulebook.model.BadInputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A bucket, and a prefix that is empty or ends in a slash. */
record S3Address(String bucket, String prefix) {
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?i:s3)://([A-Za-z0-9][\\w.-]{1,254})((?:/(?!\\.\\.?(?:/|$))[^/\\p{Cntrl}]+)*)/*");

  static S3Address parse(String location) {
    Matcher address = ADDRESS.matcher(location);
    if (!address.matches()) {
      // Not repeated, as it may hold a key.
      throw new BadInputException(
          "the warehouse's address is not of the form s3://BUCKET/PREFIX; the endpoint and the keys go into AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    return new S3Address(address.group(1), (address.group(2) + "/").substring(1));
  }

  String location() {
    return ("s3://" + bucket + "/" + prefix).replaceFirst("/$", "");
  }
}
