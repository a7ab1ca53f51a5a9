class chain:
    def __new__(cls, *iterables):
        return iter([item for iterable in iterables for item in iterable])
    @staticmethod
    def from_iterable(iterables):
        return iter([item for iterable in iterables for item in iterable])

def pairwise(iterable):
    items = list(iterable)
    return zip(items, items[1:])

def starmap(function, iterable):
    return (function(*arguments) for arguments in iterable)

def accumulate(iterable, func=None, *, initial=None):
    totals = [] if initial is None else [initial]
    for item in iterable:
        totals.append(item if not totals else totals[-1] + item if func is None else func(totals[-1], item))
    return iter(totals)

def zip_longest(*iterables, fillvalue=None):
    rows = [list(iterable) for iterable in iterables]
    longest = max([len(row) for row in rows], default=0)
    return zip(*[row + [fillvalue] * (longest - len(row)) for row in rows])
