"""Claims and missing images in each of the eight languages, and what happens in the others."""

from typing import NamedTuple

import pytest

from tests.claims.figures import grid
from tests.claims.statuses import refuted
from tests.fakes import check, converse, page, scene
from tests.reports import codes
from veridical.reasoning.languages.nouns import COLOURS, NOUNS
from veridical.reasoning.languages.words import ENGLISH, FILES

DOGS = scene("dog", "dog", "person")
ORDERS = grid(["January", "41"], ["February", "58"], ["March", "72"], ["April", "35"])
BILL = page("CORNER SHOP", "Milk 2.50", "Bread 3.20", "TOTAL 5.70", "CASH 10.00", "CHANGE 4.30")


class Talk(NamedTuple):
    count: tuple[str, str, str]
    """A question, a right answer and a wrong one."""
    total: tuple[str, str, str]
    march: tuple[str, str, str]
    describe: tuple[str, str, str]
    general: tuple[str, str]


TALKS = {
    "de": Talk(
        ("Wie viele Hunde sind auf dem Foto?", "Es sind zwei Hunde.", "Ich zähle fünf Hunde."),
        ("Wie hoch ist die Summe?", "Die Summe beträgt 5,70 €.", "Die Summe beträgt 8,45 €."),
        ("Wie hoch ist der Wert im März?", "Im März waren es 72.", "Im März waren es 96."),
        ("Beschreibe das Bild.", "Ein Mann spielt mit Hunden.", "Ein Mann trägt eine Katze."),
        ("Wie hoch ist die Zugspitze?", "2962 Meter."),
    ),
    "es": Talk(
        ("¿Cuántos perros hay en la foto?", "Hay dos perros.", "Veo cinco perros."),
        ("¿Cuál es el total?", "El total es de 5,70 €.", "El total es de 8,45 €."),
        ("¿Cuál es el valor de marzo?", "En marzo fue 72.", "En marzo fue 96."),
        ("Describe la imagen.", "Un hombre juega con perros.", "Un hombre sostiene un gato."),
        ("¿Cuántas patas tiene una araña?", "Ocho."),
    ),
    "fr": Talk(
        ("Combien de chiens sur la photo ?", "Il y a deux chiens.", "Je compte cinq chiens."),
        ("Quel est le total ?", "Le total est de 5,70 €.", "Le total est de 8,45 €."),
        ("Quelle est la valeur en mars ?", "En mars, c'est 72.", "En mars, c'est 96."),
        ("Décris l'image.", "Un homme joue avec des chiens.", "Un homme porte un chat."),
        ("Quelle est la capitale du Pérou ?", "Lima."),
    ),
    "pt": Talk(
        ("Quantos cachorros há na foto?", "Há dois cachorros.", "Vejo cinco cachorros."),
        ("Qual é o total?", "O total é 5,70.", "O total é 8,45."),
        ("Qual é o valor de março?", "Em março foi 72.", "Em março foi 96."),
        ("Descreva a imagem.", "Um homem brinca com cães.", "Um homem segura um gato."),
        ("Quantos dias tem um ano bissexto?", "366."),
    ),
    "it": Talk(
        ("Quanti cani ci sono nella foto?", "Ci sono due cani.", "Ne conto cinque."),
        ("Qual è il totale?", "Il totale è di 5,70 €.", "Il totale è di 8,45 €."),
        ("Qual è il valore di marzo?", "A marzo è 72.", "A marzo è 96."),
        ("Descrivi l'immagine.", "Un uomo gioca con dei cani.", "Un uomo tiene un gatto."),
        ("Chi ha scritto il Decameron?", "Boccaccio."),
    ),
    "zh": Talk(
        ("照片里有几只狗？", "有两只狗。", "我看到五只狗。"),
        ("总共多少钱？", "总计5.70元。", "总计8.45元。"),
        ("3月的数值是多少？", "3月是72。", "3月是96。"),
        ("描述一下这张图片。", "一个男人在和狗玩。", "一个男人抱着一只猫。"),
        ("水的沸点是多少？", "100摄氏度。"),
    ),
    "ja": Talk(
        ("写真に犬は何匹いますか？", "犬が2匹います。", "犬が五匹います。"),
        ("合計はいくらですか？", "合計は5.70です。", "合計は8.45です。"),
        ("3月の値はいくつですか？", "3月は72です。", "3月は96です。"),
        ("この画像を説明してください。", "男性が犬と遊んでいます。", "男性が猫を抱いています。"),
        ("富士山の高さは？", "3776メートルです。"),
    ),
}
in_each = pytest.mark.parametrize("language", TALKS)


