"""A server's home with one of each thing that a request can name, and values that a request should not hold."""

from conftest import lookup_and_loop, notebook_task, sql_task
from serving import OWN

EDGE_NUMBERS = [-1, 0, 2**31, 2**53, 2**63 - 1, -(2**63)]
EDGE_TEXTS = ["", " ", "\0", "..", "`", "'", "{{", "é" * 300, "/" + "x" * 300, "/x" * 2500]

SCIM = "/api/2.0/preview/scim/v2"
TABLE = "workspace.default.shops"
# Its first and fifth rows fail.
LOOP = lookup_and_loop(
    f"SELECT * FROM {TABLE}", sql_task("check", "SELECT 1 DIV (CAST(:n AS INT) % 4) AS v", {"n": "{{input.id}}"})
)


class FilledHome:
    def __init__(self, server):
        rows = "SELECT id, concat('m', id % 3) AS market FROM range(6)"
        for text in (f"CREATE TABLE {TABLE} AS {rows}", "CREATE VOLUME workspace.default.files", "SELECT 1"):
            answer = server.post("/api/2.0/sql/statements", statement=text, warehouse_id="default", wait_timeout="50s")
        self.statement = answer["statement_id"]
        server.post(f"{OWN}/notebooks", path="/Shared/n", language="SQL", cells=[{"text": "SELECT 1"}])
        self.folder = server.get("/api/2.0/workspace/get-status", path="/Shared")["object_id"]
        self.session = server.post(f"{OWN}/notebooks/sessions", path="/Shared/n")["session_id"]
        write = [sql_task("lookup", f"INSERT INTO {TABLE} VALUES (7, 'm')"), notebook_task("check", "/Shared/n")]
        self.jobs = [server.create_job(tasks, parameters=[{"name": "id", "default": "1"}]) for tasks in (LOOP, write)]
        self.runs = [server.run(job).run_id for job in self.jobs]
        self.query = server.post("/api/2.0/sql/queries", query={"display_name": "q", "query_text": "SELECT 1"})["id"]
        self.user = server.post(f"{SCIM}/Users", userName="user@example.com")["id"]
        self.group = server.post(f"{SCIM}/Groups", displayName="readers")["id"]
        self.robot = server.post(f"{SCIM}/ServicePrincipals", displayName="robot")["id"]
        self.token = server.post(f"{OWN}/tokens", user_name="user@example.com")["token_info"]["token_id"]
