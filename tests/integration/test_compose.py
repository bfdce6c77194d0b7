from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]


def get_published_ports(filename):
    services = yaml.safe_load((ROOT / filename).read_text(encoding="utf-8"))["services"]
    return services["tutor"].get("ports", [])


def test_plain_http_is_published_on_loopback_only():
    assert get_published_ports("compose.yaml") == ["127.0.0.1:8000:8000"]
    assert get_published_ports("compose.replicas.yaml") == []
