"""What a question about two images asks, and so what a bare reply to it says."""

import re
from dataclasses import dataclass, replace

from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.text.pairs.forms import SOMETHING_DIFFERS, Differs, Said
from veridical.reasoning.text.pairs.statements import Topic, statement
from veridical.reasoning.text.pairs.wording import (
    BOTH,
    EITHER,
    FIRST,
    SECOND,
    TAGS,
    UNCHECKABLE,
    WORDS,
    segments,
    tagged,
)

_WHICH = re.compile(
    rf"\bwhich(?: one)?(?: (?:of )?(?:{BOTH}|them|these)| image| picture| photo\w*| one| screenshot"
    r"| version| frame|(?= is\b| has\b| looks\b))"
)
_OF_DIFFERENCES = re.compile(
    r"\b(?:differ\w*|same|identical|duplicates?|compar\w+|chang\w+|match(?:es)?|edited|altered"
    r"|exactly alike|exact copy)\b"
)
_COMPARES = re.compile(
    rf"{_OF_DIFFERENCES.pattern}|{_WHICH.pattern}|than (?:\w+ ){{0,3}}{EITHER}|\b(?:added|removed"
    r"|missing|moved?|shift\w*|disappear\w*|appeared|gone|new|extra|similar|alike|happened"
    r"|before and after|increase\w*|decrease\w*|zoom\w*|pan(?:ned)?|become|turn(?:ed)?)\b"
    rf"|{EITHER} (?:\w+er|more|less|have (?:more|fewer))\b|\b(?:more|fewer) .* in {SECOND}"
)
_NEEDS_BOTH = re.compile(
    r"\b(?:changed|did(?: \w+){1,4} (?:change|move)|(?:been|was"
    r"|were) (?:\w+ )?(?:added|removed|moved)"
    r"|has(?: \w+){0,3} moved|disappeared|no longer|(?:what|anything|something) (?:is )?"
    r"(?:missing|new|different)|(?:objects?|items?|things?) (?:is|are) (?:missing|new)"
    rf")\b|\bdiffer\w* in {SECOND}|\b(?:first|left|1"
    rf"|{FIRST}) or (?:the )?{SECOND}|{FIRST} or (?:the )?"
    rf"(?:second|2)\b|\b(?:first|1) (?:and|to) {SECOND}|{FIRST} (?:and|to) 2\b"
    rf"|\b(?:is|does) {EITHER} (?:look )?(?:any )?(?:sharper|blurrier|brighter|darker|noisier"
    r"|different|identical|the same$)|\b(?:than|to|from|as|with) the other(?: one| image)?$"
)
_AUXILIARY = re.compile(r"(?:is|are|was|were|do|does|did|has|have|can) ")
_EXCEPTS = re.compile(r"\b(?:ignor\w+|disregard\w*|apart|aside|except|other than|besides|only)\b")
_TURNED_ROUND = re.compile(
    rf"{FIRST} (?:is|was|shows)(?: \w+){{0,2}} (?:after|newer|later|edited|new)\b"
    rf"|{SECOND} (?:is|was|shows)(?: \w+){{0,2}} (?:before|older|earlier|original|old)\b"
    rf"|{SECOND} is the {FIRST}|{SECOND} is {FIRST}|from {SECOND} to {FIRST}"
)
_FORM = re.compile(r"(?:please )?(?:answer|reply|respond|say|choose|select|use|give|output)\b")
_WAY = re.compile(r"(?:(?:it|to|the|and|towards?|moved|(?:left|right|up|down)(?:wards?)?)(?: |$))+")
_WHICH_WAY = re.compile(r"\b(?:in )?(?:which|what) (?:way|direction)\b|\bhow\b")
_NONE = re.compile(
    r"(?:there (?:is|are) )?(?:nothing|none|0|zero|no)(?: at all)?|(?:it|they) do(?:es)? not"
)
_WHAT_HAPPENED = re.compile(
    r"(?:what|which)\b(?: \w+){0,4} (?:added|removed|missing|disappeared|moved)\b"
)
_NOUN_PHRASE = re.compile(
    r"(?:an?|the)(?: (?!is\b|are\b|ha[sv]|was\b|were\b|shows?\b)[a-z-]+){1,7}"
)
_NO_THING = re.compile(r"\b(?:same|identical|similar|unchanged|image|picture|question|answer)\b")
_OPENING = re.compile(
    rf"^(?:in|between|from|compared|comparing|looking) .*?(?:{EITHER}|{BOTH}) "
    rf"(?={_AUXILIARY.pattern})"
)
_CHOICE = re.compile(
    rf" (?:in )?(?:the )?(?:{EITHER}|first|left|before|1) or (?:in )?(?:the )?\S+$"
)
_NEW_COLOUR = re.compile(r"\bcolou?r\b.*\b(?:chang\w+ (?:in)?to|become|turn)")
_WITHIN_ONE = re.compile(r"\b(?:\d{4}|chart|graph|plot|table|over time|according)\b")
_IMAGES = dict.fromkeys(WORDS["first_words"], FIRST) | dict.fromkeys(WORDS["second_words"], SECOND)
_NO_PLAIN_NAME = UNCHECKABLE | WORDS["negators"] | WORDS["sizes"]
_KNOWN = WORDS["plain"] | WORDS["asking"] | WORDS["slight"] | TAGS


