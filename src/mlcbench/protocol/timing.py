"""Timing what a method does itself, apart from the preparation of its rows."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeAlias

from mlcbench.methods.base import Chain, Method
from mlcbench.methods.training import Training

Clock: TypeAlias = Callable[[], AbstractContextManager[object]]  # it runs while its block does


class TimedChain(Chain):
    """Runs the clock while the method learns."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock

    def learn(self, method: Method, data: Training) -> None:
        with self.clock():
            method.learn(data)
