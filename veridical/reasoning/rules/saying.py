"""Whether an answer says a thing: in those words, and not denied, supposed or asked."""

import re

from veridical.reasoning.languages.words import words
from veridical.reasoning.text.language import is_foreign
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import QUOTE, sentences, words_of

_ARTICLES = frozenset({"a", "an", "the"})
_BE = ("is", "are", "be", "been", "was", "were", "looks", "look", "appears", "appear", "seems")
_COPULAS = frozenset({*_BE, "seem", "remains", "remain", "stays"})
_DENIALS = frozenset({"not", "no", "never", "neither", "nor", "none", "hardly", "untrue", "doubt"})
_SUPPOSING = frozenset({"if", "whether", "unless", "until", "once", "when", "false"})
_URGING = re.compile(r"(?<!after )\b(?:make sure|ensure|verify|check)(?: that)? $")
_DOUBTS = frozenset(
    {"may", "might", "could", "would", "will", "was", "were", "maybe", "perhaps", "possibly"}
    | {"probably", "likely", "unlikely", "mostly", "partly", "partially", "nearly", "almost"}
)
_ADVERB = (
    r"(?:\w+ly|not|never|no longer|now|all|still|quite|very|also|indeed|to|has|have|does|do|can"
    r"|may|might|could|would|will|perhaps|almost)"
)
_LINK = rf"(?:(?:{'|'.join(sorted(_COPULAS))}|{_ADVERB}) )"
_CLAUSE_END = r"[,;:()—–|-]|and|but|so|because|since|while|although|though|therefore|thus|however"
# "The area in front of the door is clear."
_PLACE = (
    rf"(?:(?:{'|'.join(sorted(words('prepositions')))}|shown|pictured|here|ahead) "
    rf"(?:(?!(?:{_CLAUSE_END}|{'|'.join(_BE)}) )\S+ ){{0,7}}?)?"
)
_IS = re.compile(r"(?<=\w)['’]s\b")
_BOUNDARY = re.compile(rf" (?:{_CLAUSE_END})(?= )")
_TAKEN_BACK = re.compile(
    r"\b(?:except|apart|aside|but|other than|besides|only|if|unless|until|once|when|after)\b"
    r"|^(?:[:|=(—–-] )+(?:no|false|fail\w*|unknown|unclear|not \w+) (?:$|\W)"
    r"|^(?:\W )?(?:which )?is (?:false|wrong|incorrect|untrue|not)\b"
)
# "Once he has left, the area is clear." "The photo of the area is clear."
_FRAMED = re.compile(
    r"^ (?:if|unless|until|once|when|after|provided|assuming) | (?:image|photo|picture|view) of $"
)
_CROSS = re.compile("[❌✗✘✖🚫]")
_EMPTY_BOX = re.compile(r"\[ \]|☐")
_NO_BELOW = re.compile(r"(?im)(?<=[\w*])[ \r]*+\n[\s*]*+(?=(?:no|false)\**(?:[.,]|$))")


class Sayings:
    def __init__(self, question: Question, answer: str, is_yes: bool | None) -> None:
        self._answer, self._is_yes = answer, is_yes
        stated = sentences(_spelt_out(answer))
        self._lines = [_line(words_of(each.tokens)) for each in stated if not each.is_question]
        asking = sentences(re.sub(r"(?i)\byes or no\b", "", question.text[-4000:]))
        self._prompt = {word for each in asking for word in words_of(each.tokens)}
        asked = [each for each in asking if each.is_question or each.tokens[0].word in _COPULAS]
        self._asked = words_of(asked[0].tokens) if len(asked) == 1 else []

    def says(self, phrase: str) -> bool | None:
        """None where it hedges, or may say it in other words."""
        said = [word for each in sentences(phrase) for word in words_of(each.tokens)]
        said = [word for word in said if word not in _ARTICLES] or said
        content = [word for word in said if word not in _COPULAS] or said
        found = {stance for line in self._lines for stance in _stances(line, said, content[-1])}
        if self._is_what_was_asked(content):
            if self._is_yes or self._lines == [f" {content[-1]} "]:
                is_withdrawn = False in found or _TAKEN_BACK.search("".join(self._lines[:1]))
                return None if is_withdrawn else True
            found -= {None} if self._is_yes is False else set()
        elif self._is_yes is not None and set(content) <= self._prompt:
            found.add(None)
        if True in found and False not in found:
            return None if is_foreign(self._answer) and not is_foreign(phrase) else True
        return None if found - {False} or is_foreign(self._answer) else False

    def _is_what_was_asked(self, content: list[str]) -> bool:
        """As "Is the area clear?" is, and "Is anyone in the clear area?" isn't."""
        places = [self._asked.index(word) for word in content if word in self._asked]
        is_plain = (set(self._asked) - set(content)).isdisjoint(_DENIALS | {"or", "any", "anyone"})
        return len(places) == len(content) and places == sorted(places) and is_plain


def _spelt_out(text: str) -> str:
    """With words for a checklist's marks, and a "No" joined to the heading above it."""
    text = _CROSS.sub(" : no : perhaps ", _EMPTY_BOX.sub("perhaps", text))
    return _IS.sub(" is", _NO_BELOW.sub(": ", text))


def _stances(line: str, said: list[str], last: str) -> list[bool | None]:
    if exact := [_stance(line, match, said) for match in _pattern(said).finditer(line)]:
        return exact
    # Its last word alone, affirmed or denied as in the phrase, may mean the same.
    near = re.finditer(rf"(?<= ){re.escape(last.removesuffix('s'))}s? ", line)
    opposite = not _DENIALS.isdisjoint(said)
    return [None for match in near if _stance(line, match, []) is not opposite]


def _line(said: list[str]) -> str:
    return f" {' '.join(word for word in said if word not in _ARTICLES and word != QUOTE)} "


def _pattern(said: list[str]) -> re.Pattern[str]:
    pattern = ""
    for at, word in enumerate(said):
        if word in _COPULAS and 0 < at < len(said) - 1:
            pattern += rf"(?:: |{_PLACE}{_LINK}{{1,5}}(?:\w+ (?:and|,) {_LINK}{{0,2}})?)?"
        else:
            is_joined = at and said[at - 1] not in _COPULAS
            pattern += rf"{_LINK}{{0,3}}?" if is_joined else ""
            pattern += re.escape(word) + " "
    return re.compile(f"(?<= ){pattern}")


def _stance(line: str, match: re.Match[str], said: list[str]) -> bool | None:
    lead = _BOUNDARY.split(line[max(0, match.start() - 300) : match.start()])[-1]
    clause = [*lead.split(), *match[0].split()]
    for word in said:
        if word in clause:
            clause.remove(word)
    denials = sum(word in _DENIALS for word in clause)
    if not _SUPPOSING.isdisjoint(clause) or _URGING.search(lead):
        return False
    if denials:
        is_plain = denials == 1 and not re.search(r"\b(?:with|not only)\b", " ".join(clause))
        return False if is_plain else None
    is_limited = _TAKEN_BACK.search(line[match.end() : match.end() + 300])
    is_limited = is_limited or _FRAMED.search(line[: match.start()][-300:])
    return None if is_limited or not _DOUBTS.isdisjoint(clause) else True
