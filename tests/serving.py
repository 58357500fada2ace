"""A real server, with the official SDK and plain HTTP as its clients."""

import json
import signal

import requests
from conftest import PATIENCE_SECONDS, wait_until
from databricks.sdk import WorkspaceClient
from databricks.sdk.service import jobs

TOKEN = "a-token-for-these-tests-alone"
OWN = "/api/rowcall/1"
JOBS = "/api/2.2/jobs"


class Server:
    def __init__(self, rowcall, *flags, token=TOKEN):
        self.rowcall, self.flags, self.token = rowcall, flags, token
        self.log_file = rowcall.folder / "server.log"
        self.http = requests.Session()
        self.http.trust_env = False
        self.start()

    def start(self):
        with self.log_file.open("a") as log:
            env = {"ROWCALL_TOKEN": self.token} if self.token else {}
            self.process = self.rowcall.start("serve", "--port", 0, "--json", *self.flags, env=env, stderr=log)
        line = self.process.stdout.readline()
        assert line, self.log_file.read_text()
        self.announced = json.loads(line)
        self.url = self.announced["url"]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.rowcall.finish(self.process, status=-how if how == signal.SIGKILL else 0)

    def sdk(self):
        return WorkspaceClient(host=self.url, token=self.token, auth_type="pat")

    def request(self, method, path, token=None, headers=None, **options):
        """`token=False` sends none."""
        signed = {} if token is False else {"Authorization": f"Bearer {token or self.token}"}
        return self.http.request(
            method, self.url + path, headers=signed | (headers or {}), timeout=PATIENCE_SECONDS, **options
        )

    def call(self, method, path, status=200, **options):
        response = self.request(method, path, **options)
        assert response.status_code == status, response.text
        return response.json()

    def get(self, path, /, status=200, **query):
        return self.call("GET", path, status, params=query)

    def post(self, path, /, status=200, **body):
        return self.call("POST", path, status, json=body)

    def create_job(self, tasks, **settings):
        return self.post(f"{JOBS}/create", **{"name": "job", "tasks": tasks, **settings})["job_id"]

    def wait(self, run_id):
        """The run once it has ended, as the SDK reads it. The SDK's own waiter sleeps whole seconds."""
        wait_until(lambda: self.get(f"{OWN}/runs/{run_id}/progress", wait_ms=1000)["ended"])
        return jobs.Run.from_dict(self.get(f"{JOBS}/runs/get", run_id=run_id))

    def run(self, job_id, **request):
        return self.wait(self.post(f"{JOBS}/run-now", job_id=job_id, **request)["run_id"])

    def events(self):
        return [json.loads(line) for line in self.log_file.read_bytes().splitlines()]
