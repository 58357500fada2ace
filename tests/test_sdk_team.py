"""Principals, tokens, permissions and grants, through the official SDK."""

import pytest
from conftest import sql_task
from databricks.sdk import WorkspaceClient, errors
from databricks.sdk.service import catalog, iam, jobs, sql, workspace
from openapi import checked

Level = iam.PermissionLevel
Privilege = catalog.Privilege
SCIM = "/2.0/preview/scim/v2"


def client(server, token):
    return WorkspaceClient(host=server.url, token=token, auth_type="pat")


def add_user(server, name):
    """The user's id, and a client that acts as them."""
    user = server.sdk().users.create(user_name=name)
    return user.id, client(server, checked(server, "POST", "/tokens", body={"user_name": name})["token_value"])


def held(permissions):
    return {
        (entry.user_name or entry.group_name, each.permission_level.value, each.inherited)
        for entry in permissions.access_control_list
        for each in entry.all_permissions
    }


def test_users_are_listed_filtered_changed_and_deleted(server):
    w = server.sdk()
    ann_id, ann = add_user(server, "ann@example.com")
    bob = w.users.create(user_name="bob@example.com", display_name="Bob B")
    assert ann.current_user.me().user_name == "ann@example.com"

    def found(text):
        return [user.user_name[:3] for user in ann.users.list(filter=text, count=1)]

    assert found('userName co "@EXAMPLE.com"') == ["ann", "bob"]
    assert found('displayName eq "Bob B"') == found(f'userName co "@" and id ne {ann_id}') == ["bob"]
    assert found('userName sw "ann@" or userName sw "bob@" and active eq false') == ["ann"]
    for text in ("userName", 'userName gt "a"', 'userName eq "a', "colour eq red"):
        with pytest.raises(errors.InvalidParameterValue):
            found(text)
    with pytest.raises(errors.ResourceAlreadyExists):
        w.users.create(user_name="ANN@example.com")
    with pytest.raises(errors.PermissionDenied):
        ann.users.delete(bob.id)

    w.users.update(bob.id, user_name=bob.user_name, display_name="Robert")
    assert w.users.get(bob.id).display_name == "Robert"
    w.users.patch(ann_id, operations=[iam.Patch(op=iam.PatchOp.REPLACE, path="active", value=[{"value": "false"}])])
    with pytest.raises(errors.Unauthenticated):
        ann.current_user.me()
    w.users.patch(ann_id, operations=[iam.Patch(op=iam.PatchOp.REPLACE, value={"active": True})])
    assert ann.current_user.me().active
    w.users.delete(ann_id)
    with pytest.raises(errors.Unauthenticated):
        ann.current_user.me()
    with pytest.raises(errors.NotFound):
        w.users.get(ann_id)


def test_a_group_gains_and_loses_members(server):
    w = server.sdk()
    ann_id, ann = add_user(server, "ann")
    group = w.groups.create(display_name="analysts", members=[iam.ComplexValue(value=ann_id)])
    bob = w.users.create(user_name="bob", groups=[iam.ComplexValue(value=group.id)])

    def members():
        return {member.display for member in w.groups.get(group.id).members}

    assert members() == {"ann", "bob"}
    w.groups.patch(group.id, operations=[iam.Patch(op=iam.PatchOp.REMOVE, path=f'members[value eq "{bob.id}"]')])
    assert members() == {"ann"}
    [admins] = w.groups.list(filter="displayName eq admins")
    w.groups.patch(admins.id, operations=[iam.Patch(op=iam.PatchOp.ADD, value={"members": [{"value": group.id}]})])
    ann.users.delete(bob.id)
    w.groups.update(group.id, display_name="analysts")
    assert members() == set()
    with pytest.raises(errors.PermissionDenied):
        ann.groups.delete(group.id)


def test_tokens_of_a_user_and_of_a_service_principal(server):
    w = server.sdk()
    _, ann = add_user(server, "ann")
    made = ann.tokens.create(comment="laptop", lifetime_seconds=3600)
    assert made.token_info.expiry_time > made.token_info.creation_time
    assert sorted(token.comment for token in ann.tokens.list()) == ["", "laptop"]
    assert len(list(w.token_management.list(created_by_username="ann"))) == 2
    ann.tokens.delete(made.token_info.token_id)
    with pytest.raises(errors.ResourceDoesNotExist):
        ann.tokens.delete(made.token_info.token_id)

    robot = w.service_principals.create(display_name="robot")
    made = w.token_management.create_obo_token(robot.application_id, comment="deploys")
    as_robot = client(server, made.token_value)
    assert as_robot.current_user.me().user_name == robot.application_id
    assert w.token_management.get(made.token_info.token_id).token_info.comment == "deploys"
    w.token_management.delete(made.token_info.token_id)
    with pytest.raises(errors.Unauthenticated):
        as_robot.current_user.me()
    with pytest.raises(errors.InvalidParameterValue):
        w.token_management.create_obo_token("ann")


