"""Operators on strings. Python's own string functions give the answers."""

import re
from typing import Any

import ml_dtypes
import numpy as np
from onnx import TensorProto
from suite import Array, Constant, Suite, floats, ints

WORDS = [
    "",
    "a",
    "Straße",
    "ÉTÉ",
    "été",
    "Привет",
    "日本",
    " two  words\t",
    "a,b,,c,",
    "cat",
    "CAT",
]


def _text(*words: str) -> Array:
    return np.array(words, object)


def _words(case: Suite, *shape: int) -> Array:
    return np.asarray(case.random.choice(_text(*WORDS), shape))


def numbers_are_printed_plainly(case: Suite) -> None:
    def check(x: Array, *texts: str) -> None:
        case("Cast", x, to=TensorProto.STRING).gives(_text(*texts))

    x = np.array([0.1, -314.15927, 1e-7, 3, np.nan, np.inf, -np.inf], np.float32)
    check(x, "0.1", "-314.15927", "0.0000001", "3", "NaN", "INF", "-INF")
    check(np.array([1 / 3, -5e-324]), "0.3333333333333333", f"-0.{'0' * 323}5")
    check(np.array([-(2**63), 7]), "-9223372036854775808", "7")
    check(np.array([2**64 - 1], np.uint64), "18446744073709551615")
    check(np.array([True, False]), "1", "0")
    check(np.array([-0.375, 448], ml_dtypes.float8_e4m3fn), "-0.375", "448")
    check(np.array([-8, 7, 0], ml_dtypes.int4), "-8", "7", "0")


def numbers_are_read_in_every_notation(case: Suite) -> None:
    def check(dtype: Any, *pairs: tuple[str, Any]) -> None:
        texts, values = zip(*pairs, strict=True)
        case("CastLike", _text(*texts), np.zeros(1, dtype)).gives(np.array(values, dtype), rtol=0)

    texts = ["3.14", "+1E8", "-1e-5", ".5", "+INF", "-iNf", "nan", "1e999", "1e-999"]
    for dtype in (np.float32, np.float64):
        check(dtype, *((text, float(text)) for text in texts))
    check(np.int64, ("9007199254740993", 2**53 + 1), ("-100.5", -100), ("+1e3", 1000))
    check(np.uint64, ("18446744073709551615", 2**64 - 1))
    check(np.bool_, ("0", False), ("0.5", True))
    check(ml_dtypes.float8_e5m2, ("1.3", 1.25), ("-1e9", -57344))
    check(ml_dtypes.int4, ("-3", -3))
    case("Cast", _text("1", "1,5"), to=TensorProto.FLOAT).is_refused('"1,5" is not a number')


def concatenation_broadcasts(case: Suite) -> None:
    for a, b in (
        (_words(case, 30, 1), _words(case, 2, 1, 11)),
        (_words(case, 1), _words(case, 1)),
        (_words(case, 0, 2), _words(case, 2)),
    ):
        case("StringConcat", a, b).gives(a + b)
        case("StringConcat", Constant(a), Constant(b)).gives(a + b)


def splitting_is_as_in_python(case: Suite) -> None:
    x = _words(case, 3, 20)
    for delimiter, most in (("", -1), ("", 1), ("", 0), (",", -1), (",,", -1), (",", 2), ("é", 5)):
        rows = [word.split(delimiter or None, most) for word in x.flat]
        width = max(map(len, rows))
        parts = np.array([row + [""] * (width - len(row)) for row in rows], object)
        counts = np.reshape([len(row) for row in rows], x.shape)
        split = case("StringSplit", x, delimiter=delimiter, maxsplit=most, outputs=2)
        split.gives(parts.reshape(*x.shape, width), counts)


def case_is_that_of_unicode(case: Suite) -> None:
    x = _text("Straße", "ÉTÉ", "Привет", "cat", "CAT", "日本")
    upper = case("StringNormalizer", x, case_change_action="UPPER", stopwords=["été", "Cat"])
    upper.gives(_text("STRAßE", "ПРИВЕТ", "日本"))
    lower = case(
        "StringNormalizer",
        Constant(x[None]),
        case_change_action="LOWER",
        stopwords=["été", "cat"],
        is_case_sensitive=1,
        locale="no_SUCH",
    )
    lower.gives(_text("straße", "été", "привет", "cat", "日本")[None])


def patterns_match_whole_strings(case: Suite) -> None:
    x = _words(case, 20, 20)
    for pattern in ("(?i)cat|.t.", "..", "[a-c,]*"):
        y = np.reshape([re.fullmatch(pattern, word) is not None for word in x.flat], x.shape)
        case("RegexFullMatch", x, pattern=pattern).gives(y)
    case("RegexFullMatch", _text("a" * 5000), pattern="(a*)*b").gives([False])


def ngrams_are_counted(case: Suite) -> None:
    grams = [np.unique(case.whole(-2, 3, 30, length), axis=0) for length in (1, 2, 3)]
    pool = np.concatenate([case.random.permutation(gram).ravel() for gram in grams])
    count = sum(map(len, grams))
    common = {
        "ngram_counts": [0, grams[0].size, grams[0].size + grams[1].size],
        "ngram_indexes": case.random.permutation(count).tolist(),
        "weights": case.normal(count).tolist(),
    }
    for shape, mode, least, most, skips in (
        ((5, 70), "TFIDF", 1, 3, 2),
        ((9,), "IDF", 2, 2, 100),
        ((3, 0), "TF", 1, 2, 0),
    ):
        x = case.whole(-3, 4, *shape, dtype=np.int32)
        attributes: dict[str, Any] = common | {"mode": mode, "max_skip_count": skips}
        attributes |= {"min_gram_length": least, "max_gram_length": most}
        numbers = case("TfIdfVectorizer", x, pool_int64s=pool.tolist(), **attributes)
        numbers.matches_reference()
        words = case(
            "TfIdfVectorizer",
            x.astype(str).astype(object),
            pool_strings=pool.astype(str).tolist(),
            **attributes,
        )
        words.gives(*numbers.reference(), dynamic_only=True)


def the_empty_string_is_zero(case: Suite) -> None:
    x = _words(case, 18, 19)
    case("NonZero", x).gives(np.array(np.nonzero(x != "")))
    case("Trilu", x).gives(np.where(np.triu(np.ones(x.shape, bool)), x, ""))
    case("Pad", x, ints(1, 1, 1, 1)).gives(np.pad(x, 1, constant_values=""))
    case("Equal", x, Constant(_text("été"))).gives(x == "été")
    crop = case(
        "Resize",
        _text("a", "b"),
        floats(0, 2),
        None,
        ints(3),
        coordinate_transformation_mode="tf_crop_and_resize",
        extrapolation_value=1e6,
    )
    crop.gives(_text("a", "b", ""))


def strings_have_no_arithmetic(case: Suite) -> None:
    x = _words(case, 1, 2, 2)
    case("Resize", x, None, floats(1, 1, 2), mode="linear").is_refused("strings")
    case("GridSample", x, case.normal(1, 3, 1)).is_refused("strings")
    case("ScatterElements", x, np.zeros(x.shape, np.int64), x, reduction="add").is_refused("string")
    x = _text(*"abcd").reshape(1, 2, 2)
    case("Col2Im", x, ints(3), ints(2)).is_refused("overlap")
    case("Col2Im", x, ints(4), ints(2), strides=[2]).gives(_text(*"acbd").reshape(1, 1, 4))
