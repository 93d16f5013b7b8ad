"""Real Ivy, against one loopback server that plays both the repository and the proxy."""

import base64
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from isogloss.pipeline.spark.jars import delta_jars, find_java

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>io.delta</groupId><artifactId>{}</artifactId><version>{}</version></project>"""
IVY = """<ivysettings><settings defaultResolver="own"/>
<resolvers><ibiblio name="own" m2compatible="true" root="{}"/></resolvers></ivysettings>"""
LOGIN = base64.b64encode(b'ann:p@ss "1').decode()


class Server(BaseHTTPRequestHandler):
    def do_HEAD(self):
        *_, artifact, version, name = self.path.split("/")
        body = {"pom": POM.format(artifact, version), "jar": artifact}.get(name.rpartition(".")[2], "").encode()
        is_proxied = self.path.startswith("http://")
        self.server.proxied.add(is_proxied)
        is_refused = is_proxied and self.headers["Proxy-Authorization"] != f"Basic {LOGIN}"
        self.send_response(407 if is_refused else 200 if body else 404)
        self.send_header("Proxy-Authenticate", 'Basic realm="proxy"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_GET = do_HEAD

    def log_message(self, *arguments):
        pass


@pytest.mark.parametrize("exempt", ["", "example.org, 127.0.0.1"])
def test_jars_come_from_the_users_repository_through_their_proxy(tmp_path, monkeypatch, exempt):
    with ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        server.proxied, address = set(), f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("all_proxy", f"http://ann:p%40ss%20%221@{address}")
        monkeypatch.setenv("no_proxy", exempt)
        monkeypatch.setenv("ISOGLOSS_JARS", str(tmp_path))
        (tmp_path / "ivy.xml").write_text(IVY.format(f"http://{address}/maven"))
        try:
            jars = delta_jars(find_java(), str(tmp_path / "ivy.xml"))
        finally:
            server.shutdown()
    assert (jars[1].read_text(), server.proxied) == ("delta-storage", {not exempt})
