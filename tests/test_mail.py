"""E-mail, against an SMTP server on loopback."""

import asyncio
import email
import email.policy
import signal
import socket
import ssl

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from conftest import lookup_and_loop, sql_task, wait_until
from network import make_certificate

PASSWORD = "mail-credential"
OPS = ["ops@example.com"]
PASSING = [sql_task("t", "SELECT 1")]


class Mailbox:
    """Takes mail only after a sign-in."""

    answer = "250 OK"
    delay = 0

    def __init__(self, rowcall, tls="starttls"):
        self.rowcall, self.mails, self.sign_ins = rowcall, [], 0
        certificate, key = make_certificate(rowcall.folder, "mail")
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificate, key)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = {"starttls": {"tls_context": context}, "implicit": {"ssl_context": context}, "none": {}}[tls]
        self.server = Controller(
            self,
            "127.0.0.1",
            port,
            server_hostname="mail",
            ready_timeout=120,
            authenticator=self.sign_in,
            auth_require_tls=False,
            **options,
        )
        self.settings = {
            "address": f"127.0.0.1:{port}",
            "tls": tls,
            "ca_file": str(certificate),
            "from": "rowcall@example.com",
            "user": "rowcall",
            "password": {"scope": "mail", "key": "password"},
        }

    def __enter__(self):
        self.rowcall("secrets", "put", "mail", "password", input=PASSWORD)
        self.name_it()
        self.server.start()
        return self

    def __exit__(self, *_):
        self.server.stop()

    def name_it(self, **changes):
        self.rowcall.write("home/rowcall.yml", {"mail": self.settings | changes})

    def sign_in(self, _server, _session, _envelope, _mechanism, given):
        self.sign_ins += 1
        return AuthResult(success=(given.login, given.password) == (b"rowcall", PASSWORD.encode()), handled=False)

    async def handle_DATA(self, _server, session, envelope):
        if not session.authenticated:
            return "530 5.7.0 Sign in first"
        if self.answer.startswith("250"):
            self.mails.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.SMTP)))
        await asyncio.sleep(self.delay)
        return self.answer

    def subjects(self):
        return [mail["Subject"] for _, mail in self.mails]


@pytest.fixture
def mailbox(rowcall):
    with Mailbox(rowcall) as running:
        yield running


def run_and_tell(rowcall, addresses=OPS):
    return rowcall("run", rowcall.job(PASSING, name="n", email_notifications={"on_success": addresses})).stderr


def test_a_failure_lists_its_rows_with_a_link_and_text_stays_text(server, mailbox):
    name = "日本の市場" * 9 + "\r\nBcc: other@example.com =?utf-8?B?QQ==?="
    nested = sql_task("t", "SELECT 1 DIV CAST(:n AS INT)", {"n": "{{input.n}}"})
    rows = r"SELECT *, 12345678901234567890.123 AS big FROM VALUES (1, 'a'), (0, '\r\n.\r\n東京') AS t(n, market)"
    told = {"on_failure": ["a@example.com, b@example.com"], "on_success": OPS}
    server.run(server.create_job(lookup_and_loop(rows, nested), name=name, email_notifications=told))
    wait_until(lambda: len(mailbox.mails) == 2)
    assert sorted(to for to, _ in mailbox.mails) == [["a@example.com"], ["b@example.com"]]
    _, mail = mailbox.mails[0]
    assert mail["Subject"] == "Run 1 of '" + name.replace("\r\n", r"\x0d\n") + "' ended FAILED."
    assert mail["Bcc"] is None and not mail.defects and mail["Date"].datetime.year >= 2025
    text = mail.get_content()
    assert f"{server.url}/runs/1\r\n" in text
    assert r"""Row 1 of 'loop', {"n":0,"market":"\r\n.\r\n東京","big":12345678901234567890.123}: """ in text


@pytest.mark.parametrize("tls", ["implicit", "none"])
def test_the_other_ways_to_connect(rowcall, tls):
    with Mailbox(rowcall, tls) as mailbox:
        run_and_tell(rowcall)
    assert mailbox.subjects() == ["Run 1 of 'n' ended SUCCESS."]
    assert "rowcall runs show 1" in mailbox.mails[0][1].get_content()


def test_the_password_goes_only_to_a_server_that_proves_itself(rowcall):
    with Mailbox(rowcall) as untrusted:
        untrusted.name_it(ca_file=str(make_certificate(rowcall.folder, "other")[0]))
        assert "certificate" in run_and_tell(rowcall)
    with Mailbox(rowcall, "none") as plain:
        plain.name_it(tls="starttls")
        wait_until(lambda: "STARTTLS" in run_and_tell(rowcall))
    assert (untrusted.sign_ins, plain.sign_ins) == (0, 0)


