// Runs a Node.js handler through Lambda's Runtime API.
const invocation = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;
const [file, name] = process.env._HANDLER.split(".");
const handler = require(`./${file}`)[name];

async function serve() {
  const next = await fetch(`${invocation}/next`);
  const event = await next.json();
  const answer = (kind, value) =>
    fetch(`${invocation}/${next.headers.get("lambda-runtime-aws-request-id")}/${kind}`, { method: "POST", body: JSON.stringify(value ?? null) });
  try {
    await answer("response", await handler(event, {}));
  } catch (error) {
    console.error(error);
    await answer("error", { errorMessage: String(error) });
  }
}

(async () => {
  for (;;) await serve().catch(() => new Promise((resume) => setTimeout(resume, 500)));
})();
