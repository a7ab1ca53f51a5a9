from . import MultiBinary as MultiBinary
