
class tqdm:
    def __init__(self, iterable=None, *args, **kwargs):
        self.iterable = iterable
    def __iter__(self):
        return iter(self.iterable)
    def __len__(self):
        return len(self.iterable)
    def __enter__(self):
        return self
    def __exit__(self, *error) -> None: ...
    def __getattr__(self, name):
        return _shown

def _shown(*args, **kwargs): ...
def trange(*args, **kwargs):
    return tqdm(range(*args))

__hides_source__ = True
