import subprocess
import sys

import pytest

import veridical


def test_the_public_names_are_these_and_each_resolves():
    classes = ["Finding", "Guard", "Report", "Settings", "VeridicalError"]
    assert veridical.__all__ == [*classes, "report_of", "wrap"]
    assert [getattr(veridical, name).__name__ for name in veridical.__all__] == veridical.__all__
    with pytest.raises(AttributeError):
        _ = veridical.Engine


@pytest.mark.parametrize(
    ("module", "absent"), [("veridical._cli.main", "numpy"), ("veridical.server.app", "torch")]
)
def test_importing_stays_light(module, absent):
    code = f"import sys, {module}; sys.exit({absent!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_wrapper_imports_no_sdk():
    sdks = {"openai", "anthropic", "google.genai", "ollama"}
    code = f"import sys; from veridical import wrap; sys.exit(bool({sdks} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
