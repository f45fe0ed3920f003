// Free trials that end by themselves: Bide calls back when one is over.
import { BideClient, BideError, type Callback, openInbox } from "@bide/api-client";
import { sqliteStore } from "@bide/api-client/sqlite";
import Database from "better-sqlite3";
import express from "express";

const {
  BIDE_API_URL,
  BIDE_API_KEY,
  BIDE_SIGNING_SECRET,
  BIDE_ENDPOINT,
  PORT = "3000",
  TRIAL_SECONDS = "10",
} = process.env;
const bide = new BideClient({ baseUrl: BIDE_API_URL, apiKey: BIDE_API_KEY });

const db = new Database("trials.db");
db.exec("CREATE TABLE IF NOT EXISTS ended_trials (email TEXT NOT NULL)");

// The row commits with the inbox's record of the callback, so it is written exactly once.
const inbox = await openInbox({
  store: sqliteStore(db),
  secrets: BIDE_SIGNING_SECRET,
  handleTx({ data }: Callback<{ email: string }>, tx) {
    tx.prepare("INSERT INTO ended_trials VALUES (?)").run(data.email);
  },
});

const app = express();

// The signature covers the raw body, so this route goes before any body parser.
app.post("/bide", inbox.node);
app.use(express.json());

app.post("/trials/:email", async (request, response) => {
  const { email } = request.params;
  try {
    const { occurrence } = await bide.schedules.create({
      name: `trial:${email}`,
      endpoint: BIDE_ENDPOINT,
      delaySeconds: Number(TRIAL_SECONDS),
      data: { email },
    });
    response.status(201).json({ endsAt: occurrence.plannedFor });
  } catch (error) {
    if (!(error instanceof BideError && error.code === "name_taken")) throw error;
    response.status(409).json({ error: "This trial is already running." });
  }
});

app.get("/ended-trials", (_, response) => {
  response.json(db.prepare("SELECT email FROM ended_trials").pluck().all());
});

const server = app.listen(Number(PORT), "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`Listening on http://127.0.0.1:${PORT}`);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, async () => {
    await inbox.close();
    server.close(() => db.close());
  });
}
