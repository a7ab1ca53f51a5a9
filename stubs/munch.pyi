from _attribute_dicts import AttributeDict, Nested, _plain
from _checker import surely

def munchify(x):
    if surely(isinstance(x, dict)):
        return Munch({key: munchify(value) for key, value in x.items()})
    return [munchify(item) for item in x] if surely(isinstance(x, list)) else x

unmunchify = _plain

class Munch(AttributeDict):
    fromDict = staticmethod(munchify)
    toDict = Nested.to_dict
    def copy(self):
        return munchify(self)
