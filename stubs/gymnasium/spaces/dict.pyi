from . import Dict as Dict