def test_mail_outlasts_an_outage_and_a_crash_in_order(server, rowcall, mailbox):
    mailbox.answer = "451 Try later"
    server.run(server.create_job(PASSING, name="n", email_notifications={"on_start": OPS, "on_success": OPS}))
    wait_until(lambda: "451 Try later" in server.log_file.read_text())
    server.stop(signal.SIGKILL)
    mailbox.answer = "250 OK"
    rowcall.write("home/rowcall.yml", {"mail": mailbox.settings, "server_url": "https://rowcall.example.com/"})
    server.start()
    wait_until(lambda: len(mailbox.mails) == 2)
    assert mailbox.subjects() == ["Run 1 of 'n' started.", "Run 1 of 'n' ended SUCCESS."]
    assert "https://rowcall.example.com/runs/1" in mailbox.mails[1][1].get_content()
    assert PASSWORD not in server.log_file.read_text()


def test_a_refusal_is_final_unless_the_settings_can_mend_it(rowcall, mailbox):
    mailbox.answer = "550 5.1.1 No such user"
    said = run_and_tell(rowcall, [*OPS, "x>\r\nRCPT TO:<y@example.com"])
    assert "never delivered to 'ops@example.com': the mail server answered '550 5.1.1 No such user'" in said
    assert "that is no e-mail address" in said and mailbox.sign_ins == 1
    mailbox.name_it(user="other")
    assert "not yet delivered to 'ops@example.com': the mail server answered '535" in run_and_tell(rowcall)


def test_mail_that_waits_is_kept_and_named(rowcall, mailbox):
    mailbox.answer = "550 Relaying denied"
    assert "run 1 is not yet delivered" in run_and_tell(rowcall)
    assert "run 1 is not yet delivered" in run_and_tell(rowcall)
    rowcall.write("home/rowcall.yml", {})
    wait_until(lambda: "names no server for e-mail" in run_and_tell(rowcall))
    mailbox.answer = "250 OK"
    mailbox.name_it()
    wait_until(lambda: "not yet" not in run_and_tell(rowcall))
    assert mailbox.subjects()[:2] == [f"Run {number} of 'n' ended SUCCESS." for number in (1, 2)]


def test_a_slow_server_gets_each_mail_once(rowcall, mailbox):
    mailbox.delay = 6
    run_and_tell(rowcall)
    mailbox.delay = 0
    run_and_tell(rowcall)
    assert mailbox.subjects() == [f"Run {number} of 'n' ended SUCCESS." for number in (1, 2)]


def test_slips_in_the_settings_are_named_and_show_no_password(rowcall):
    told = {"email_notifications": {"on_failure": OPS}, "webhook_notifications": {"on_failure": [{"id": "ops"}]}}
    rowcall.bundle({"j": {"tasks": PASSING, **told}})
    mail = "mail:\n  address: 127.0.0.1\n  from: a@example.com\n"

    def warnings(text, file="home/rowcall.yml"):
        rowcall.write(file, text)
        return rowcall("deploy").stderr

    for line in "password: hunter2", "pasword: hunter2", "password: 'hunter2' x":
        said = warnings(f"{mail}  user: a\n  {line}\n")
        assert "rowcall.yml:5" in said and "hunter2" not in said
    assert "'server_url' begins with" in warnings(f"{mail}server_url: example.com")
    assert "slak" in warnings(f"{mail}destinations: {{ops: {{url: 'http://127.0.0.1/', type: slak}}}}")
    assert "'mail' has no effect here" in warnings(mail, "rowcall.yml")


def test_a_slow_task_warns_once_and_goes_on(rowcall, mailbox):
    def expecting(seconds):
        rule = {"metric": "RUN_DURATION_SECONDS", "op": "GREATER_THAN", "value": seconds}
        return {"health": {"rules": [rule]}, "email_notifications": {"on_duration_warning_threshold_exceeded": OPS}}

    script = rowcall.write("slow.py", "import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)")
    task = {"task_key": "slow", "spark_python_task": {"python_file": script}, **expecting(1)}
    process = rowcall.start("run", rowcall.job([task], name="n", **expecting(3600)))
    wait_until(mailbox.subjects)
    rowcall.write("go", "")
    rowcall.finish(process)
    assert mailbox.subjects() == ["Task 'slow' in run 1 of 'n' is taking longer than 1.0 s."]
    assert "task 'slow' took longer than the expected 1.0 s" in rowcall("runs", "show", 1).stdout


def test_without_a_server_a_run_is_silent_and_a_deployment_warns(rowcall):
    assert "mail" not in run_and_tell(rowcall)
    job = {"tasks": PASSING, "email_notifications": {"on_failure": [*OPS, "ops"]}}
    rowcall.bundle({"j": job})
    assert "NO_MAIL_SERVER" in rowcall("deploy").stderr
    with Mailbox(rowcall) as mailbox:
        assert "'ops' is no e-mail address" in rowcall("deploy").stderr
        mailbox.name_it(address="smtp.example.com", tls="none")
        assert "in the clear" in rowcall("deploy").stderr
    assert mailbox.mails == []
