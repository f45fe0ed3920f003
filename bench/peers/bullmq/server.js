// Serves the API from BullMQ on Redis, delivering with undici.
import { createHmac, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { Agent } from "undici";

/** @typedef {{ url: string, endpoint: string, at: string, data: unknown }} Body The members of both routes' bodies. */

/** @param {string} value */
const text = (value) => /** @type {const} */ ({ type: "string", default: value });
const { values: flags } = parseArgs({
  options: {
    listen: text("127.0.0.1:0"),
    store: text(""),
    workers: text("256"), // concurrency, shared between the servers
    servers: text("4"), // Worker objects in this process
    pipeline: text("true"), // ioredis auto-pipelining
  },
});

const connect = () =>
  new Redis(`redis://${flags.store}`, {
    maxRetriesPerRequest: null,
    enableAutoPipelining: flags.pipeline === "true",
  });
const queue = new Queue("callbacks", { connection: connect() });
/** @type {Map<string, { origin: string, path: string, secret: string }>} */
const endpoints = new Map();
const agent = new Agent({ headersTimeout: 30_000 });

/** @param {import('bullmq').Job<Pick<Body, 'endpoint' | 'data'>>} job */
async function deliver(job) {
  const endpoint = endpoints.get(job.data.endpoint);
  if (!endpoint) throw new Error("unknown endpoint");
  const { origin, path, secret } = endpoint;
  const body = JSON.stringify({ id: job.id, data: job.data.data });
  const t = Math.floor(Date.now() / 1000);
  const v1 = createHmac("sha256", secret).update(`${t}.${body}`).digest("hex");
  const headers = { "content-type": "application/json", "waiver-signature": `t=${t},v1=${v1}` };
  const res = await agent.request({ origin, path, method: "POST", headers, body });
  await res.body.dump();
  if (res.statusCode >= 300) throw new Error(`endpoint answered ${res.statusCode}`);
}

/** @type {Record<string, (body: Body, key: string) => unknown>} */
const routes = {
  "/v1/endpoints"({ url }) {
    const [id, secret] = [`ep_${randomUUID()}`, `whsec_${randomUUID()}`];
    const { origin, pathname } = new URL(url);
    endpoints.set(id, { origin, path: pathname, secret });
    return { endpoint: { id }, signingSecret: secret };
  },
  async "/v1/schedules"({ endpoint, at, data }, key) {
    if (!endpoints.has(endpoint)) throw new Error("unknown endpoint");
    const timestamp = Date.now();
    const delay = Math.max(0, Date.parse(at) - timestamp);
    const job = await queue.add(
      "callback",
      { endpoint, data },
      { jobId: key, timestamp, delay, attempts: 10 },
    );
    return { schedule: { id: job.id } };
  },
};

/**
 * @param {import('node:http').IncomingMessage} req
 * @param {import('node:http').ServerResponse} res
 */
function handle(req, res) {
  if (req.url === "/healthz") return res.end();
  if (req.headers.authorization !== `Bearer ${process.env.API_KEY}`) return res.writeHead(401).end();
  let body = "";
  req.setEncoding("utf8").on("data", (chunk) => {
    body += chunk;
  });
  req.on("end", async () => {
    try {
      const answer = JSON.stringify(
        await routes[String(req.url)](JSON.parse(body), String(req.headers["idempotency-key"])),
      );
      res
        .writeHead(201, { "content-type": "application/json", "content-length": Buffer.byteLength(answer) })
        .end(answer);
    } catch (error) {
      res.writeHead(500).end(String(error));
    }
  });
}

const connection = connect();
const servers = Number(flags.servers);
const concurrency = Math.ceil(Number(flags.workers) / servers);
for (let i = 0; i < servers; i++) {
  await new Worker("callbacks", deliver, { connection, concurrency }).waitUntilReady();
}
await queue.waitUntilReady();
const [host, port] = flags.listen.split(":");
createServer({ keepAliveTimeout: 120_000 }, handle).listen(Number(port), host);
