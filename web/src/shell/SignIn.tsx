import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { get, hasStatus, OWN, refresh, request } from "../api/client";
import type { Answer } from "../api/schema";
import { Button } from "../ui/Button";
import { Form } from "../ui/controls";
import { Failure } from "../ui/feedback";
import logo from "./logo.svg";
import { Switches } from "./Switches";
import { t } from "./words";

function Provider() {
  const { data } = useQuery({ queryKey: ["sign-in"], queryFn: () => get<Answer<"/sign-in">>(`${OWN}/sign-in`) });
  const outcome = new URLSearchParams(location.search).get("sign_in");
  if (!data?.has_provider) return null;
  return (
    <>
      <a className="button" href={`${OWN}/sign-in/start`}>
        {t.signInWithProvider}
      </a>
      <Failure error={outcome === null ? null : new Error(outcome === "unknown" ? t.unknownUser : t.signInFailed)} />
    </>
  );
}

export function SignIn() {
  const [token, setToken] = useState("");
  const signIn = useMutation({
    mutationFn: () => request("POST", `${OWN}/session`, {}, token.trim()),
    onSuccess: () => refresh(),
  });
  // No header can carry a token with characters beyond Latin-1.
  const isWrong = hasStatus(signIn.error, 401) || signIn.error instanceof TypeError;
  return (
    <main className="sign-in">
      <div className="card padded">
        <Form onSubmit={() => signIn.mutate()}>
          <h1 className="brand">
            <img src={logo} alt="" />
            Rowcall
          </h1>
          <Provider />
          <label className="field">
            <span>{t.token}</span>
            <input
              type="password"
              required
              autoFocus
              value={token}
              onChange={(event) => setToken(event.target.value)}
            />
          </label>
          <Failure error={isWrong ? new Error(t.wrongToken) : signIn.error} />
          <Button type="submit" look="primary" busy={signIn.isPending}>
            {t.signIn}
          </Button>
          <p className="muted">{t.tokenHelp}</p>
          <code>rowcall tokens create NAME</code>
        </Form>
      </div>
      <div className="row">
        <Switches />
      </div>
    </main>
  );
}
