// Lipari writes the addresses of the API and of the user pool to config.json.
const config = await (await fetch("config.json")).json();
const element = (id) => document.getElementById(id);
let token;

async function json(url, options) {
  const response = await fetch(url, options);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

async function show(options) {
  const notes = await json(`${config.api.url}/notes`, { ...options, headers: { authorization: `Bearer ${token}` } });
  element("notes").replaceChildren(...notes.map((text) => Object.assign(document.createElement("li"), { textContent: text })));
}

function onSubmit(id, handle) {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    element("problem").textContent = "";
    handle(new FormData(event.target)).then(() => event.target.reset(), (error) => { element("problem").textContent = error.message; });
  });
}

onSubmit("sign-in", async (form) => {
  const answer = await json(new URL(config.users.issuer).origin, {
    method: "POST",
    headers: { "content-type": "application/x-amz-json-1.1", "x-amz-target": "AWSCognitoIdentityProviderService.InitiateAuth" },
    body: JSON.stringify({
      AuthFlow: "USER_PASSWORD_AUTH", ClientId: config.users.client_id,
      AuthParameters: { USERNAME: form.get("email"), PASSWORD: form.get("password") },
    }),
  });
  if (!answer.AuthenticationResult) throw new Error("This account needs a permanent password first.");
  token = answer.AuthenticationResult.IdToken;
  element("sign-in").hidden = true;
  element("add").hidden = false;
  await show();
});

onSubmit("add", (form) => show({ method: "POST", body: form.get("text") }));
