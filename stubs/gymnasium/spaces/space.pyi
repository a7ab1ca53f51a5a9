from . import Space as Space
