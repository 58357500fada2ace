// A real OpenID Connect provider on loopback, whose own pages take any login.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import Provider from "oidc-provider";
import { story, type User } from "./user.ts";

const SECRET = "a secret with + and % in it";

async function withProvider(user: User, steps: () => Promise<void>) {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const issuer = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const redirect_uris = [`${user.server.url}/api/rowcall/1/sign-in/finish`];
  const provider = new Provider(issuer, {
    clients: [{ client_id: "rowcall", client_secret: SECRET, redirect_uris }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    claims: { email: ["email", "email_verified"] },
    pkce: { required: () => true },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: sub !== "unverified" }),
    }),
  });
  provider.use(async (context, next) => {
    context.set("Content-Security-Policy", "default-src 'none'"); // Its pages name a font on another host.
    await next();
  });
  const answer = provider.callback();
  listener.on("request", (request, response) => void answer(request, response));
  const { folder } = user.server;
  writeFileSync(join(folder, "secret"), SECRET);
  await user.server.command("secrets", "put", "team", "client", "--file", "secret");
  const sign_in = { issuer, client_id: "rowcall", client_secret: { scope: "team", key: "client" } };
  writeFileSync(join(folder, "home/rowcall.yml"), JSON.stringify({ sign_in }));
  await steps().finally(() => listener.close().closeAllConnections());
}

async function signInAs(user: User, login: string) {
  await user.page.context().clearCookies();
  await user.open("/");
  await user.follow("Sign in with your organisation");
  await user.root.locator("input[name=login]").fill(login);
  await user.root.locator("input[name=password]").fill("any");
  await user.press("Sign-in");
  await user.press("Continue");
}

story("a provider signs in the users whom an administrator has created, and nobody else", (user) =>
  withProvider(user, async () => {
    for (const name of ["analyst", "unverified"]) await user.server.command("users", "create", `${name}@example.com`);
    const { faults } = user;
    await signInAs(user, "stranger");
    await user.sees("You are no user of this server yet");
    await signInAs(user, "unverified");
    await user.sees("The sign-in failed");
    await user.checkAccessibility();

    const returning = user.page.waitForRequest(/sign-in\/finish\?/);
    await signInAs(user, "analyst");
    await user.within("navigation", "Sections").sees("analyst@example.com");
    const elsewhere = await fetch((await returning).url(), { redirect: "manual" });
    assert.equal(elsewhere.headers.get("location"), "/?sign_in=failed");

    await user.server.command("users", "deactivate", "analyst@example.com");
    await user.open("/");
    await user.find("link", "Sign in with your organisation").waitFor();
    faults.length = 0; // The browser has rightly been to the provider.
  }),
);