@in_each
@pytest.mark.parametrize(("topic", "seen"), [("count", DOGS), ("total", BILL), ("march", ORDERS)])
def test_a_right_answer_is_proved_and_a_wrong_one_rejected(language, topic, seen):
    question, right, wrong = getattr(TALKS[language], topic)
    assert check(seen, question, right).proved
    assert check(seen, question, wrong).verdict == "rejected"


@in_each
def test_a_description(language):
    question, right, wrong = TALKS[language].describe
    assert (check(DOGS, question, right).verdict, check(DOGS, question, wrong).verdict) == (
        "pass",
        "flagged",
    )


@in_each
def test_the_question_and_the_answer_may_differ_in_language(language):
    question, _, wrong = TALKS[language].count
    assert refuted(DOGS, question, "There are five dogs.") == ["five dogs"]
    assert check(DOGS, "How many dogs are there?", wrong).verdict == "rejected"


@in_each
def test_a_mirage_is_refused_in_the_question_s_language(language):
    question, answer, _ = TALKS[language].count
    report = converse(None, question, answer, images=[]).report
    refusals = FILES[language]["refusals"]
    assert report.answer == f"{refusals['withheld']} {refusals['missing_image']}"
    assert converse(None, *TALKS[language].general, images=[]).report.verdict == "pass"


def test_a_requery_keeps_the_answer_s_language():
    question, right, wrong = TALKS["de"].count
    talk = converse(DOGS, question, wrong, right)
    assert (talk.report.verdict, talk.report.answer) == ("corrected", right)
    assert "Answer in German." in talk.requeries[0].text


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Сколько собак на этой фотографии?", "На фотографии пять собак."),
        ("Hoeveel honden staan er op deze foto?", "Er staan vijf honden op de foto."),
        ("이 사진에 개가 몇 마리 있나요?", "사진에 개가 다섯 마리 있습니다."),
    ],
)
def test_in_another_language_only_a_missing_image_is_noticed(question, answer):
    assert codes(check(DOGS, question, answer)) == ["unknown_language"]
    assert converse(None, question, answer, images=[]).report.findings[0].kind == "missing_image"


def test_a_sum_is_read_with_its_language_s_decimal_mark():
    working = "Zusammen sind das 1.200 + 300,5 = {} Stück."
    assert refuted(ORDERS, "Rechne es bitte aus.", working.format("1.500,5")) == []
    assert refuted(ORDERS, "Rechne es bitte aus.", working.format("1.600,5"))


@in_each
def test_a_language_s_file_names_only_what_english_has(language):
    own = FILES[language]
    assert own["nouns"].keys() <= NOUNS.keys()
    assert own["colours"].keys() <= COLOURS.keys()
    assert own["sorts"].keys() == ENGLISH["genres"].keys()
    assert own["refusals"].keys() == FILES["de"]["refusals"].keys()


LETTERS = "How many dogs are there?\nA. 5\nB. 2"


@pytest.mark.parametrize(
    ("seen", "question", "answer"),
    [
        (DOGS, LETTERS, "Nicht A. Es sind zwei."),
        (DOGS, LETTERS, "答案不是A。"),
        (DOGS, LETTERS, "Resposta: A última opção."),
        (DOGS, LETTERS, "The answer is not A."),
        (ORDERS, "¿Cuánto suman?", "La suma de las ventas es 1,250 + 840 = 2,090."),
        (ORDERS, "一共多少？", "12500 + 25000 = 3.75万"),
        (BILL, "Quel est le total ?", "Le total est de 5€70."),
        (BILL, "总额是多少？", "总额是5块7。"),
        (DOGS, "How many dogs?", "\\boxed{5}\nWait, scratch that. There are two dogs."),
        (DOGS, "How many dogs?", '{"dogs": 5}\nScratch that. There are two dogs.'),
        (grid(["October", "50"], ["June", "72"]), "Describe it.", "Orders top out at 72."),
    ],
)
def test_a_language_s_own_ways_are_no_fault(seen, question, answer):
    assert check(seen, question, answer).findings == []


@pytest.mark.parametrize(
    ("seen", "question", "answer"),
    [
        *((DOGS, "How many dogs?", each) for each in ("2k", "有2万只狗。", "2 dozen dogs")),
        *((ORDERS, "And March?", each) for each in ("72 hundred", "72 Prozent")),
        (BILL, "What is the total?", "5.70 cents"),
        (ORDERS, 'Does the text "Marzo" appear?', "Yes"),
    ],
)
def test_another_scale_or_a_translation_is_not_proved(seen, question, answer):
    assert not check(seen, question, answer).proved
