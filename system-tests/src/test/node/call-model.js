// Calls a model as an application would, and exports its spans: call-model.js MODEL_URL SERVE_URL
const { NodeSDK } = require('@opentelemetry/sdk-node');
const { OpenAIInstrumentation } = require('@opentelemetry/instrumentation-openai');

const [modelUrl, serveUrl] = process.argv.slice(2);
Object.assign(process.env, {
  OTEL_SERVICE_NAME: 'chat',
  OTEL_TRACES_EXPORTER: 'otlp',
  OTEL_METRICS_EXPORTER: 'none',
  OTEL_LOGS_EXPORTER: 'none',
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${serveUrl}/v1/traces`,
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/protobuf',
  OTEL_EXPORTER_OTLP_TRACES_COMPRESSION: 'gzip',
});
const sdk = new NodeSDK({
  serviceName: 'chat',
  autoDetectResources: false,
  instrumentations: [new OpenAIInstrumentation()],
});
sdk.start();

// The instrumentation patches the client as it is loaded.
const { OpenAI } = require('openai');
const client = new OpenAI({ baseURL: `${modelUrl}/v1`, apiKey: 'none', maxRetries: 0 });

async function call(words, more) {
  const reply = await client.chat.completions.create({
    model: 'tiny',
    messages: [{ role: 'user', content: 'word '.repeat(words) }],
    max_tokens: 5 + (words % 20),
    cache_prompt: false,
    ...more,
  });
  if (more.stream) {
    for await (const chunk of reply) {
      // The span ends with the stream.
    }
  }
}

async function main() {
  for (let words = 1; words <= 6; words++) {
    await call(words, {});
    await call(7 * words, { stream: true, stream_options: { include_usage: true } });
  }
  // Longer than the server's context, so it fails.
  await call(5000, {}).catch(() => {});
  await sdk.shutdown();
}

main();
