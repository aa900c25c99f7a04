import base64
import json
import os
import stat
import string
import subprocess
import sys
from random import Random

import pytest

from tests.fakes import IMAGE
from veridical import Finding, Report
from veridical.guard.audit import Audit, Event
from veridical.guard.report import CheckedClaim, Unchecked

KEY = "sk-" + "a" * 24


def event(answer):
    finding = Finding(kind="unsupported_claim", message=f"The answer says {answer}, but it isn't.")
    report = Report(
        id="1", verdict="flagged", answer=answer, original_answer=answer, findings=[finding]
    )
    return Event(report, "What does it say?", 1, "enforce", "flagged")


def test_a_key_that_a_finding_quotes_is_not_logged(tmp_path):
    log = tmp_path / "log"
    Audit(log)(event(KEY))
    assert KEY not in log.read_text()
    [finding] = json.loads(log.read_text())["report"]["findings"]
    assert finding["message"] == "The answer says [removed], but it isn't."


def test_a_password_among_a_call_s_arguments_is_not_logged(tmp_path):
    places = {"hunter22": "/login/password", "R-100": "/number"}
    said = [(text, {"span": (0, 1), "path": path, "tool_call": 0}) for text, path in places.items()]
    claims = [CheckedClaim(text=text, status="contradicted", **at) for text, at in said]
    findings = [
        Finding(kind="unsupported_claim", message=f"Not {text}.", **at) for text, at in said
    ]
    report = event("").report.model_copy(update={"claims": claims, "findings": findings})
    Audit(log := tmp_path / "log")(Event(report, "Log in.", 1, "enforce", "flagged"))
    assert [log.read_text().count(text) for text in places] == [0, 2]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_a_rotated_log_is_still_for_its_owner_alone(tmp_path):
    log = tmp_path / "log"
    audit = Audit(log)
    old = log.rename(tmp_path / "log.1")
    audit(event("two"))
    audit(event("three"))
    assert log.read_text().count("\n") == 2
    assert {stat.S_IMODE(path.stat().st_mode) for path in (old, log)} == {0o600}


def code(length, alphabet=string.ascii_letters + string.digits):
    """Made here, so that no scanner takes this file for a leak."""
    return "".join(Random(length).choices(alphabet, k=length))


def logged(tmp_path, text):
    report = event(text).report.model_copy(
        update={
            "unchecked": [Unchecked(code="rule_unknown", message=text)],
            "claims": [CheckedClaim(text=text, span=(0, len(text)), status="unknown")],
        }
    )
    Audit(tmp_path / "log")(Event(report, text, 1, "enforce", "flagged"))
    return json.loads((tmp_path / "log").read_text().splitlines()[-1])


