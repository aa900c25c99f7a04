"""Each kind of detector, on a tiny model with random weights."""

import os
import string
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from veridical._errors import InputError, MissingExtraError, ModelError
from veridical.benchmarks.samples import photo
from veridical.perception import perceiver
from veridical.perception.images.decode import Picture, encode
from veridical.perception.models import export
from veridical.perception.needs import Needs
from veridical.perception.sources.objects import yolo
from veridical.perception.sources.objects.calibration import Calibration, to_toml
from veridical.perception.sources.objects.detector import open_detector

WIDE = Picture(photo("cat").resize((200, 100)), (400, 200), False)
TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
ONE_LAYER = {"encoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "num_queries": 5}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(export, "cache_dir", lambda: tmp_path / "cache")


@pytest.fixture
def hf():
    import torch
    import transformers

    torch.manual_seed(0)
    return transformers


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


def owl(hf, folder, family="Owlv2"):
    letters = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    tokens = ["!", *letters, "<|startoftext|>", "<|endoftext|>"]
    tokenizer = hf.CLIPTokenizer(
        vocab={t: n for n, t in enumerate(tokens)}, merges=[], pad_token="!"
    )
    config = getattr(hf, f"{family}Config")(
        text_config=TINY | {"vocab_size": len(tokens), "max_position_embeddings": 32},
        vision_config=TINY | {"image_size": 64, "patch_size": 16},
        projection_dim=16,
    )
    model = getattr(hf, f"{family}ForObjectDetection")(config)
    for head in (model.class_head.logit_shift, model.class_head.logit_scale, model.box_head.dense2):
        head.weight.data.zero_()
    images = getattr(hf, f"{family}ImageProcessor")(size={"height": 64, "width": 64})
    return saved(folder, model, getattr(hf, f"{family}Processor")(images, tokenizer))


def dino(hf, folder):
    tokens = [f"[unused{n}]" for n in range(1013)]
    tokens[0], tokens[1012] = "[PAD]", "."
    tokens[100:108] = ["[UNK]", "[CLS]", "[SEP]", "[MASK]", "cat", "dog", "hot", "lamp"]
    swin = hf.SwinConfig(
        embed_dim=8, depths=[1, 1], num_heads=[1, 1], window_size=2, out_indices=[1, 2]
    )
    config = hf.GroundingDinoConfig(
        backbone_config=swin,
        text_config=TINY | {"model_type": "bert", "vocab_size": len(tokens)},
        d_model=32,
        decoder_layers=2,
        num_feature_levels=2,
        **ONE_LAYER,
    )
    processor = hf.GroundingDinoProcessor(
        hf.GroundingDinoImageProcessor(size={"shortest_edge": 32, "longest_edge": 64}),
        hf.BertTokenizer(vocab={t: n for n, t in enumerate(tokens)}),
    )
    return saved(folder, hf.GroundingDinoForObjectDetection(config), processor)


def best(found, label):
    return max((each for each in found if each.label == label), key=lambda each: each.score)


def assert_agrees(found, label, result, index, tolerance=0.001):
    """Our best box for a label is one of Transformers' own, with its score."""
    ours = best(found, label)
    own = result["labels"] == index
    scores, boxes = result["scores"][own].detach().numpy(), result["boxes"][own].detach().numpy()
    assert ours.score == pytest.approx(scores.max(), abs=tolerance)
    assert np.abs(boxes.clip(0, WIDE.size * 2) - ours.box).max(axis=1).min() <= 2


@pytest.mark.parametrize("family", ["OwlViT", "Owlv2"])
def test_owl_agrees_with_transformers(hf, tmp_path, family):
    name = owl(hf, tmp_path, family)
    detector = open_detector(name, "cpu")
    processor = hf.AutoProcessor.from_pretrained(name)
    inputs = processor(text=[["a photo of a lamp"]], images=WIDE.pixels, return_tensors="pt")
    output = hf.AutoModelForZeroShotObjectDetection.from_pretrained(name)(**inputs)
    [result] = processor.post_process_grounded_object_detection(output, 0, [WIDE.size[::-1]])
    found = detector.detect(WIDE, ["lamp", "cat", "far too long " * 9])
    assert {each.label for each in found} == {"lamp", "cat"}
    assert_agrees(found, "lamp", result, 0)
    assert detector.detect(WIDE) == []


def test_grounding_dino_scores_each_noun_by_its_own_tokens(hf, tmp_path):
    name = dino(hf, tmp_path)
    processor = hf.AutoProcessor.from_pretrained(name)
    inputs = processor(text="hot dog. lamp.", images=WIDE.pixels, return_tensors="pt")
    output = hf.AutoModelForZeroShotObjectDetection.from_pretrained(name)(**inputs)
    scores = output.logits[0].detach().sigmoid()
    found = open_detector(name, "cpu").detect(WIDE, ["lamp", "hot dog"])
    for noun, tokens in {"hot dog": slice(1, 3), "lamp": slice(4, 5)}.items():
        expected = float(scores[:, tokens].amin(dim=1).max())
        ours = max((each.score for each in found if each.label == noun), default=0)
        assert ours == pytest.approx(expected, abs=0.001)
    assert found


def test_only_a_noun_that_was_asked_for_and_measured_is_ruled_out(hf, tmp_path, monkeypatch):
    name, path = owl(hf, tmp_path), tmp_path / "c.toml"
    path.write_text(to_toml(Calibration(absent_below=0.95, labels=["dog", "lamp"]), name))
    monkeypatch.setattr(perceiver, "Matcher", lambda *_: None)
    monkeypatch.setattr(perceiver.TextReader, "__init__", lambda *_: None)
    monkeypatch.setattr(perceiver.TextReader, "read", lambda *_, **__: ((), True))
    perceive, data = perceiver.Perceiver(name, "cpu", path), encode(photo("cat"))
    asked = perceive(data, Needs(nouns=frozenset({"lamp", "bus"})))
    assert [ceiling.label for ceiling in asked.ceilings] == ["lamp"]
    unasked = perceive(data)
    assert unasked.takes_nouns
    assert unasked.ceilings == unasked.objects == ()


def test_a_folder_with_no_weights_is_named(hf, tmp_path):
    name = owl(hf, tmp_path)
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="Can't download or load"):
        open_detector(name, "cpu")


