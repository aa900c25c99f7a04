import pytest

from veridical import VeridicalError
from veridical.guard.dialects import CHAT
from veridical.guard.dialects.gemini import Gemini
from veridical.guard.dialects.messages import Messages
from veridical.guard.dialects.ollama import OllamaChat
from veridical.guard.dialects.responses import Responses


@pytest.mark.parametrize("dialect", [CHAT, Gemini(), Messages(), OllamaChat(), Responses()])
def test_tools_that_nest_too_deeply_are_a_bad_request(dialect):
    tool = {}
    for _ in range(100_000):
        tool = {"items": tool}
    turns = [{"role": "user", "content": "Hi", "parts": [{"text": "Hi"}]}]
    with pytest.raises(VeridicalError, match="nested too deeply"):
        dialect.read({"messages": turns, "input": turns, "contents": turns, "tools": [tool]})
