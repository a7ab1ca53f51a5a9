"""Guards on every sort of function, and the switch."""

import asyncio
import contextlib
import functools
import inspect
import threading
from collections.abc import AsyncIterator, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import zeros

from tests.guards.common import B, D, rejected
from typed_nn import ShapeError, Tensor, checked, guards, nn


def passing_through(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@checked
def pair(x: Tensor[B], y: Tensor[B]) -> int:
    """Two vectors."""
    return len(x)


def is_guarding():
    try:
        pair(zeros(1), zeros(2))
    except ShapeError:
        return True
    return False


def test_the_function_keeps_its_looks():
    assert (pair.__name__, pair.__doc__, pair.__module__) == ("pair", "Two vectors.", __name__)
    assert inspect.signature(pair) == inspect.signature(pair.__wrapped__)
    assert checked(pair) is pair


@pytest.mark.parametrize("other", [passing_through, torch.no_grad(), functools.lru_cache])
@pytest.mark.parametrize("outside", [True, False])
def test_stacked_decorators(other, outside):
    def f(x: "Tensor[B]", size: int = 2) -> "Tensor[B]":
        return zeros(size)

    f = checked(other(f)) if outside else other(checked(f))
    assert f(x=zeros(2)).shape == (2,)
    with rejected("returns Tensor[3]"):
        f(zeros(2), 3)


def test_a_decorator_that_changes_the_arguments_is_named():
    def f(x: Tensor[2], injected: int): ...

    guarded = checked(functools.wraps(f)(lambda x: f(x, 1)))
    with pytest.raises(TypeError, match="put @checked below it"):
        guarded(zeros(2))


def test_above_staticmethod_and_property():
    class Holder:
        @checked
        @staticmethod
        def static(x: Tensor[2]): ...

        @checked
        @property
        def value(self) -> Tensor[2]:
            return zeros(3)

    with rejected("Holder.static takes x"):
        Holder().static(zeros(3))
    with rejected("Holder.value returns"):
        Holder().value  # noqa: B018


def test_functions_without_source():
    space = {"Tensor": Tensor}
    exec("def f(x: 'Tensor[2]'): return x", space)
    anonymous = lambda x: x  # noqa: E731
    anonymous.__annotations__ = {"x": Tensor[2]}
    for function in map(checked, (space["f"], anonymous)):
        assert function(zeros(2)).shape == (2,)
        with rejected("takes x: Tensor[2]"):
            function(zeros(3))


def test_each_level_of_recursion_has_its_own_names():
    @checked
    def rebuild(x: Tensor[B], short_at: int) -> Tensor[B]:
        rest = rebuild(x[1:], short_at) if len(x) > 1 else x[:0]
        return rest if len(x) == short_at else torch.cat([x[:1], rest])

    assert len(rebuild(zeros(5), 0)) == 5
    with rejected("B = 3"):
        rebuild(zeros(5), 3)


def test_generators():
    log = []

    @checked
    def rows(x: Tensor[B]) -> Generator[Tensor[B, D], int, Tensor[B]]:
        size = len(x)
        try:
            while size:
                with contextlib.suppress(KeyError):
                    size = yield zeros(size, len(log))
                log.append(size)
        finally:
            log.append("closed")
        return zeros(2)

    assert inspect.isgeneratorfunction(rows)
    running = rows(zeros(2))
    assert [next(running).shape, running.send(2).shape, running.throw(KeyError()).shape] == [
        (2, 0),
        (2, 1),
        (2, 2),
    ]
    with rejected("returns Tensor[3, 3], not Tensor[B, D], in the result that it yields"):
        running.send(3)
    assert log[-1] == "closed"
    with rejected("takes x"):
        next(rows(zeros(2, 2)))
    running = rows(zeros(3))
    next(running)
    with rejected("returns Tensor[2], not Tensor[B]"):
        running.send(0)


def test_a_returned_generator_and_a_context_manager():
    @checked
    def lazily(size: int) -> Iterator[Tensor[2]]:
        return (zeros(size) for _ in range(2))

    @contextlib.contextmanager
    @checked
    def holding(size: int) -> Iterator[Tensor[2]]:
        yield zeros(size)

    with holding(2) as held:
        assert [len(item) for item in (held, *lazily(2))] == [2, 2, 2]
    with rejected():
        list(lazily(3))
    with rejected(), holding(3):
        pass


@pytest.mark.parametrize("between", [lambda function: function, passing_through])
def test_interleaved_coroutines_keep_their_own_names(between):
    @checked
    @between
    async def later(x: Tensor[B], size: int) -> Tensor[B]:
        await asyncio.sleep(0)
        return zeros(size)

    async def main():
        calls = later(zeros(2), 2), later(zeros(3), 3), later(zeros(2), 3)
        return await asyncio.gather(*calls, return_exceptions=True)

    assert inspect.iscoroutinefunction(later) == (between is not passing_through)
    assert [type(result) for result in asyncio.run(main())] == [torch.Tensor, torch.Tensor, ShapeError]


def test_asynchronous_generators():
    log = []

    @checked
    async def rows(x: Tensor[B]) -> AsyncIterator[Tensor[B]]:
        size = len(x)
        try:
            while size:
                with contextlib.suppress(KeyError):
                    size = yield zeros(size)
        finally:
            log.append("closed")

    async def main():
        assert len([row async for row in rows(zeros(2))]) == 1
        running = rows(zeros(2))
        assert [len(await anext(running)), len(await running.athrow(KeyError()))] == [2, 2]
        with rejected("that it yields"):
            await running.asend(3)
        assert log == ["closed"] * 2

    assert inspect.isasyncgenfunction(rows)
    asyncio.run(main())


def test_threads_inside_one_function_keep_their_own_names():
    barrier = threading.Barrier(4, timeout=30)

    @checked
    def meet(x: Tensor[B], size: int) -> Tensor[B]:
        barrier.wait()
        return zeros(size)

    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(meet, zeros(given), size) for given, size in [(1, 1), (2, 2), (3, 3), (1, 2)]]
    assert [type(future.exception()) for future in futures] == [type(None)] * 3 + [ShapeError]


def test_the_switch_nests_and_covers_layers():
    with guards(False):
        assert not is_guarding()
        assert nn.MaxPool1d(2)(zeros(1, 3)).shape == (1, 1)
        with guards(True):
            assert is_guarding()
        assert not is_guarding()
    with pytest.raises(KeyError), guards(False):
        raise KeyError
    assert is_guarding()


def test_the_switch_is_local_to_the_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(is_guarding).result()
        with guards(False):
            assert pool.submit(is_guarding).result()


def test_the_switch_is_local_to_the_task():
    async def observe(enabled):
        with guards(enabled):
            await asyncio.sleep(0)
            return is_guarding()

    async def main():
        return await asyncio.gather(observe(False), observe(True))

    assert asyncio.run(main()) == [False, True]