def test_rt_detr_has_a_sigmoid_head_a_fixed_size_and_other_spellings(hf, tmp_path):
    resnet = hf.RTDetrResNetConfig(
        embedding_size=8, hidden_sizes=[8, 8], depths=[1, 1], layer_type="basic", out_indices=[2]
    )
    config = hf.RTDetrConfig(
        backbone_config=resnet,
        id2label={0: "Sofa", 1: "tvmonitor"},
        d_model=16,
        encoder_hidden_dim=16,
        encoder_in_channels=[8],
        decoder_in_channels=[16],
        feat_strides=[8],
        encode_proj_layers=[0],
        num_feature_levels=1,
        decoder_layers=1,
        initializer_range=0.3,
        **ONE_LAYER,
    )
    model = hf.RTDetrForObjectDetection(config).eval()
    processor = hf.RTDetrImageProcessor(size={"height": 64, "width": 96})
    name = saved(tmp_path / "model", model, processor)
    found = open_detector(name, "cpu").detect(WIDE)
    output = model(**processor(images=WIDE.pixels, return_tensors="pt"))
    [result] = processor.post_process_object_detection(output, 0, [WIDE.size[::-1]])
    index = int(result["labels"][0])
    assert_agrees(found, ["couch", "tv"][index], result, index, tolerance=0.02)

    (tmp_path / "c.toml").write_text(to_toml(Calibration(labels=["tv", "dog"]), name))
    with pytest.raises(InputError, match=r"lists 'dog', which .* never finds"):
        open_detector(name, "cpu", tmp_path / "c.toml")


def test_choosing_a_kind_imports_no_torch():
    code = "import sys, veridical.perception.perceiver; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_yolo_downloads_nothing_and_its_extra_states_the_licence(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="names no file"):
        open_detector(f"yolo:{tmp_path}/a.pt", "cpu")
    (tmp_path / "a.pt").touch()
    monkeypatch.setattr(yolo, "find_spec", lambda _: None)
    with pytest.raises(MissingExtraError, match=r"'yolo' extra.*AGPL"):
        open_detector(f"yolo:{tmp_path}/a.pt", "cpu")


@pytest.mark.skipif(not find_spec("ultralytics"), reason="needs the yolo extra")
def test_yolo_runs_offline_and_leaves_pillow_alone(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(os, "environ", os.environ | {"YOLO_CONFIG_DIR": str(tmp_path)})
    open_image, ultralytics = Image.open, yolo._ultralytics()
    from ultralytics.nn.tasks import DetectionModel

    network = DetectionModel("yolo11n.yaml", nc=2, verbose=False)
    network.names = {0: "Sofa", 1: "cell_phone"}
    sys.modules["torch"].save({"model": network}, tmp_path / "a.pt")
    found = open_detector(f"yolo:{tmp_path}/a.pt", "cpu").detect(WIDE)
    assert found
    assert all(each.label in ("couch", "cell phone") and each.box[2] <= 400 for each in found)
    assert Image.open is open_image
    assert not (ultralytics.utils.ONLINE or ultralytics.utils.AUTOINSTALL)
    assert capfd.readouterr().out == ""

    (tmp_path / "b.pt").write_text("no model")
    with pytest.raises(ModelError, match="Can't load"):
        open_detector(f"yolo:{tmp_path}/b.pt", "cpu")
