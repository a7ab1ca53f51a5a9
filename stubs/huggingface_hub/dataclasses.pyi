from _checker import unchanged

strict = unchanged
