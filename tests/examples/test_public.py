"""A local server stands in for GitHub, with each file at the address that the data's manifest gives."""

import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
from scipy.io import savemat

from radnest.errors import InputError
from radnest.examples import public
from radnest.protocol.whole import Protocol


def matlab_file(outcomes):
    file = io.BytesIO()
    savemat(file, {"outcome": outcomes.to_numpy(float)[:, None]})
    return file.getvalue()


@pytest.fixture
def host(shared, monkeypatch):
    manifest = pd.read_csv(shared / "data" / "MANIFEST.tsv", sep="\t")
    paths = {
        f"/{row.source_repo}/{row.commit}/{row.path_in_repo}": shared / "data" / row.local_path
        for row in manifest.itertuples()
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            content = paths[self.path].read_bytes()
            if self.path.endswith(".mat"):
                content = matlab_file(pd.read_csv(paths[self.path])["LungMets"])
            content = server.instead.get(self.path.rpartition("/")[2], content)
            if content is None:
                return self.send_error(503)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.instead = [], {}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setattr(public, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_the_sarcoma_cohort_arrives_whole_and_only_damage_is_fetched_again(host, shared, tmp_path, capfd):
    example = public.fetch("sarcoma", tmp_path)
    original = shared / "data" / "sts_mr_cohort"
    names = sorted(path.relative_to(original) for path in original.glob("*/*"))
    assert sorted(path.relative_to(example.scans) for path in example.scans.glob("*/*")) == names
    assert example.table.read_bytes() == (original / "labels.csv").read_bytes()
    assert "CC BY 3.0" in example.credit
    patients = pd.read_csv(example.table)["PatientID"]
    unscanned = [patient for patient in patients if not (example.scans / patient).exists()]
    assert (
        [patient for patient in patients if patient in example.credit] == unscanned == ["STS_009", "STS_020"]
    )
    assert Protocol().changed(example.changes).table.outcome in pd.read_csv(example.table)

    (example.scans / names[5]).write_bytes(b"cut")
    host.asked.clear()
    public.fetch("sarcoma", tmp_path)
    assert len(host.asked) == 1
    assert all((example.scans / name).read_bytes() == (original / name).read_bytes() for name in names)
    assert capfd.readouterr() == ("", "")


def test_the_meningioma_table(host, tmp_path):
    example = public.fetch("meningioma", tmp_path)
    table = pd.read_csv(example.table)
    assert example.scans is None
    assert len(table) == 88
    assert set(example.changes.values()) <= set(table)


@pytest.mark.parametrize(
    ("name", "file", "content", "words"),
    [
        ("meningioma", "Meningioma-SEG-CLASS.gz", None, "Check the internet connection"),
        ("meningioma", "Meningioma-SEG-CLASS.gz", b"<html>Blocked</html>", "not the published file"),
        ("sarcoma", "outcome.mat", b"<html>Blocked</html>", "not the published file"),
        ("sarcoma", "outcome.mat", matlab_file(pd.Series([0] * 51)), "not the published file"),
        ("glioma", "", None, "There are sarcoma and meningioma"),
    ],
    ids=["server down", "web filter", "not MATLAB", "other outcomes", "unknown name"],
)
def test_a_failed_download_is_explained_and_leaves_no_file(host, tmp_path, name, file, content, words):
    host.instead[file] = content
    with pytest.raises(InputError, match=words):
        public.fetch(name, tmp_path)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