HEX = "0123456789abcdef"
KEYS = {
    "Hugging Face": "hf_" + code(34, string.ascii_letters),
    "Groq": "gsk_" + code(52),
    "xAI": "xai-" + code(80),
    "GitHub": "ghp_" + code(36),
    "GitHub, fine-grained": f"github_pat_{code(22)}_{code(59)}",
    "GitLab": f"glpat-{code(9)}-{code(10)}",
    "Stripe": "sk_live_" + code(24),
    "Stripe, restricted": "rk_test_" + code(24),
    "OpenAI": f"sk-proj-{code(20)}_{code(13)}-{code(90)}",
    "Anthropic": f"sk-ant-api03-{code(80)}-{code(12)}",
    "OpenRouter": "sk-or-v1-" + code(64, HEX),
    "Google": f"AIza{code(12)}-{code(11)}_{code(10)}",
    "AWS": "AKIA" + code(16, string.ascii_uppercase + "234567"),
    "Slack": f"xoxb-{code(12, string.digits)}-{code(24)}",
    "Replicate": "r8_" + code(37),
    "Databricks": "dapi" + code(32, HEX),
    "JWT": f"eyJ{code(17)}.eyJ{code(40)}.{code(20)}_{code(22)}",
    "no prefix": code(32),
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize(
    "around", ["Why does {} fail?", 'KEY="{}"', '"a\\n{}"', "密钥是{}。", "?q=my%20{}&a=1"]
)
def test_a_key_is_in_no_field(tmp_path, key, around):
    line = logged(tmp_path, around.format(key))
    assert key[-10:] not in json.dumps(line)
    assert line["question"].count("[removed]") == 1
    assert line["question"].endswith(around.partition("{}")[2])


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("api-key: {}", code(32, HEX)),
        ('{{"access_token": "{}"}}', "0b1f3c52-7d1e-4a60-9c55-2f6e8a41d7b3"),
        ("Authorization: Bearer {}", code(40, HEX)),
        ("Authorization: Basic {}", "dXNlcjpodW50ZXIyMg=="),
        ("aws_secret_access_key = {}", f"{code(13)}/{code(7)}+{code(18)}"),
        ("https://a.example/x.png?sig={}&v=2", f"{code(20)}%2B{code(21)}"),
        ("My password is {} now", "hunter22!"),
        ("postgres://app:{}@db/main", "swordfish"),
        ("-----BEGIN EC PRIVATE KEY-----{}-----END EC PRIVATE KEY-----", f"\n{code(64)}\nA/b=\n"),
        ("data:image/png;base64,{}", base64.b64encode(IMAGE).decode()),
        ("See:\n{}", base64.encodebytes(IMAGE).decode().strip()),
        ("Bytes: {}", IMAGE.hex()),
    ],
    ids=lambda text: text[:12],
)
def test_a_secret_or_an_image_is_known_by_what_is_around_it(tmp_path, around, secret):
    assert logged(tmp_path, around.format(secret))["question"] == around.format("[removed]")


@pytest.mark.parametrize(
    "text",
    [
        "Is sk-learn-compatible-estimators a risk-free-investment-strategy?",
        "Call hf_hub_download_with_retries, as in xai-explainable-methods-2024.",
        "Qwen2VLForConditionalGenerationWithValueHead raised it.",
        "The key is straightforwardness, the token: international-shipping-2024.",
        "A password is required. Password: forgotten? Basic responsibilities first.",
        "IBAN DE89370400440532013000, VIN 1HGCM82633A004352, parcel 1Z999AA10123456784",
        f"Commit {code(40, HEX)}, order 0b1f3c52-7d1e-4a60-9c55-2f6e8a41d7b3",
        "IMG_20240101_123456_HDR.jpg is at http://localhost:8080/a@2x.png",
        "https://shop.example/" + "garden-furniture/Teak-Table-120/" * 8,
        "Total\n" + "-" * 240 + "\n" + ("=" * 70 + "\n") * 3,
        "ACGT" * 80 + " " + "3141592653" * 30,
        "It starts -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.",
    ],
    ids=lambda text: text[:12],
)
def test_ordinary_text_is_kept(tmp_path, text):
    line = logged(tmp_path, text)
    assert line["question"] == line["report"]["answer"] == text
    assert line["report"]["claims"][0]["text"] == text


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on a file's size")
def test_a_short_write_is_told_and_spoils_no_other_line(tmp_path):
    script = """
import resource, sys
from pathlib import Path
from veridical import Report
from veridical.guard.audit import Audit, Event

log = Path(sys.argv[1])
def tell(audit, name):
    report = Report(id=name, verdict="flagged", answer="", original_answer="")
    audit(Event(report, "", 0, "enforce", "flagged"))

audit, other, limits = Audit(log), Audit(log), resource.getrlimit(resource.RLIMIT_FSIZE)
tell(audit, "before")
resource.setrlimit(resource.RLIMIT_FSIZE, (log.stat().st_size + 40, limits[1]))
tell(audit, "cut")
print("after the cut", file=sys.stderr)
tell(audit, "lost")
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
tell(other, "another worker's")
tell(audit, "after")
"""
    log = tmp_path / "log"
    run = subprocess.run([sys.executable, "-c", script, log], capture_output=True, text=True)
    losing, _, again = run.stderr.splitlines()
    assert "is losing lines" in losing and again.endswith("Lines lost: 2")
    before, cut, *after = log.read_text().splitlines()
    assert len(cut) == 40
    ids = [json.loads(line)["report"]["id"] for line in (before, *after)]
    assert ids == ["before", "another worker's", "after"]
