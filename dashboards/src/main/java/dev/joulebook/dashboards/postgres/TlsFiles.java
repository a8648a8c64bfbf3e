package dev.joulebook.dashboards.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.joulebook.model.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Reads a server's certificate chain and key from PEM files. */
public final class TlsFiles {
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----");
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----");

  private TlsFiles() {}

  /** One file may hold both. */
  public static SSLContext read(Path certificate, Path key) {
    Certificate[] chain = chain(certificate);
    try {
      PrivateKey secret = key(key, certificate, chain[0].getPublicKey());
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("sql", secret, new char[0], chain);
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, new char[0]);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException | IOException unusable) {
      throw new BadInputException(
          "%s cannot be used (%s); put the server's certificate first, then its issuers"
              .formatted(certificate, unusable.getMessage()));
    }
  }

  private static Certificate[] chain(Path file) {
    try {
      List<Certificate> chain = new ArrayList<>();
      for (byte[] block : blocks(file, CERTIFICATE)) {
        chain.add(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(block)));
      }
      if (!chain.isEmpty()) {
        return chain.toArray(Certificate[]::new);
      }
    } catch (CertificateException damaged) {
      // As good as none.
    }
    throw new BadInputException(
        file + " holds no certificate; give a PEM file with BEGIN CERTIFICATE");
  }

  private static PrivateKey key(Path file, Path certificate, PublicKey partner) {
    List<byte[]> blocks = blocks(file, KEY);
    if (blocks.isEmpty()) {
      throw new BadInputException(
          file
              + " holds no unencrypted PKCS #8 key; convert it with openssl pkcs8 -topk8 -nocrypt");
    }
    String algorithm = partner.getAlgorithm();
    try {
      PrivateKey key =
          KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(blocks.get(0)));
      // Otherwise every handshake would fail, and say nothing of why.
      Signature signature =
          Signature.getInstance(
              switch (algorithm) {
                case "RSA" -> "SHA256withRSA";
                case "EC" -> "SHA256withECDSA";
                default -> algorithm;
              });
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(partner);
      if (signature.verify(signed)) {
        return key;
      }
    } catch (GeneralSecurityException ofAnotherKind) {
      // So it is not this certificate's.
    }
    throw new BadInputException(
        "%s is not the key of %s; give the matching pair".formatted(file, certificate));
  }

  private static List<byte[]> blocks(Path file, Pattern kind) {
    try {
      return kind.matcher(Files.readString(file, ISO_8859_1))
          .results()
          .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
          .toList();
    } catch (IllegalArgumentException notBase64) {
      return List.of();
    } catch (IOException unreadable) {
      throw new BadInputException("cannot read " + file + "; check its path and permissions");
    }
  }
}
