_USE_NAFLEX_DEFAULT = False  # As it is unless the environment says otherwise.
