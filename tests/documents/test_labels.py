import numpy as np
import pytest

from veridical.guard.reading import reader_in
from veridical.perception.models.encoder import Encoder
from veridical.perception.models.labels import LabelEncoder
from veridical.perception.models.meanings import MeaningEncoder
from veridical.reasoning.reader.fields import Labels


@pytest.fixture(scope="module")
def labels():
    return reader_in(None).labels


@pytest.mark.parametrize(
    ("key", "own", "siblings"),
    [
        ("total", ["TOTAL INCL GST", "Bruttosumme", "Total TTC", "合計"], ["Zw.summe", "Rückgeld"]),
        ("subtotal", ["SUB-T0TAL", "Total excl. GST", "Total HT"], ["CASH"]),
        ("tax amount", ["MwSt 19%", "GST @6%", "НДС"], ["USt-IdNr.", "Total"]),
        ("change", ["CHANGE RM", "Rückgeld", "お釣り"], ["CASH", "Gegeben"]),
        ("invoice number", ["Re.-Nr.", "INVOICENO:", "Facture n°"], ["Kunden-Nr.", "Order No"]),
        ("invoice date", ["Rechnungsdatum", "Date:", "vom"], ["Due date", "Fällig am"]),
        ("the date by which it must be paid", ["Zahlbar bis", "Due"], ["Invoice date"]),
        ("seller name", ["Verkäufer Name", "Supplier"], ["Käufer Name", "Bill to"]),
        ("items unit price", ["Einzelpreis", "P.U. HT"], ["Qty", "Menge"]),
        ("vendor iban", ["IBAN"], ["BIC", "Tel."]),
        ("phone", ["Tel.", "Téléphone"], ["Fax"]),
        ("to", ["TO:", "An"], ["FROM:"]),
        ("tensile modulus", ["TENSILE MODULUS", "Tensi1e modulus:"], ["Melting point", "Total"]),
    ],
)
def test_a_key_fits_its_labels_and_not_their_siblings(labels, key, own, siblings):
    assert labels.likeness([key], own).min() >= 0.5
    assert labels.likeness([key], siblings).max() < 0.2


@pytest.mark.parametrize(
    ("key", "own", "sibling"),
    [("subtotal", "Total excl. GST", "Total incl. GST"), ("debit", "Soll", "Haben")],
)
def test_the_closest_siblings_fall_short_of_fitting(labels, key, own, sibling):
    [[fitting, other]] = labels.likeness([key], [own, sibling])
    assert fitting >= 0.75 and other < 0.5


def test_a_general_key_fits_a_plain_label_best(labels):
    [[plain, narrow]] = labels.likeness(["date"], ["Rechnungsdatum", "Due date"])
    assert plain >= 0.75 > narrow >= 0.2


def test_keys_that_a_model_makes_up_are_not_copied(labels):
    made_up = ["confidence", "total confidence", "expense category", "Buchungskonto", "is valid"]
    assert labels.copied(made_up).max() < 0.5
    assert labels.copied(["total", "summary total", "seller name", "harvest date"]).min() > 0.5


def test_labels_are_told_from_content(labels):
    assert labels.naming(["Rechnungsnummer", "QTY", "Ship to", "Hull thickness:"]).min() > 0.5
    content = ["Hartmann Bau GmbH", "14 Elm Street", "Apple juice 1L", "Thank you for your visit"]
    assert labels.naming(content).max() < 0.5


def test_any_text_has_a_chance_and_no_text_has_none(labels):
    odd = ["", ":", "\u200b", "\ud800", "\x1e", "word " * 9000]
    for chances in (labels.likeness(odd, odd), labels.naming(odd), labels.copied(odd)):
        assert ((chances >= 0) & (chances <= 1)).all()
    assert labels.naming([]).shape == labels.copied([]).shape == (0,)
    assert labels.likeness([], ["Total"]).shape == (0, 1)


def test_a_word_that_was_never_taught_fits_its_translation(labels):
    [[german, chinese, other]] = labels.likeness(["volcano"], ["Vulkan:", "火山:", "Gletscher:"])
    assert 0.75 > min(german, chinese) >= 0.5 and other < 0.2


def test_the_whole_base_model_runs_only_for_new_words():
    def refuse(texts):
        raise AssertionError(texts)

    labels = Labels(LabelEncoder(Encoder()), refuse)
    assert labels.likeness(["seller vat id"], ["USt-IdNr.", "Gletscher"]).argmax() == 0


def test_a_label_scores_the_same_in_any_company():
    encoder = Encoder()
    encoders = LabelEncoder(encoder), MeaningEncoder(encoder)
    alone = Labels(*encoders).likeness(["total", "volcano"], ["Summe", "Vulkan"])
    among = Labels(*encoders).likeness(["total", "volcano"], ["Summe", "Vulkan", "Menge", "Fluss"])
    np.testing.assert_allclose(alone, among[:, :2], atol=1e-4)
