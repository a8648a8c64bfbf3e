package dev.joulebook.ingest.meters;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.Mutations;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.ingest.holders.HoldTracker;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A damaged reply ends in readings or a problem. It never throws, which would end the agent's
 * poller.
 */
class MeterMutationTest {
  private static final int COPIES = 15;
  private static final String VLLM =
      """
      process_start_time_seconds 1772445000
      vllm:num_requests_waiting{engine='0',model_name='m'} 3.0
      vllm:kv_cache_usage_perc{engine='0',model_name='m'} 0.5
      vllm:prefix_cache_hits_total{model_name='m'} 90
      vllm:prefix_cache_queries_total{model_name='m'} 100
      vllm:generation_tokens_total{engine='0',model_name='m'} 1000.0
      vllm:request_success_total{finished_reason='stop',model_name='m'} 10.0
      """;

  private Devices device;
  private long now = 1_772_445_600L * Times.SECOND;

  @BeforeEach
  void start() throws IOException {
    device = new Devices(HttpServer.create());
    // A connection that is kept waits for a delayed acknowledgement.
    device.admits =
        exchange -> {
          exchange.getResponseHeaders().add("Connection", "close");
          return true;
        };
  }

  @AfterEach
  void stop() {
    device.close();
  }

  private void replies(String good, Mutations.Reader<String> reader) throws Exception {
    Mutations.ofText(
        good,
        COPIES,
        copy -> {
          device.replies.put("/reply", copy);
          now += 30 * Times.SECOND;
          try {
            reader.read(copy);
          } catch (BadInputException thrown) {
            throw new IllegalStateException(thrown);
          }
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          dcgm    | DCGM_FI_DEV_POWER_USAGE@ 300~DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION@ 5e3~DCGM_FI_DEV_GPU_UTIL@ 95~DCGM_FI_DEV_SM_CLOCK@ 1980 1772445600000 | {gpu='3',UUID='GPU-a',namespace='ml',pod='a',GPU_I_ID='1',GPU_I_PROFILE='3g.40gb',hpc_job='17',label_team='x'}
          amd     | amd_gpu_package_power@ 655~amd_gpu_energy_consumed@ 1.2e14~amd_gpu_gfx_activity@ 50 | {gpu_id='0',gpu_partition_id='0',namespace='ml',pod='a',job_id='9'}
          redfish | {'PowerControl':[@],'PowerWatts':{'Reading':374},'EnergykWh':{'Reading':36166}} | {'PowerConsumedWatts':344}
          shelly  | {'switch:0':@,'meters':[{'power':1.5,'total':60}]} | {'apower':2.7,'aenergy':{'total':7258.5}}
          tasmota | {'StatusSNS':{'ENERGY':@}} | {'Power':[12,3],'Total':1.5}
          """)
  void aMetersReply(String type, String reply, String inner) throws Exception {
    MeterSource source = MeterList.shortCut(type, device.url() + "/reply", "h");
    HoldTracker holds = new HoldTracker("h", 0, Long.MAX_VALUE, event -> {});
    replies(
        reply.replace("@", inner).replace('~', '\n'),
        copy -> {
          source.read();
          source.gauges();
          for (GpuState gpu : source.gpus()) {
            holds.see(gpu.gpu(), now, gpu.claims(), 60 * Times.SECOND);
          }
          holds.publishFinished(now);
          holds.publishAll();
        });
  }

  @Test
  void aServersGaugesAndCounters() throws Exception {
    String url = device.url() + "/reply";
    ServerMetrics metrics = MeterList.serverMetrics(url, List.of(), "h");
    UsageCounters usage =
        new UsageCounters(
            ConfigReader.of(Map.of("type", "vllm", "url", url, "team", "t"))
                .bind(SourceConfig.class),
            "h");
    replies(
        VLLM,
        copy -> {
          metrics.read(() -> now, note -> {});
          usage.read(now);
        });
  }

  /** The list is only read: no meter of a damaged copy is asked. */
  @Test
  void theListOfMeters(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("secret"), "hunter2\n");
    Mutations.ofText(
        """
        host: gpu-01
        meters:
          - {type: redfish, name: a, url: 'http://127.0.0.1:9/r', username: u, password_file: secret, interval_s: 5}
          - {type: shelly, url: '127.0.0.1:9', channel: 1, boundary: wall}
          - {type: prometheus, url: 'http://127.0.0.1:9/m', metric: e, unit: kWh, boundary: wall, labels: {outlet: '7'}}
        usage:
          - {type: vllm, url: 'http://127.0.0.1:9', team: t}
        server_metrics:
          - {type: prometheus, url: 'http://127.0.0.1:9', gauges: {requests_waiting: my_queue_size}}
        """,
        60,
        copy -> {
          Path file =
              Files.write(folder.resolve("meters.yaml"), copy.getBytes(StandardCharsets.UTF_8));
          MeterList.read(file, null);
          MeterList.serverMetrics(file, List.of(), null);
        });
  }
}
