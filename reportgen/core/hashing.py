"""Hashes of rows. Saved reports depend on them, so they must never change, as a library's may."""

import hashlib
import math
from functools import cache

import numpy as np

from reportgen.core.arrays import Array, block_slices

_STRETCH = 1 << 16  # positions
_WORD = 8  # bytes
_TEXTS_AT_ONCE = 1 << 16  # so that the temporaries stay in cache
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_WORD + 1)], np.uint64)


def mix(values: Array) -> Array:
    """Scramble 64-bit numbers with SplitMix64 (Steele, Lea and Flood, 2014)."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    values ^= values >> np.uint64(31)
    return values


def hash_names(names: tuple[str, ...]) -> Array:
    """Hash a few names."""
    digests = (hashlib.sha256(name.encode(errors="replace")).digest()[:_WORD] for name in names)
    return np.frombuffer(b"".join(digests), "<u8")


def _hash_words(words: Array, starts: Array, lengths: Array) -> Array:
    """Hash each text's first word, and mix in its later ones. A mask cuts off what follows a text's end."""
    hashes = mix(words[starts] & _MASKS.take(lengths, mode="clip"))
    unfinished = np.flatnonzero(lengths > _WORD)
    done = _WORD
    while len(unfinished):
        left = lengths[unfinished] - done
        word = words[starts[unfinished] + done] & _MASKS.take(left, mode="clip")
        hashes[unfinished] = mix(hashes[unfinished] ^ word)
        unfinished = unfinished[left > _WORD]
        done += _WORD
    return hashes


def hash_texts(joined: bytes, lengths: Array) -> Array:
    """Hash texts that lie end to end, eight bytes at a time."""
    words = np.ndarray(len(joined) + 1, "<u8", joined + bytes(_WORD), strides=(1,))  # one starts at every byte
    starts = np.cumsum(lengths, dtype=np.int64) - lengths
    hashes = np.empty(len(lengths), np.uint64)
    for block in block_slices(len(lengths), _TEXTS_AT_ONCE):
        hashes[block] = _hash_words(words, starts[block], lengths[block].astype(np.int64))
    return hashes


@cache
def _within_stretch() -> Array:
    return mix(np.arange(_STRETCH, dtype=np.uint64))


def hash_positions(start: int, count: int) -> Array:
    """Hash consecutive positions, at one multiplication each: a place in a stretch times the stretch's own hash."""
    hashes = np.empty(count, np.uint64)
    for stretch in range(start // _STRETCH, math.ceil((start + count) / _STRETCH)):
        first = stretch * _STRETCH
        low = max(start, first)
        high = min(start + count, first + _STRETCH)
        factor = mix(np.array([_STRETCH + stretch], np.uint64)) | np.uint64(1)
        np.multiply(_within_stretch()[low - first : high - first], factor, out=hashes[low - start : high - start])
    return hashes
