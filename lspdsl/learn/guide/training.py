"""Trains the guide in TensorFlow, from a seeded random start."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

import numpy as np

from lspdsl.learn.guide.features import Vector
from lspdsl.learn.guide.predictor import HIDDEN_LAYERS, Guide
from lspdsl.learn.guide.training_set import WRONG_SKETCHES, Sample
from lspdsl.training.environment import configure_tensorflow

configure_tensorflow(keras=True)

import keras  # noqa: E402
from keras import ops  # noqa: E402

_WIDTH = 256
_BATCH = 384
_EPOCHS = 8
_LEARNING_RATE = 0.002
_DROPOUT = 0.1
# A name that is used less often is left to its size.
_LEAST_USES = 4
# A target that is not known.
_MASKED = -1


def train(samples: Sequence[Sample], seed: int) -> Guide:
    keras.utils.set_random_seed(seed)
    uses = Counter(name for each in samples for name in each.uses or ())
    offered = {each.offered for each in samples}
    names = sorted({n for n in uses if uses[n] >= _LEAST_USES}.union(*offered))
    places = {name: place for place, name in enumerate(names, 1)}
    # Variables and literals are in no signature's list, and are always at hand.
    always = set(names).difference(*offered)
    blanks = {
        each: np.array(
            [1, *(0 if n in each or n in always else _MASKED for n in names)], np.float32
        )
        for each in offered
    }

    def target(sample: Sample) -> Vector:
        if sample.uses is None:
            return np.array([0, *[_MASKED] * len(names)], np.float32)
        counts = blanks[sample.offered].copy()
        for name in sample.uses.keys() & places.keys():
            counts[places[name]] = sample.uses[name]
        return counts

    def batches() -> Iterator[tuple[Vector, Vector]]:
        random, wrong = np.random.default_rng(seed), target(Sample(samples[0].features))
        while True:
            for places_ in np.array_split(random.permutation(len(samples)), steps):
                batch = [samples[place] for place in places_]
                features = np.stack([each.features for each in batch], dtype=np.float32)
                yield features, np.stack([wrong if e.uses is None else target(e) for e in batch])

    model, steps = network(len(samples[0].features), 1 + len(names)), len(samples) // _BATCH + 1
    programs = sum(each.uses is not None for each in samples)
    model.layers[-1].bias.assign([0, *(log((uses[name] + 1) / programs) for name in names)])
    schedule = keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, _EPOCHS * steps)
    model.compile(keras.optimizers.AdamW(schedule, weight_decay=0.05), _loss, jit_compile=False)
    model.fit(batches(), steps_per_epoch=steps, epochs=_EPOCHS, shuffle=False, verbose=0)
    return guide_of(model, names)


def _loss(targets: keras.KerasTensor, outputs: keras.KerasTensor) -> keras.KerasTensor:
    """Noise-contrastive estimation for the sketch, and Poisson regression for the counts."""
    logits = outputs[:, 0] - log(WRONG_SKETCHES)
    sketch = ops.binary_crossentropy(targets[:, 0], logits, from_logits=True)
    counts, rates = targets[:, 1:], outputs[:, 1:]
    poisson = ops.where(counts == _MASKED, 0.0, ops.exp(ops.minimum(rates, 5)) - counts * rates)
    return 2 * sketch + ops.sum(poisson, axis=1)


def network(features: int, outputs: int) -> keras.Model:
    """The same network as `Guide.outputs`."""
    layers = [keras.Input((features,))]
    for name in HIDDEN_LAYERS:
        # Without dropout it would rest on the habits of random procedures, which people lack.
        layers += [keras.layers.Dropout(_DROPOUT), keras.layers.Dense(_WIDTH, "relu", name=name)]
    return keras.Sequential([*layers, keras.layers.Dense(outputs, name="outputs")])


def guide_of(model: keras.Model, names: Sequence[str]) -> Guide:
    weights = {f"{layer.name}.{w.name}": w.numpy() for layer in model.layers for w in layer.weights}
    return Guide(names, weights)
