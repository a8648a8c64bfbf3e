package dev.joulebook.jobs.parquet;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * Parquet's own codec factory needs the Hadoop runtime; this one calls zstd directly. One thread
 * uses it.
 */
final class ZstdCodecs
    implements CompressionCodecFactory,
        CompressionCodecFactory.BytesInputCompressor,
        CompressionCodecFactory.BytesInputDecompressor {
  private static final int LEVEL = 1;

  // Kept until release, as making one takes longer than a small page does.
  private @Nullable ZstdCompressCtx packer;
  private @Nullable ZstdDecompressCtx unpacker;

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    return only(codec);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    return only(codec);
  }

  @Override
  public CompressionCodecName getCodecName() {
    return CompressionCodecName.ZSTD;
  }

  @Override
  public BytesInput compress(BytesInput page) throws IOException {
    if (packer == null) {
      packer = new ZstdCompressCtx().setLevel(LEVEL);
    }
    return BytesInput.from(packer.compress(bytes(page)));
  }

  @Override
  public BytesInput decompress(BytesInput page, int size) throws IOException {
    return BytesInput.from(unpack(bytes(page), size));
  }

  @Override
  public void decompress(ByteBuffer page, int compressedSize, ByteBuffer output, int size) {
    byte[] compressed = new byte[compressedSize];
    page.get(compressed);
    output.put(unpack(compressed, size));
  }

  @Override
  public void release() {
    if (packer != null) {
      packer.close();
      packer = null;
    }
    if (unpacker != null) {
      unpacker.close();
      unpacker = null;
    }
  }

  private byte[] unpack(byte[] page, int size) {
    if (unpacker == null) {
      unpacker = new ZstdDecompressCtx();
    }
    return unpacker.decompress(page, size);
  }

  private ZstdCodecs only(CompressionCodecName codec) {
    if (codec != CompressionCodecName.ZSTD) {
      throw new IllegalArgumentException("compressed with " + codec + ", so not written by us");
    }
    return this;
  }

  private static byte[] bytes(BytesInput page) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(page.size())];
    try (InputStream stream = page.toInputStream()) {
      int unused = stream.readNBytes(bytes, 0, bytes.length);
    }
    return bytes;
  }
}
