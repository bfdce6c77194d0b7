"""The storage quotas at their real size, over HTTP."""

from base64 import urlsafe_b64decode
from zlib import decompress

from fastapi.testclient import TestClient
from sqlalchemy import text

from tests.playground.test_playground import create_long_chain
from tests.playground.visitor import PlaygroundClient


def create_client(client, address):
    """Return a client with no cookie yet, which connects to the same application from `address`."""
    return PlaygroundClient(TestClient(client.app, client=(address, 50000)))


def inflate_newest_model(client, byte_count):
    """Record the newest row as `byte_count` long, which spares the test 200 uploads of 1 MB."""
    with client.app.state.context.database.begin_transaction() as connection:
        connection.execute(
            text("UPDATE models SET size = :size WHERE created = (SELECT max(created) FROM models)"),
            {"size": byte_count},
        )


def test_cookieless_flood_evicts_no_draft_of_another_network(start_app):
    client = start_app()
    student = create_client(client, "192.0.2.1").send(create_long_chain(200), "yaml")
    for seed in range(1, 6):
        create_client(client, "198.51.100.1").send(create_long_chain(200, seed), "yaml")
        inflate_newest_model(client, 60_000_000)
    assert "200 variables" in client.get("/playground", params={"state": student.state}).text


def test_share_works_for_everyone_after_cookieless_flood(start_app):
    client = start_app()
    for seed in range(1, 5):
        create_client(client, "198.51.100.1").send(create_long_chain(200, seed), "yaml").send_action("share")
        inflate_newest_model(client, 50_000_000)

    other_network_client = (
        create_client(client, "192.0.2.1").send(create_long_chain(200), "yaml").send_action("share")
    )
    assert not other_network_client.refused
    assert other_network_client.get_share_fragment() == ""

    # The flood's own network has no space left, so the link holds the text.
    model = create_long_chain(200, 9)
    same_network_client = create_client(client, "198.51.100.1").send(model, "yaml").send_action("share")
    encoded = same_network_client.get_share_fragment().removeprefix("yaml=")
    assert decompress(urlsafe_b64decode(encoded + "==")).decode() == model


def test_uploaded_copy_restores_missing_draft(start_app):
    client, model = start_app(), create_long_chain(200)
    client.get("/playground")
    state = PlaygroundClient(client).send(model, "yaml").state
    client.post("/me/erase")
    assert len(client.post("/playground/drafts/missing", data={"state": state}).json()) == 1
    assert client.post("/playground/drafts", files={"content": b"#" * 1_000_001}).status_code == 400
    assert client.post("/playground/drafts", files={"content": model.encode()}).status_code == 204
    assert client.post("/playground/drafts/missing", data={"state": state}).json() == []
    assert "200 variables" in client.get("/playground", params={"state": state}).text


def test_data_export_includes_only_own_stored_models(start_app):
    client, model = start_app(), create_long_chain(200)
    create_client(client, "192.0.2.1").send(create_long_chain(200, 5), "yaml")
    client.get("/playground")
    PlaygroundClient(client).send(model, "yaml")
    assert [(entry["text"], entry["shared"]) for entry in client.get("/me/data").json()["models"]] == [
        (model, False)
    ]
