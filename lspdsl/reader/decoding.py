"""From the network's frames to spellings, and how likely each one is."""

from collections import defaultdict

import numpy as np

from lspdsl.reader.arrays import Floats
from lspdsl.reader.lines import ALPHABET
from lspdsl.reader.recogniser import BLANK

_BEAM = 16
_NEGLIGIBLE = 1e-3  # for a sign in a frame
_HOPELESS = 1e-4  # for a prefix, against the likeliest


def spellings(frames: Floats) -> dict[str, float]:
    """The likeliest spellings, each summed over its alignments: CTC's prefix beam search.

    The probabilities add up to less than 1, by what the search left out.
    """
    # A prefix's probability, apart for paths that are now on a blank and on its last character.
    beam = {"": [1.0, 0.0]}
    for frame in frames:
        likely = np.flatnonzero(frame[:BLANK] > _NEGLIGIBLE).tolist()
        blank = float(frame[BLANK])
        signs = [(ALPHABET[index], float(frame[index])) for index in likely]
        grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for prefix, (on_blank, on_sign) in beam.items():
            grown[prefix][0] += (on_blank + on_sign) * blank
            for sign, probability in signs:
                if prefix.endswith(sign):  # Only a blank between them makes two of a kind.
                    grown[prefix][1] += on_sign * probability
                    grown[prefix + sign][1] += on_blank * probability
                else:
                    grown[prefix + sign][1] += (on_blank + on_sign) * probability
        beam = _likeliest(grown) if signs else grown
    return {prefix: sum(paths) for prefix, paths in beam.items() if any(paths)}


def _likeliest(beam: dict[str, list[float]]) -> dict[str, list[float]]:
    ranked = sorted(zip(map(sum, beam.values()), beam, strict=True), reverse=True)[:_BEAM]
    least = ranked[0][0] * _HOPELESS
    return {prefix: beam[prefix] for probability, prefix in ranked if probability >= least}
