from _checker import reaching, surely

from typed_nn import rules

def largest(input: Any) -> rules.numpy.labels.largest: ...
def up_to(input: Any, top: Any) -> rules.numpy.labels.up_to: ...

def shuffled(labels, top):
    """Labels in random order. A few of them may well lack the largest."""
    return reaching(labels, top) if surely(top is not None and len(labels) >= 5 * (top + 1)) else labels
