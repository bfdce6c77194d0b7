"""The bundled nginx configuration, with HTTPS and a sub-path, in front of two replicas."""

import os
import re
import shutil
import socket
import ssl
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from html import unescape
from pathlib import Path
from socketserver import BaseRequestHandler, UDPServer

import httpx2 as httpx
import pytest

from tests.pages import HTMX_HEADERS, ExerciseClient, get_exported_attempts
from tests.servers import find_free_port, start_server, wait_until, wait_until_healthy

SITE_CONFIG_PATH = Path(__file__).parents[2] / "deploy/nginx.conf"
NGINX_PATH = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
REPLICA_HOSTS = ("127.0.0.2", "127.0.0.3")
MAIN_CONFIG = """
daemon off; master_process off; pid pid; error_log errors;
events {}
http {
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    access_log access;
    include site.conf;
}
"""

pytestmark = pytest.mark.skipif(
    not (NGINX_PATH and shutil.which("openssl") and sys.platform == "linux"),
    reason="requires nginx, openssl and Linux's multiple loopback addresses",
)


class DNSHandler(BaseRequestHandler):
    """A mock of Docker's DNS server, which resolves a service name to every replica's address."""

    def handle(self):
        query, udp_socket = self.request
        header = query[:2] + struct.pack(">5H", 0x8180, 1, len(REPLICA_HOSTS), 0, 0)
        answers = [
            struct.pack(">3HIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(host) for host in REPLICA_HOSTS
        ]
        udp_socket.sendto(header + query[12:] + b"".join(answers), self.client_address)


@contextmanager
def run_proxy(directory, replicas_port):
    """Run nginx and yield its origin. Only ports and paths differ from the bundled configuration."""
    directory.mkdir()
    openssl_arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem"
    openssl_arguments += " -out fullchain.pem -subj /CN=tutor -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *openssl_arguments.split()], cwd=directory, check=True, capture_output=True)
    with UDPServer(("127.0.0.1", 0), DNSHandler) as dns_server, ExitStack() as stack:
        threading.Thread(target=dns_server.serve_forever, args=[0.01]).start()
        stack.callback(dns_server.shutdown)
        site_config, port = SITE_CONFIG_PATH.read_text(), find_free_port()
        for original, replacement in {
            "listen 80": f"listen 127.0.0.1:{find_free_port()}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/nginx/tls": str(directory),
            "/dev/stdout": "access",
            "127.0.0.11": f"127.0.0.1:{dns_server.server_address[1]}",
            "tutor:8000": f"tutor:{replicas_port}",
        }.items():
            assert original in site_config
            site_config = site_config.replace(original, replacement)
        (directory / "site.conf").write_text(site_config)
        (directory / "nginx.conf").write_text(MAIN_CONFIG)
        error_log = stack.enter_context((directory / "errors").open("a"))
        nginx = subprocess.Popen(
            [NGINX_PATH, "-p", directory, "-c", "nginx.conf", "-e", "stderr"], stderr=error_log
        )
        stack.enter_context(nginx)
        stack.callback(nginx.terminate)
        wait_until(lambda: (directory / "pid").exists() or nginx.poll() is not None)
        assert nginx.poll() is None, (directory / "errors").read_text()
        yield f"https://127.0.0.1:{port}"


def test_proxy_balances_requests_fails_over_and_redacts_logs(course_directory, database_url, tmp_path):
    options = ("--lessons", course_directory, "--database", database_url, "--root-path", "/tutor")
    port, nginx_directory = find_free_port(), tmp_path / "nginx"
    with ExitStack() as stack:
        environment = os.environ | {"FORWARDED_ALLOW_IPS": "*"}
        replicas = [
            stack.enter_context(start_server(*options, host=host, port=port, env=environment))
            for host in REPLICA_HOSTS
        ]
        origin = stack.enter_context(run_proxy(nginx_directory, port))
        for replica in replicas:
            wait_until_healthy(replica)
        ssl_context = ssl.create_default_context(cafile=nginx_directory / "fullchain.pem")
        client = httpx.Client(
            base_url=origin, verify=ssl_context, trust_env=False, headers={"Origin": origin}
        )
        stack.enter_context(client)

        page = client.get("/tutor/lessons/sample")
        assert {"Secure", "HttpOnly", "Path=/tutor"} <= set(page.headers["set-cookie"].split("; "))
        links = {unescape(link) for link in re.findall(r'(?:href|src|action)="(/.*?)"', page.text)}
        assert [link for link in links if not link.startswith("/tutor/")] == []
        assert {client.get(link).status_code for link in links if "/static/" in link} == {200}
        assert (
            client.post("/tutor/revise", data={"make": "test"})
            .headers["location"]
            .startswith("/tutor/revise")
        )
        assert client.get("/tutor/lessons/sample", params={"state": "1" * 20_000}).status_code == 200

        exercise = ExerciseClient(client, "double", "/tutor/lessons/sample")
        for answer in range(1, 31):
            assert exercise.check(answer).status.startswith("Not yet")
        upstream_hosts = re.findall(
            r"200 POST /tutor/lessons \S+ ([\d.]+):", (nginx_directory / "access").read_text()
        )
        assert set(upstream_hosts) == set(REPLICA_HOSTS)

        for size, status in ((1_099_000, 200), (1_101_000, 413)):
            response = client.post(
                "/tutor/playground", files={"content": ("big.yaml", b"#" * size)}, headers=HTMX_HEADERS
            )
            assert (response.status_code, "nginx" in response.text) == (status, False)

        link_page = client.post("/tutor/me/link", follow_redirects=True)
        link = re.search(rf"{re.escape(origin)}/tutor/me/link/([\w-]+)", link_page.text)
        assert client.get(link[0], params={"state": "mine"}, headers={"Referer": link[0]}).status_code == 200

        replicas[0].kill()
        replicas[0].wait()
        for answer in range(31, 41):
            assert exercise.check(answer).status.startswith("Not yet")
        client.base_url = f"{origin}/tutor"
        assert [attempt["raw"] for attempt in get_exported_attempts(client)] == [
            [str(n)] for n in range(1, 41)
        ]

        replicas[1].kill()
        replicas[1].wait()
        assert client.get(link[0], params={"state": "mine"}).status_code == 502
    logs = (nginx_directory / "access").read_text() + (nginx_directory / "errors").read_text()
    assert "502 GET /tutor/me " in logs
    assert [secret for secret in (link[1], "mine") if secret in logs] == []
