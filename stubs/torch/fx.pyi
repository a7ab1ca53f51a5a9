from _checker import unchanged

wrap = unchanged
