"""Trains the guide in TensorFlow, from a seeded random start."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lspdsl.learn.guide.features import WIDTH
from lspdsl.learn.guide.predictor import Guide
from lspdsl.learn.guide.training_set import Sample
from lspdsl.learn.native_values import TaskKey
from lspdsl.training.environment import configure_tensorflow

configure_tensorflow(keras=True)

import keras  # noqa: E402

_UNITS = 64
_BATCH = 64
_EPOCHS = 30
_LEARNING_RATE = 0.003
_DROPOUT = 0.2


def train(samples: Sequence[Sample], seed: int) -> Guide:
    keras.utils.set_random_seed(seed)
    # From one caller it could learn nothing about another.
    bodies = {each.task: each.called for each in samples}
    callers = Counter(task for called in bodies.values() for task in called)
    tasks = sorted(task for task, count in callers.items() if count > 1)
    targets = np.array([[task in each.called for task in tasks] for each in samples], np.float32)
    prior = np.log((targets.sum(axis=0) + 1) / (len(targets) - targets.sum(axis=0) + 1))

    def loss(called: keras.KerasTensor, outputs: keras.KerasTensor) -> keras.KerasTensor:
        return keras.losses.binary_crossentropy(called, prior + outputs, from_logits=True)

    model = network(len(tasks))
    model.compile(keras.optimizers.Adam(_LEARNING_RATE), loss, jit_compile=False)
    model.fit(np.stack([each.features for each in samples]), targets, _BATCH, _EPOCHS, verbose=0)
    return guide_of(model, tasks)


def network(outputs: int) -> keras.Model:
    """The same network as `Guide.outputs`."""
    return keras.Sequential(
        [
            keras.Input((WIDTH,)),
            keras.layers.Dropout(_DROPOUT),
            keras.layers.Dense(_UNITS, "relu", name="hidden"),
            keras.layers.Dense(outputs, name="outputs"),
        ]
    )


def guide_of(model: keras.Model, tasks: Sequence[TaskKey]) -> Guide:
    weights = {f"{layer.name}.{w.name}": w.numpy() for layer in model.layers for w in layer.weights}
    return Guide(tasks, weights)
