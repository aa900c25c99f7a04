"""What is particular to pairs of images: VLM-SubtleBench's options, and labelled differences."""

from random import Random

from veridical.benchmarks.data.records import OPTIONS, Record, show


def with_options(record: Record) -> Record:
    """VLM-SubtleBench gives the right answer's text, and the wrong ones as `distractors`."""
    if record.get("distractors") is None or record.get(*OPTIONS) is not None:
        return record
    key = record.text("answer")
    wrong = [record.as_text(each, "a distractor") for each in record.items("distractors")]
    options = list(dict.fromkeys(filter(None, [key, *wrong])))
    if not key or len(options) < 2:
        raise record.error(
            f"the answer is {show(key)} and the distractors are {show(wrong)}. Give the right "
            "answer's text, and at least one other."
        )
    # Or the key would always be A, in a suite that doesn't shuffle.
    Random(f"{record.text('image_1')} {record.text('question')}").shuffle(options)
    letter = chr(ord("A") + options.index(key))
    lettered = [f"({chr(ord('A') + at)}) {option}" for at, option in enumerate(options)]
    return Record(record.where, record.fields | {"options": lettered, "answer": f"({letter})"})


def differs(record: Record) -> bool | None:
    """Whether the labels say that the two images differ. None if they don't say."""
    if (differences := record.fields.get("differences")) is not None:
        return differences != "" and bool(record.items("differences"))
    if fraction := record.text("changed_fraction"):
        try:
            return float(fraction) > 0
        except ValueError:
            raise record.error(f"changed_fraction is {show(fraction)}. Write a number.") from None
    return record.flag("differs")
