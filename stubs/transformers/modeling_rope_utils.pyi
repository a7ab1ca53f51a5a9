from _checker import unchanged

dynamic_rope_update = unchanged
