class SimpleNamespace:
    def __init__(self, /, **kwargs):
        vars(self).update(kwargs)