def test_a_job_is_shared(server):
    (_, ann), (_, bob) = add_user(server, "ann"), add_user(server, "bob")
    job_id = ann.jobs.create(
        name="job", tasks=[jobs.Task("a", condition_task=jobs.ConditionTask(jobs.ConditionTaskOp.EQUAL_TO, "1", "1"))]
    ).job_id
    with pytest.raises(errors.PermissionDenied):
        bob.jobs.get(job_id)
    viewer = iam.AccessControlRequest(user_name="bob", permission_level=Level.CAN_VIEW)
    assert held(ann.permissions.update("jobs", str(job_id), access_control_list=[viewer])) == {
        ("ann", "IS_OWNER", False),
        ("bob", "CAN_VIEW", False),
        ("admins", "CAN_MANAGE", True),
    }
    assert bob.jobs.get(job_id).creator_user_name == "ann"
    assert len(bob.jobs.get_permission_levels(str(job_id)).permission_levels) == 4
    with pytest.raises(errors.InvalidParameterValue, match="exactly one owner"):
        server.sdk().permissions.set("jobs", str(job_id), access_control_list=[viewer])
    viewer.user_name = "nobody"
    with pytest.raises(errors.NotFound, match="Could not find principal"):
        ann.permissions.update("jobs", str(job_id), access_control_list=[viewer])


def test_a_folder_a_query_and_a_scope_are_shared(server):
    (_, ann), (_, bob) = add_user(server, "ann"), add_user(server, "bob")
    ann.workspace.mkdirs("/Users/ann/shared/inner")
    outer, inner = (str(ann.workspace.get_status("/Users/ann/shared" + rest).object_id) for rest in ("", "/inner"))
    reader = iam.AccessControlRequest(user_name="bob", permission_level=Level.CAN_READ)
    ann.permissions.set("directories", outer, access_control_list=[reader])
    assert held(bob.permissions.get("directories", inner)) >= {("bob", "CAN_READ", True), ("ann", "CAN_MANAGE", True)}

    query = ann.queries.create(query=sql.CreateQueryRequestQuery(display_name="q", query_text="SELECT 1"))
    assert list(bob.queries.list()) == []
    everyone = iam.AccessControlRequest(group_name="users", permission_level=Level.CAN_VIEW)
    ann.permissions.update("queries", query.id, access_control_list=[everyone])
    assert bob.queries.get(query.id).owner_user_name == "ann"

    ann.secrets.create_scope("Keys")
    ann.secrets.put_acl("keys", "bob", workspace.AclPermission.WRITE)
    bob.secrets.put_secret("KEYS", "key", string_value="value")
    assert {it.principal: it.permission.value for it in ann.secrets.list_acls("keys")} == {
        "ann": "MANAGE",
        "bob": "WRITE",
    }
    ann.secrets.delete_acl("keys", "bob")
    with pytest.raises(errors.ResourceDoesNotExist):
        ann.secrets.get_acl("keys", "bob")
    ann.secrets.create_scope("common", initial_manage_principal="users")
    assert [scope.name for scope in bob.secrets.list_scopes()] == ["common"]


def test_grants_are_changed_and_inherited(server, rowcall):
    w = server.sdk()
    _, ann = add_user(server, "ann")
    rowcall.sql("CREATE CATALOG shop; CREATE SCHEMA shop.sales; CREATE TABLE shop.sales.t (n INT)")

    def change(kind, name, **lists):
        changed = w.grants.update(kind, name, changes=[catalog.PermissionsChange(principal="ann", **lists)])
        return {each for assignment in changed.privilege_assignments for each in assignment.privileges}

    change("catalog", "shop", add=[Privilege.USE_CATALOG, Privilege.USE_SCHEMA, Privilege.MODIFY])
    wanted = [Privilege.USE_CATALOG, Privilege.USE_SCHEMA, Privilege.SELECT]
    assert change("CATALOG", "shop", add=wanted, remove=[Privilege.ALL_PRIVILEGES]) == set(wanted)
    assert ann.tables.get("shop.sales.t").owner == w.current_user.me().user_name
    assert w.grants.get("table", "shop.sales.t").privilege_assignments == []
    [found] = w.grants.get_effective("table", "shop.sales.t", principal="ann").privilege_assignments
    assert (Privilege.SELECT, "shop") in [(each.privilege, each.inherited_from_name) for each in found.privileges]
    body = {"changes": [{"principal": "ann", "add": ["SELECT; DROP CATALOG shop"]}]}
    checked(server, "PATCH", "/2.1/unity-catalog/permissions/{type}/{name}", 400, body, type="catalog", name="shop")


def test_the_answers_have_the_shapes_that_the_ui_expects(server):
    for kind, name in {"Users": "userName", "Groups": "displayName", "ServicePrincipals": "displayName"}.items():
        made = checked(server, "POST", f"{SCIM}/{kind}", body={name: f"one of the {kind}"})
        assert made in checked(server, "GET", f"{SCIM}/{kind}")["Resources"]
        assert checked(server, "PATCH", f"{SCIM}/{kind}/{{id}}", id=made["id"], body={"Operations": []}) == made
        checked(server, "DELETE", f"{SCIM}/{kind}/{{id}}", id=made["id"])
    made = checked(server, "POST", "/2.0/token/create", body={"comment": "mine"})["token_info"]
    for route in ("/2.0/token/list", "/2.0/token-management/tokens"):
        assert made in checked(server, "GET", route)["token_infos"]
    job_id = server.create_job([sql_task("a", "SELECT 1")])
    for route in ("", "/permissionLevels"):
        checked(server, "GET", "/2.0/permissions/jobs/{id}" + route, id=job_id)
    for route in ("permissions", "effective-permissions"):
        checked(server, "GET", f"/2.1/unity-catalog/{route}/{{type}}/{{name}}", type="catalog", name="main")
