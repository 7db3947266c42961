"""Fills corpus/ from the examples and the recordings, and writes a dictionary of field names."""

import base64
import json
import re
import shlex
import tarfile
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SYNTAX = [
    "---", "```", "<<EOF", "<<: ", "&a ", "*a", "!!str ", "|-", ">+", "{{", "\\u", "$'", "${",
    "curl ", "kubectl exec ", " -- ", "--resolve ", "--connect-to ", "--data-raw ", "-G ", "-u ",
    "-----BEGIN PRIVATE KEY-----", "kind: Secret", "#v1.", "%2", "\u00a0", "\u201c", "\ufeff", "\r\n",
]
LOG_LINE = (
    '[2026-01-01T00:00:00.000Z] "GET /a?b HTTP/1.1" 503 UH no_healthy_upstream - "-" 0 19 0 - "-" '
    '"curl/8" "7" "reviews:9080" "10.0.0.2:9080" outbound|9080||reviews.default.svc.cluster.local '
    "- 10.96.0.1:9080 10.0.0.1:4000 - default"
)


def recordings():
    """Each case's case.json, and the bytes of its input."""
    for archive in sorted(ROOT.glob("tests/conformance/*.tar.xz")):
        with tarfile.open(archive) as tar:
            files = {Path(it.name): tar.extractfile(it).read() for it in tar if it.isfile()}
        for path in (it for it in files if it.name == "case.json"):
            case = json.loads(files[path])
            worlds = case.get("world", [])
            worlds = [worlds] if isinstance(worlds, str) else worlds
            paths = [path.parent.parent / "worlds" / f"{name}.yaml" for name in worlds]
            paths += [path.with_name(name) for name in ("mesh.yaml", "envoy.yaml", "paste.txt")]
            yield case, [files[it] for it in paths if it in files]


def pick(mapping, *names):
    return {name: mapping[name] for name in names if name in mapping}


def link(scenario):
    deflated = zlib.compress(json.dumps(scenario).encode())[2:-4]
    return b"v1." + base64.urlsafe_b64encode(deflated)


def typed(request):
    headers = request.get("headers", {})
    pairs = headers.items() if isinstance(headers, dict) else headers
    lines = [f"{name}: {value}" for name, value in pairs]
    flags = [word for line in lines for word in ("-H", line)]
    method = request.get("method", "GET")
    command = shlex.join(["curl", "-sS", "-X", method, *flags, request["url"]])
    yield command
    if lines:
        yield f"kubectl exec -n shop deploy/web -c app -- {command}"
        yield "\n".join([f"{method} / HTTP/1.1", "Host: reviews", *lines])


def seeds():
    yield "curl", LOG_LINE.encode()
    for path in sorted(ROOT.glob("static/examples/*.yaml")):
        for target in ("reader", "links", "pipeline"):
            yield target, path.read_bytes()
    for case, texts in recordings():
        requests = case.get("requests", [])[:8]
        requests = [pick(it, "url", "method", "headers", "from") for it in requests]
        scenario = {"version": 1, "files": [], "requests": requests, **pick(case, "from", "upstreams")}
        yield "reader", texts[-1]
        yield "pipeline", json.dumps(scenario).encode() + b"\f" + b"\n---\n".join(texts)
        scenario["files"] = [{"name": "mesh.yaml", "text": texts[-1].decode(errors="replace")}]
        yield "links", link(scenario)
        yield "links", texts[-1]
        yield from (("curl", text.encode()) for it in requests for text in typed(it))


def dictionary():
    words = set(SYNTAX)
    for path in ROOT.glob("crates/manifest/src/**/*.rs"):
        words.update(re.findall(r'= "(\w{3,40})"', path.read_text()))
    for path in ROOT.glob("crates/xds/messages/*.txt"):
        words.update(re.findall(r"(?m)^  ([a-z_]{3,40}) ", path.read_text()))
    spelt = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    return "".join(f'"{word}"\n' for word in spelt)


if __name__ == "__main__":
    for target, data in seeds():
        folder = HERE / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"seed-{zlib.crc32(data):08x}").write_bytes(data)
    (HERE / "corpus" / "words.dict").write_text(dictionary())
