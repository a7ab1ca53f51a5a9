from _checker import new_buffer, new_parameter, unknown

class Parameter:
    __new__ = new_parameter

class Buffer:
    __new__ = new_buffer

class UninitializedParameter:
    def __new__(cls, *args, **kwargs):
        return Parameter(unknown())

class UninitializedBuffer:
    def __new__(cls, *args, **kwargs):
        return Buffer(unknown())
