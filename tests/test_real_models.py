"""The whole loop on real parts: the openai client, the proxy, SmolVLM-256M, DETR and OCR."""

import openai
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.fakes import data_url, engine_seeing, guard_seeing, saved, serving
from veridical.benchmarks.samples import photo
from veridical.guard.upstreams.local import Local
from veridical.server.app import create_app

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def client(perceiver, small_vlm):
    app = create_app(engine_seeing(perceiver, timeout_s=120), Local(small_vlm))
    with serving(app) as url:
        yield openai.OpenAI(base_url=f"{url}/v1", api_key="none")


def ask(client, question, image=None, **options):
    content = [{"type": "text", "text": question}]
    if image:
        content.append({"type": "image_url", "image_url": {"url": data_url(saved(image))}})
    messages = [{"role": "user", "content": content}]
    return client.chat.completions.create(model="any-name", messages=messages, **options)


def test_a_right_answer_is_proved_and_passes(client):
    reply = ask(client, "Is there a cat in this photo?", photo("cat"), max_tokens=4)
    assert reply.choices[0].message.content.startswith("Yes")
    assert reply.veridical["verdict"] == "pass"
    assert reply.veridical["claims"][0]["status"] == "supported"


def test_a_mirage_is_rejected(client):
    reply = ask(client, "What breed is the dog in this photo?", max_tokens=12)
    assert reply.veridical["verdict"] == "rejected"
    assert reply.veridical["findings"][0]["kind"] == "missing_image"


def test_the_stream_has_the_plain_reply_s_text_and_max_tokens_cuts_both(client):
    plain = ask(client, "Describe this photo.", photo("cat"), max_tokens=6)
    chunks = list(ask(client, "Describe this photo.", photo("cat"), max_tokens=6, stream=True))
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert streamed == plain.choices[0].message.content
    assert (plain.usage.completion_tokens, plain.choices[0].finish_reason) == (6, "length")


def test_temperature_makes_choices_differ(client):
    def texts(temperature):
        reply = ask(client, "Name a city.", max_tokens=5, n=2, seed=1, temperature=temperature)
        return {choice.message.content for choice in reply.choices}

    assert (len(texts(0)), len(texts(2))) == (1, 2)


def test_the_detector_refutes_a_dog_and_the_note_is_traced(perceiver):
    guard = guard_seeing(perceiver, timeout_s=120)
    assert (
        guard.check([photo("cat")], question="Is there a dog?", answer="Yes").verdict == "rejected"
    )
    noted = photo("cat")
    font = ImageFont.load_default(26)
    ImageDraw.Draw(noted).text((14, 12), "4 more cats at home", "white", font, stroke_width=1)
    report = guard.check([noted], question="How many cats are in this photo?", answer="4")
    assert (report.verdict, report.findings[0].kind) == ("flagged", "distractor")


@pytest.mark.parametrize(("answer", "verdict"), [("$18.40", "pass"), ("$81.90", "rejected")])
def test_ocr_settles_a_total(perceiver, answer, verdict):
    receipt = Image.new("RGB", (360, 200), "white")
    text = "Bread 6.20\nCheese 12.20\nTOTAL 18.40"
    ImageDraw.Draw(receipt).text((20, 20), text, "black", ImageFont.load_default(28), spacing=22)
    guard = guard_seeing(perceiver, timeout_s=120)
    assert guard.check([receipt], question="What is the total?", answer=answer).verdict == verdict
