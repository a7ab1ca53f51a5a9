from . import Tuple as Tuple