@dataclass(frozen=True)
class PairQuestion:
    text: str
    """The sentence that asks, tagged."""
    topic: Topic
    is_turned_round: bool
    """It says that the second image came first, which leaves "added" and "left" in doubt."""
    needs_both: bool
    """It compares two images, though it may name one of them or none."""

    def if_yes(self) -> Said | None:
        """None if it is no question for yes or no."""
        text = re.sub(r"^.*?\b(?:whether|if) ", "is ", self.text)
        text = re.sub(r" (?:yes or no|or not)$", "", _OPENING.sub("", text))
        if not _AUXILIARY.match(text) or re.search(r"\b(?:not|what|which|how)\b", text):
            return None
        if " or " in text and not re.search(r"(?:added|removed) or (?:added|removed)", text):
            return None
        said = statement(re.sub(r"\b(?:whether|if) ", "", self.text), self.topic) or Said()
        is_scoped = isinstance(said.atom, Differs) and not self.topic.is_whole
        return replace(said, says_more=True) if is_scoped else said

    def completed(self, reply: str) -> Said | None:
        """What a reply of a word or two says. `reply` is tagged."""
        short = re.sub(r"^(?:(?:it|is|in|the|on) )+", "", reply)
        image, stem = _IMAGES.get(short, short), _CHOICE.sub("", self.text)
        if image in (FIRST, SECOND) and _WHICH.search(stem):
            return statement(_WHICH.sub(image, stem, 1), self.topic) or Said()
        if image in (FIRST, SECOND) and stem != self.text and image == short:
            return statement(f"{stem} in {image}", self.topic) or Said()
        verb = re.search(r"\b(?:move|shift|pan|tilt)\w*", self.text)
        if verb and _WAY.fullmatch(reply) and re.search(r"\b(?:way|direction|how|or)\b", self.text):
            subject = _WHICH_WAY.sub("", self.text[: verb.end()])
            frame = re.search(rf"(?:in|from|compared|relative) .*{EITHER}", self.text[verb.end() :])
            return statement(f"{subject} {reply} {frame[0] if frame else ''}".strip(), self.topic)
        if short in COLOURS and _NEW_COLOUR.search(self.text):
            return statement(f"it turned {short} there now", self.topic)
        if _NONE.fullmatch(reply) and self.topic.is_whole and not _AUXILIARY.match(self.text):
            if not re.search(r"\b(?:same|identical|match\w*)\b", self.text):
                return Said(Differs("look", self.topic.names_images), holds=False)
        elif _NONE.fullmatch(reply) and re.match(r"(?:what|how many)\b", self.text):
            said = statement(re.sub(r"^(?:what|how many)", "nothing", self.text), self.topic)
            return said or Said()
        return None

    def named(self, answer: str) -> Said | None:
        """To "What changed?", a thing's mere name says that something did."""
        asks = re.match(r"what\b.* (?:differ|chang)", self.text) and self.topic.is_whole
        if not (asks or _WHAT_HAPPENED.match(self.text)) or not _NOUN_PHRASE.fullmatch(answer):
            return None
        is_plain = not _NO_THING.search(answer) and _NO_PLAIN_NAME.isdisjoint(answer.split())
        return SOMETHING_DIFFERS if is_plain else Said()


def read_pair_question(stem: str) -> PairQuestion:
    parts = [(tagged(stem[a:b]), stem[a:b].endswith("?")) for a, b in segments(stem)]
    texts = [text for text, _ in parts]
    comparing = [text for text in texts if _COMPARES.search(text) and not _FORM.match(text)]
    asking = [text for text, is_question in parts if is_question] or comparing[-1:] or [""]
    polar = [text for text in asking if _AUXILIARY.match(text)]
    # Of several questions for yes or no, it isn't clear which one a bare "yes" answers.
    text = "" if len(polar) > 1 else asking[0] if asking[0] in polar else asking[-1]
    text = re.sub(r" (?:please )?(?:answer|reply)\b.*", "", text)
    rest = set(_OF_DIFFERENCES.sub(" ", text).split()) - _KNOWN
    excepted = {
        word
        for each in texts
        if not _FORM.match(each) and (found := _EXCEPTS.search(each))
        for word in each[found.end() :].split()
    }
    is_excepted = bool(excepted - _KNOWN - (WORDS["looks"] - WORDS["turns"]) - {"size"})
    is_whole = bool(comparing and text) and not rest and not is_excepted
    whole = " ".join(texts)
    topic = Topic(bool(comparing), is_whole, not TAGS.isdisjoint(text.split()))
    needs_both = any(_NEEDS_BOTH.search(each) and not _WITHIN_ONE.search(each) for each in texts)
    needs_both |= any({FIRST, SECOND} <= {*each} for each in texts)
    return PairQuestion(text, topic, bool(_TURNED_ROUND.search(whole)), needs_both)
