from _checker import temporary_path

class TemporaryDirectory:
    def __init__(self, *args, **kwargs):
        self.name = temporary_path()
    def __enter__(self):
        return self.name
    def __exit__(self, *error) -> None: ...
    def cleanup(self) -> None: ...

def mkdtemp(*args, **kwargs):
    return temporary_path()
