import json
from http.client import HTTPConnection

import psutil
import pytest
from bayesfig.build.paths import ResultsFolder
from bayesfig.core.errors import UserError
from bayesfig.watch.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    project = tmp_path_factory.mktemp("served")
    for name in ("results/figures", "results-private"):
        (project / name).mkdir(parents=True)
    for name in ("private.csv", "results-private/private.csv"):
        (project / name).write_text("private")
    (project / "results/index.html").write_text("<body>The gallery</body>")
    (project / "results/figures/größe.svg").write_text("<svg/>")
    (project / "results/link.csv").symlink_to("../private.csv")
    (project / "results/up").symlink_to("..")
    (project / "results/loop").symlink_to("loop")
    with Server(0) as server:
        server.results = ResultsFolder(project / "results")
        yield server


def get(server, path, **headers):
    connection = HTTPConnection(*server.server_address, timeout=30)
    connection.request("GET", path.replace("SECRET", server.secret), headers=headers)
    return connection.getresponse()


def test_it_listens_on_loopback_alone(server):
    port = server.server_address[1]
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
    with pytest.raises(UserError, match=f"port {port} cannot be used"):
        Server(port)


def test_it_serves_the_results(server):
    page = get(server, "/SECRET/").read()
    assert page.startswith(b"<body>The gallery")
    assert b"EventSource" in page
    picture = get(server, "/SECRET/figures/gr%C3%B6%C3%9Fe.svg?0123", Host="localhost:9")
    assert (picture.getheader("Content-Type"), picture.read()) == ("image/svg+xml", b"<svg/>")
    assert get(server, "/SECRET").getheader("Location") == f"/{server.secret}/"


@pytest.mark.parametrize(
    "path",
    [
        "../private.csv",
        "%2e%2e/private.csv",
        "figures/..%2f..%2fprivate.csv",
        "../results-private/private.csv",
        "PROJECT/private.csv",
        "link.csv",
        "up/private.csv",
        "loop",
        "figures",
        "a%00b",
        "a" * 300,
    ],
)
def test_it_serves_nothing_else(server, path):
    assert get(server, "/SECRET/" + path.replace("PROJECT", str(server.results.root.parent))).status == 404


@pytest.mark.parametrize("host", ["elsewhere.test", "localhost.elsewhere.test:80", ""])
def test_it_refuses_a_foreign_host(server, host):
    assert get(server, "/SECRET/", Host=host).status == 403


@pytest.mark.parametrize("path", ["/", "/index.html", "/wrong/index.html", "/.news"])
def test_it_refuses_whoever_lacks_the_address(server, path):
    response = get(server, path)
    assert response.status == 403
    assert server.secret.encode() not in response.read()


def test_the_news_follows_the_build(server):
    stream = get(server, "/SECRET/.news")
    assert json.loads(stream.readline().removeprefix(b"data:"))["refusal"] == ""
    server.announce(refusal="line 3:\nno")
    stream.readline()
    assert json.loads(stream.readline().removeprefix(b"data:"))["refusal"] == "line 3:\nno"
