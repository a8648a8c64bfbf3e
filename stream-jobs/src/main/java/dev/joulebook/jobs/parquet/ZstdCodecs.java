package dev.joulebook.jobs.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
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
  static final int USUAL_LEVEL = 1;

  /** Finds repeats, and does not code the other bytes, which is most of the time. */
  static final int QUICK_LEVEL = -1;

  private final int level;

  // Kept until release, as making one takes longer than a small page does.
  private @Nullable ZstdCompressCtx packer;
  private @Nullable ZstdDecompressCtx unpacker;

  private final Scratch given = new Scratch();
  private byte[] packed = {};

  ZstdCodecs() {
    this(USUAL_LEVEL);
  }

  ZstdCodecs(int level) {
    this.level = level;
  }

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
      packer = new ZstdCompressCtx().setLevel(level);
    }
    int size = Math.toIntExact(page.size());
    int bound = Math.toIntExact(Zstd.compressBound(size));
    packed = packed.length < bound ? new byte[bound] : packed;
    int length = packer.compressByteArray(packed, 0, bound, bytes(page), 0, size);
    return BytesInput.from(Arrays.copyOf(packed, length));
  }

  @Override
  public BytesInput decompress(BytesInput page, int size) throws IOException {
    return BytesInput.from(unpack(bytes(page), Math.toIntExact(page.size()), size));
  }

  @Override
  public void decompress(ByteBuffer page, int compressedSize, ByteBuffer output, int size) {
    byte[] compressed = new byte[compressedSize];
    page.get(compressed);
    output.put(unpack(compressed, compressedSize, size));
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

  private byte[] unpack(byte[] page, int length, int size) {
    if (unpacker == null) {
      unpacker = new ZstdDecompressCtx();
    }
    return unpacker.decompress(page, 0, length, size);
  }

  private ZstdCodecs only(CompressionCodecName codec) {
    if (codec != CompressionCodecName.ZSTD) {
      throw new IllegalArgumentException("compressed with " + codec + ", so not written by us");
    }
    return this;
  }

  /** Valid until the next call, and may be longer than the page. */
  private byte[] bytes(BytesInput page) throws IOException {
    given.reset();
    page.writeAllTo(given);
    return given.array();
  }

  private static final class Scratch extends ByteArrayOutputStream {
    byte[] array() {
      return buf;
    }
  }
}
